//! The schedules that the two guides set.

use holdoff::engine::Output;
use holdoff::reason::Reason;
use serde_json::json;

use crate::desk::{Desk, URL};

#[test]
fn danadresse_gets_five_attempts_of_ten_seconds_under_full_jitter() {
    let mut desk = Desk::new(json!({ "profile": "danadresse" }));
    let call = desk.get();
    assert!(matches!(desk.last(), Output::Send { timeout_ms: Some(10_000), .. }));
    assert_eq!(desk.repeat(call, |desk| desk.answer(call, 503, "")).attempts, 5);
    assert!(desk.waits(call).iter().zip([500.0, 1_000.0, 2_000.0, 4_000.0]).all(|(wait, bound)| *wait <= bound));
}

#[test]
fn danadresse_gets_one_retry_of_a_500_and_none_of_a_spent_quota() {
    let mut desk = Desk::new(json!({ "profile": "danadresse" }));
    let call = desk.get();
    assert_eq!(desk.repeat(call, |desk| desk.answer(call, 500, "")).attempts, 2);
    desk.body = r#"{"code":"rate_limit_exceeded"}"#.into();
    let call = desk.get();
    let outcome = desk.repeat(call, |desk| desk.answer(call, 429, ""));
    assert_eq!((outcome.reason, outcome.attempts), (Reason::QuotaSpent, 1));
}

#[test]
fn dealmachine_gets_five_retries_that_double_from_a_second() {
    let mut desk = Desk::new(json!({ "profile": "dealmachine" }));
    let call = desk.get();
    assert_eq!(desk.repeat(call, |desk| desk.answer(call, 502, "")).attempts, 6);
    let added: Vec<f64> =
        desk.waits(call).iter().zip([1.0, 2.0, 4.0, 8.0, 16.0]).map(|(wait, s)| wait - 1_000.0 * s).collect();
    assert!(added.iter().all(|ms| (0.0..=500.0).contains(ms)), "{added:?}");
}

#[test]
fn a_wait_above_the_cap_is_waited_in_full() {
    let mut desk = Desk::new(json!({ "profile": "dealmachine" }));
    let call = desk.begin("POST", URL, json!({}));
    desk.answer(call, 429, "retry-after: 47");
    desk.pass(60_000.0);
    assert!((47_000.0..47_500.0).contains(&desk.waits(call)[0]));
}
