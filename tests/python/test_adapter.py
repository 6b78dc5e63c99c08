import gzip
import io
import json
import logging
import socket
import subprocess
import sys
import tempfile
import time

import pytest
import requests

from holdoff import HoldoffAdapter, HoldoffError, Plugin, PluginTrap, call_options, outcome

SPENT = json.dumps({"error": {"code": "insufficient_quota", "message": "Check your plan and billing details"}}).encode()


def answer(status, body=b"", headers=None, rest=b""):
    """`rest` follows the body only once the test sets `server.go_on`."""

    def send(handler):
        handler.send_response(status)
        for name, value in {"Content-Length": len(body + rest), **(headers or {})}.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(body)
        if rest:
            handler.server.go_on.wait()
            handler.wfile.write(rest)

    return send


def cut_off(handler):
    handler.close_connection = True


def stall(handler):
    handler.server.go_on.wait()
    cut_off(handler)


def test_the_example_gets_every_call_through_a_limited_flaky_api(start_mock, pytestconfig):
    url = start_mock("--limit", "40", "--window-ms", "1000", "--fault-rate", "0.03")

    example = pytestconfig.rootpath / "examples/python/lookup.py"
    run = subprocess.run([sys.executable, example, url], capture_output=True, text=True, timeout=120)

    assert run.stdout == "Enriched 100 of 100 addresses\n", run.stderr
    counts = requests.get(f"{url}/_mock/counts").json()
    assert counts["served"] == 100
    assert counts["faults"] > 0
    assert counts["refused"] <= 2


def test_a_create_whose_answer_was_lost_is_not_sent_again(server, session_with):
    server.answers += [cut_off, answer(201)]

    with pytest.raises(requests.ConnectionError) as caught:
        session_with().post(server.url, data="one")

    assert server.bodies == [b"one"]
    assert outcome(caught.value)["processed"] == "maybe"


def test_a_call_declared_safe_is_sent_again(server, session_with):
    server.answers += [cut_off, answer(201)]

    with call_options(safe=True):
        response = session_with().post(server.url, data="one")

    assert (response.status_code, outcome(response)["attempts"]) == (201, 2)


def test_a_create_is_tried_again_if_no_connection_was_made(session_with):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with pytest.raises(requests.ConnectionError) as caught:
            session_with(retries=1).post(f"http://127.0.0.1:{not_listening.getsockname()[1]}/")

    assert (outcome(caught.value)["attempts"], outcome(caught.value)["processed"]) == (2, "no")


def test_a_create_is_not_sent_again_for_a_fault_at_its_redirects_target(server, session_with):
    server.answers += [answer(303, headers={"Location": "/made"}), answer(503), answer(200)]

    assert session_with().post(server.url, data="one").status_code == 200
    assert server.bodies == [b"one", b"", b""]


def test_a_stated_wait_is_sat_out_in_full_and_logged_without_the_key(server, session_with, caplog):
    caplog.set_level(logging.DEBUG, "holdoff")
    server.answers += [answer(429, b"slow down", {"Retry-After": "1"}), answer(200)]

    start = time.monotonic()
    response = session_with().get(f"{server.url}?api_key=s3cret", headers={"Authorization": b"Bearer s3cret"})

    assert time.monotonic() - start >= 1
    assert response.status_code == 200
    assert server.ports[0] == server.ports[1]
    events = [record.holdoff for record in caplog.records if record.name == "holdoff"]
    assert 429 in [event["status"] for event in events]
    assert "s3cret" not in json.dumps(events)


def test_a_long_wait_ends_the_call_and_fails_the_next_unsent(server, session_with):
    server.answers += [answer(429, b"tomorrow", {"Retry-After": "86400"})]
    session = session_with()

    with pytest.raises(requests.HTTPError) as refused:
        session.get(server.url).raise_for_status()
    with pytest.raises(HoldoffError) as unsent:
        session.get(server.url)

    assert refused.value.response.text == "tomorrow"
    assert outcome(unsent.value)["attempts"] == 0
    for error in (refused.value, unsent.value):
        assert outcome(error)["retryAt"] / 1000 - time.time() == pytest.approx(86400, abs=120)


@pytest.mark.parametrize("kind", [io.BytesIO, tempfile.TemporaryFile, tempfile.NamedTemporaryFile])
def test_a_file_is_sent_again_from_where_it_began(server, session_with, kind):
    server.answers += [answer(503), answer(200)]

    with kind() as file:
        file.write(b"skip, send")
        file.seek(6)
        session_with().put(server.url, data=file, headers={"Idempotency-Key": "1"})

    assert server.bodies == [b"send", b"send"]


def test_a_generator_is_sent_only_once(server, session_with):
    server.answers += [answer(503), answer(200)]

    response = session_with().put(server.url, data=iter([b"once"]), headers={"Idempotency-Key": "1"})

    assert (response.status_code, server.bodies) == (503, [b"once"])


def test_a_compressed_body_decides_and_still_reaches_the_caller_with_its_cookie(server, session_with):
    server.answers += [answer(429, gzip.compress(SPENT), {"Content-Encoding": "gzip", "Set-Cookie": "seen=1"})]
    session = session_with()

    response = session.get(server.url)

    assert (response.content, outcome(response)["code"]) == (SPENT, "insufficient_quota")
    assert session.cookies["seen"] == "1"


def test_a_huge_error_body_is_left_whole(server, session_with):
    body = bytes(range(256)) * 20_000
    server.answers += [answer(429, body)]

    assert session_with(maxWaitMs=0).get(server.url).content == body


def test_a_body_that_stalls_does_not_hold_the_call_and_arrives_whole(server, session_with):
    server.answers += [answer(429, b"first, ", rest=b"second")]

    response = session_with(maxWaitMs=0).get(server.url, stream=True)
    server.go_on.set()

    assert response.text == "first, second"


def test_a_body_that_stalls_does_not_hold_the_retry(server, session_with):
    server.answers += [answer(503, b"first, ", rest=b"second"), answer(200, b"done")]

    assert session_with().get(server.url).text == "done"


def test_a_body_that_is_cut_short_fails_as_it_would_without_holdoff(server, session_with):
    server.answers += [answer(429, b"short", {"Content-Length": 100, "Connection": "close"})]

    with pytest.raises(requests.exceptions.ChunkedEncodingError):
        session_with(maxWaitMs=0).get(server.url)


@pytest.mark.parametrize("timeout", [None, 600, (600, 600)])
def test_an_attempt_times_out(server, session_with, timeout):
    server.answers += [stall]

    with pytest.raises(requests.Timeout):
        session_with(timeoutMs=100, retries=0).get(server.url, timeout=timeout)


def test_an_interrupted_call_gives_up_its_place(server, session_with, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    server.answers += [answer(200)]
    session = session_with(limit={"concurrency": 1}, maxWaitMs=1000)
    with monkeypatch.context() as patch:
        patch.setattr(requests.adapters.HTTPAdapter, "send", interrupt)
        with pytest.raises(KeyboardInterrupt):
            session.get(server.url)

    assert session.get(server.url).status_code == 200


def test_a_trap_fails_one_call(server, session_with, monkeypatch, pytestconfig):
    server.answers += [answer(200)]
    session = session_with()
    with monkeypatch.context() as patch:
        patch.setattr("holdoff.plugin.WASM_FILE", pytestconfig.rootpath / "tests/php/Runtime/fixtures/counter.wat")
        trapping = Plugin().explain
        patch.setattr(Plugin, "step", lambda _, step: trapping(step))
        with pytest.raises(PluginTrap):
            session.get(server.url)

    assert session.get(server.url).status_code == 200


def test_a_bad_option_is_refused_by_name(server, session_with):
    with pytest.raises(ValueError, match="retrys"):
        HoldoffAdapter(retrys=2)
    with pytest.raises(ValueError, match="retries"), call_options(retries=-1):
        session_with().get(server.url)
