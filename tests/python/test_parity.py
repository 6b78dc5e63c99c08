"""The case files that every language runs."""

import json
from datetime import datetime
from pathlib import Path

import pytest

from holdoff import Plugin

CASES = Path(__file__).parents[1] / "cases"


def read(pattern):
    cases = [json.loads(line) for file in sorted(CASES.glob(pattern)) for line in file.read_bytes().splitlines()]
    assert cases, f"no cases in {pattern}"
    return cases


def responses():
    for case in read("responses*.jsonl"):
        yield pytest.param(case, None, id=case["id"])
        if not case["needs_profile"]:
            yield pytest.param(case, "generic", id=f"{case['id']}, by the generic rules")


@pytest.fixture(scope="module")
def plugin():
    return Plugin()


@pytest.mark.parametrize(("case", "profile"), list(responses()))
def test_reads_a_response(plugin, case, profile):
    answer = {"response": case["response"]} if case["response"] else {"error": case["transport_error"]}
    now = int(datetime.fromisoformat(case["now"]).timestamp() * 1000)

    verdict = plugin.explain({"request": case["request"], **answer, "now": now, "profile": profile})

    expected = case["expect"]
    for key in expected.keys() & {"action", "limit", "remaining"}:
        assert verdict[key] == expected[key]
    if "min_wait_ms" in expected:
        assert 0 <= verdict["waitMs"] - expected["min_wait_ms"] <= 1000
    elif expected["action"] == "retry":
        assert not verdict["waitMs"]
    if "reset_in_ms" in expected:
        reset_in_ms = verdict["waitMs"] if verdict["resetInMs"] is None else verdict["resetInMs"]
        assert reset_in_ms == pytest.approx(expected["reset_in_ms"], abs=1000)


@pytest.mark.parametrize("trace", read("traces*.jsonl"), ids=lambda trace: trace["name"])
def test_replays_a_trace(trace):
    plugin = Plugin()
    for step in trace["steps"]:
        assert plugin.step(step["request"]) == step["response"]
