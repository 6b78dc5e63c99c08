//! The caller's bounds on waiting, and cancellation.

use holdoff::decide::{Failure, Processed};
use holdoff::engine::{Context, Input, Output};
use holdoff::reason::Reason;
use serde_json::json;

use crate::desk::{Desk, START, URL};

#[test]
fn a_wait_too_long_to_sit_out_ends_the_call_at_once() {
    for (context, longest_s) in [(Context::Process, 120), (Context::Web, 5), (Context::Browser, 0)] {
        for seconds in [longest_s, longest_s + 1].into_iter().filter(|&seconds| seconds > 0) {
            let mut desk = Desk::open(json!({}), context, false);
            let call = desk.get();
            desk.answer(call, 429, &format!("retry-after: {seconds}"));
            let ended = desk.outcome(call).map(|outcome| (outcome.reason, outcome.retry_at));
            assert_eq!(
                ended,
                (seconds > longest_s).then_some((Reason::WaitTooLong, Some(START as u64 + 1_000 * seconds)))
            );
            desk.pass(200_000.0);
            assert_eq!(desk.sends(call).len(), 1 + usize::from(seconds == longest_s));
        }
    }
}

#[test]
fn max_wait_bounds_all_of_a_calls_waits_together() {
    let mut desk = Desk::new(json!({ "maxWaitMs": 5_000 }));
    let call = desk.get();
    let outcome = desk.repeat(call, |desk| desk.answer(call, 429, "retry-after: 2"));
    assert_eq!((outcome.reason, outcome.attempts), (Reason::WaitTooLong, 3));
}

#[test]
fn a_call_that_cannot_wait_for_a_guess_is_sent() {
    let mut desk = Desk::new(json!({ "maxWaitMs": 100 }));
    let calls: Vec<u64> = (0..50).map(|_| desk.get()).collect();
    desk.pass(100.0);
    assert!(calls.iter().all(|&call| desk.sends(call).len() == 1));
}

#[test]
fn a_deadline_bounds_attempts_and_waits() {
    let mut desk = Desk::new(json!({ "deadlineMs": 1_000, "timeoutMs": 5_000 }));
    let call = desk.get();
    assert!(matches!(desk.last(), Output::Send { timeout_ms: Some(1_000), .. }));
    desk.pass(1_000.0);
    desk.fail(call, Failure::Timeout);
    assert_eq!(desk.outcome(call).unwrap().reason, Reason::Deadline);
    let call = desk.get();
    assert_eq!(desk.repeat(call, |desk| desk.answer(call, 429, "retry-after: 2")).reason, Reason::Deadline);
}

#[test]
fn a_call_that_waits_for_a_free_place_ends_at_its_bound() {
    for (bound, reason) in [("maxWaitMs", Reason::WaitTooLong), ("deadlineMs", Reason::Deadline)] {
        let mut desk = Desk::new(json!({ "limit": { "concurrency": 1 } }));
        desk.get();
        let call = desk.begin("GET", URL, json!({ bound: 2_500 }));
        desk.pass(2_499.0);
        assert!(desk.outcome(call).is_none());
        desk.pass(1.0);
        assert_eq!(desk.outcome(call).map(|outcome| (outcome.reason, outcome.attempts)), Some((reason, 0)));
    }
}

#[test]
fn a_call_can_be_cancelled_at_each_stage_and_leaves_nothing_behind() {
    let mut desk = Desk::new(json!({ "limit": { "concurrency": 1 } }));
    let sleeping = desk.get();
    desk.answer(sleeping, 503, "");
    let (sent, queued, next) = (desk.get(), desk.get(), desk.get());
    for (call, processed) in [(queued, Processed::No), (sleeping, Processed::Maybe), (sent, Processed::Maybe)] {
        desk.tell(Input::Cancel { call });
        assert_eq!(
            desk.outcome(call).map(|outcome| (outcome.reason, outcome.processed)),
            Some((Reason::Cancelled, processed))
        );
    }
    assert_eq!(desk.sends(next).len(), 1);
    desk.answer(next, 200, "");
    assert!(desk.is_idle());
}
