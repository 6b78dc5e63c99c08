//! Every answer in tests/cases/responses*.jsonl gets its verdict. docs/answers.md says how a case is read.

use std::fs;

use holdoff::explain::explain;
use serde_json::{Value, json};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

pub fn cases(file: &str) -> Vec<Value> {
    let text = fs::read_to_string(format!("tests/cases/{file}")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// What is wrong with the explanation of a case, if anything.
fn fault(case: &Value, profile: Option<&str>) -> Option<String> {
    let now = OffsetDateTime::parse(case["now"].as_str().unwrap(), &Rfc3339).unwrap().unix_timestamp() * 1000;
    let input = json!({
        "request": case["request"], "response": case["response"], "error": case["transport_error"],
        "now": now, "profile": profile, "evidence": true,
    });
    let got = serde_json::to_value(explain(&input).unwrap()).unwrap();
    let expected = &case["expect"];
    let is_within_a_second = |got: &Value, least: &Value| match (got.as_f64(), least.as_f64()) {
        (Some(got), Some(least)) => (least..=least + 1000.0).contains(&got),
        (_, least) => least.is_none(),
    };
    let reset = if got["limit"].is_null() && got["resetInMs"].is_null() { &got["waitMs"] } else { &got["resetInMs"] };
    let invents_a_wait = expected["action"] == "retry"
        && expected["min_wait_ms"].is_null()
        && got["waitMs"].as_f64().unwrap_or(0.0) > 0.0;
    let is_right =
        ["action", "limit", "remaining"].iter().all(|key| expected[key].is_null() || expected[key] == got[key])
            && is_within_a_second(&got["waitMs"], &expected["min_wait_ms"])
            && is_within_a_second(reset, &expected["reset_in_ms"])
            && !invents_a_wait;
    (!is_right).then(|| format!("{}: expected {expected}, got {got}", case["id"]))
}

fn assert_all_right(cases: &[Value], profile: Option<&str>) {
    let faults: Vec<String> = cases.iter().filter_map(|case| fault(case, profile)).collect();
    assert!(!cases.is_empty());
    assert!(faults.is_empty(), "{} of {} are wrong:\n{}", faults.len(), cases.len(), faults.join("\n"));
}

#[test]
fn every_case_passes_under_the_profile_for_its_host() {
    assert_all_right(&cases("responses.jsonl"), None);
}

#[test]
fn cases_that_need_no_profile_pass_under_the_generic_rules() {
    let mut cases = cases("responses.jsonl");
    cases.retain(|case| case["needs_profile"] == false);
    assert_all_right(&cases, Some("generic"));
}

#[test]
fn providers_without_a_profile_are_understood() {
    let cases = cases("responses-more.jsonl");
    assert_all_right(&cases, None);
}
