//! What is sent again, when, and how often.

use holdoff::decide::{Failure, Processed};
use holdoff::engine::{Begin, Input};
use holdoff::reason::Reason;
use serde_json::json;

use crate::desk::{Desk, START, URL};

#[test]
fn the_generic_schedule_starts_within_a_tenth_of_a_second_and_spans_about_ten() {
    let mut desk = Desk::new(json!({}));
    let call = desk.get();
    let outcome = desk.repeat(call, |desk| desk.answer(call, 503, ""));
    assert_eq!((outcome.reason, outcome.attempts, outcome.status), (Reason::RetriesExhausted, 5, Some(503)));
    assert!(desk.waits(call)[0] <= 100.0 && (7_500..=10_500).contains(&outcome.waited_ms));
    assert!(desk.is_idle());
}

#[test]
fn a_post_is_sent_again_only_if_it_provably_was_not_processed() {
    type End = fn(&mut Desk);
    let ends: [(End, bool); 6] = [
        (|desk| desk.fail(1, Failure::Connect), true),
        (|desk| desk.answer(1, 429, ""), true),
        (|desk| desk.answer(1, 503, ""), false),
        (|desk| desk.fail(1, Failure::Reset), false),
        (|desk| desk.fail(1, Failure::Timeout), false),
        (|desk| desk.tell(Input::Failed { call: 1, error: Failure::Connect, redirected: true }), false),
    ];
    for (end, is_repeated) in ends {
        let mut desk = Desk::new(json!({}));
        let call = desk.begin("POST", URL, json!({}));
        end(&mut desk);
        desk.pass(60_000.0);
        let ended = desk.outcome(call).map(|outcome| (outcome.reason, outcome.processed));
        assert_eq!(desk.sends(call).len(), 1 + usize::from(is_repeated));
        assert_eq!(ended, (!is_repeated).then_some((Reason::UnsafeToRepeat, Processed::Maybe)));
    }
}

#[test]
fn the_caller_can_declare_a_call_safe_or_unsafe() {
    for (method, safe) in [("POST", true), ("GET", false)] {
        let mut desk = Desk::new(json!({}));
        let call = desk.begin(method, URL, json!({ "safe": safe }));
        assert_eq!(desk.repeat(call, |desk| desk.fail(call, Failure::Reset)).attempts, if safe { 5 } else { 1 });
    }
}

#[test]
fn an_unknown_error_and_a_body_that_is_used_up_are_not_retried() {
    let mut desk = Desk::new(json!({}));
    let call = desk.get();
    assert_eq!(desk.repeat(call, |desk| desk.fail(call, Failure::Unknown)).reason, Reason::UnknownError);
    let call = desk.begin_with(Begin { method: "PUT".into(), url: URL.into(), one_shot: true, ..Begin::default() });
    let outcome = desk.repeat(call, |desk| desk.answer(call, 429, "retry-after: 3"));
    assert_eq!((outcome.reason, outcome.retry_at), (Reason::NotReplayable, Some(START as u64 + 3_000)));
}

#[test]
fn a_refusal_does_not_undo_what_an_earlier_attempt_may_have_done() {
    let mut desk = Desk::new(json!({}));
    let call = desk.begin("PUT", URL, json!({}));
    desk.fail(call, Failure::Timeout);
    desk.pass(100.0);
    desk.answer(call, 429, "retry-after: 900");
    assert_eq!(desk.outcome(call).unwrap().processed, Processed::Maybe);
}

#[test]
fn a_stated_wait_holds_the_call_and_others_under_its_limit() {
    for status in [429, 503] {
        let mut desk = Desk::new(json!({}));
        let refused = desk.get();
        desk.answer(refused, status, "retry-after: 120");
        let other = desk.get();
        desk.pass(121_000.0);
        assert!((120_000.0..120_300.0).contains(&desk.sends(refused)[1]));
        assert!(desk.sends(other)[0] >= desk.sends(refused)[1]);
    }
}

#[test]
fn no_call_goes_while_a_refusal_is_being_read() {
    let mut desk = Desk::new(json!({}));
    let refused = desk.get();
    let headers = "content-type: application/json\nretry-after: 5".into();
    desk.tell(Input::Answered { call: refused, status: 429, headers, redirected: false });
    let other = desk.get();
    desk.pass(500.0);
    desk.tell(Input::ResponseBody { call: refused, body: "{}".into() });
    desk.pass(7_000.0);
    assert!(desk.sends(other)[0] >= 5_000.0);
}

#[test]
fn a_refusal_holds_other_calls_even_if_its_own_is_cancelled() {
    let mut desk = Desk::new(json!({}));
    let call = desk.get();
    let headers = "content-type: application/json\nretry-after: 5".into();
    desk.tell(Input::Answered { call, status: 429, headers, redirected: false });
    desk.tell(Input::Cancel { call });
    let other = desk.get();
    desk.pass(7_000.0);
    assert!(desk.sends(other)[0] >= 5_000.0);
}

#[test]
fn an_outage_is_noticed_before_the_bodies_of_its_faults_come() {
    let mut desk = Desk::new(json!({ "limit": { "concurrency": 10 } }));
    for call in [(); 5].map(|()| desk.get()) {
        desk.tell(Input::Answered {
            call,
            status: 503,
            headers: "content-type: application/json".into(),
            redirected: false,
        });
    }
    let parked = desk.get();
    assert!(desk.sends(parked).is_empty());
    assert_eq!(desk.events("wait")[0].reason, Some(Reason::Outage));
}

#[test]
fn refusals_have_a_bound_of_their_own() {
    let mut desk = Desk::new(json!({ "retries": 0 }));
    let call = desk.get();
    let outcome = desk.repeat(call, |desk| {
        let other = desk.get();
        while desk.sends(other).is_empty() {
            desk.pass(100.0);
        }
        desk.answer(other, 200, "");
        desk.answer(call, 429, "retry-after: 1");
    });
    assert_eq!((outcome.reason, outcome.attempts), (Reason::RetriesExhausted, 21));
}

#[test]
fn a_limit_that_refuses_every_call_is_tried_for_two_minutes() {
    let mut desk = Desk::new(json!({}));
    let call = desk.get();
    let outcome = desk.repeat(call, |desk| desk.answer(call, 429, "retry-after: 1"));
    assert_eq!(outcome.reason, Reason::RetriesExhausted);
    assert!((120_000..123_000).contains(&outcome.waited_ms), "{outcome:?}");
}

#[test]
fn a_limit_that_has_closed_and_opened_before_may_refuse_a_call_a_hundred_times() {
    let mut desk = Desk::new(json!({}));
    let earlier = desk.get();
    desk.repeat(earlier, |desk| match desk.sends(earlier).len() > 2 {
        true => desk.answer(earlier, 200, ""),
        false => desk.answer(earlier, 429, "retry-after-ms: 100"),
    });
    let call = desk.get();
    desk.pass(1_000.0);
    let outcome = desk.repeat(call, |desk| desk.answer(call, 429, "retry-after-ms: 100"));
    assert_eq!((outcome.reason, outcome.attempts), (Reason::RetriesExhausted, 101));
}

#[test]
fn a_long_block_fails_calls_at_once_and_is_checked_by_one_call_now_and_then() {
    let spent = r#"{"error":{"code":"insufficient_quota"}}"#;
    for (headers, body, every_ms) in [("retry-after: 86400", "", 600_000.0), ("", spent, 60_000.0)] {
        let mut desk = Desk::new(json!({}));
        desk.body = body.into();
        let first = desk.get();
        desk.answer(first, 429, headers);
        desk.pass(every_ms - 1.0);
        let early = desk.get();
        assert!(desk.outcome(early).is_some_and(|outcome| outcome.attempts == 0 && outcome.retry_at.is_some()));
        desk.pass(2.0);
        let (check, behind) = (desk.get(), desk.get());
        assert_eq!((desk.sends(check).len(), desk.sends(behind).len()), (1, 0));
        desk.answer(check, 200, "");
        let after = desk.get();
        assert_eq!(desk.sends(after).len(), 1);
    }
}

#[test]
fn a_count_of_zero_with_a_far_reset_is_checked_by_a_real_call() {
    let mut desk = Desk::new(json!({}));
    let first = desk.get();
    desk.answer(first, 200, "ratelimit-limit: 100\nratelimit-remaining: 0\nratelimit-reset: 3000");
    let (check, behind) = (desk.get(), desk.get());
    assert_eq!((desk.sends(check).len(), desk.sends(behind).len()), (1, 0));
    desk.answer(check, 429, "ratelimit-limit: 100\nratelimit-remaining: 0\nratelimit-reset: 3000");
    assert_eq!(desk.outcome(behind).unwrap().retry_at, Some(START as u64 + 3_000_000));
    assert_eq!(desk.events("low").len(), 1);
}

#[test]
fn after_a_bare_refusal_a_call_waits_about_as_long_as_calls_take_and_within_its_bound() {
    let cases = [
        (40.0, json!({}), 20.0..=30.0),
        (400.0, json!({}), 300.0..=400.0),
        (9_000.0, json!({}), 1_000.0..=1_000.0),
        (9_000.0, json!({ "maxWaitMs": 300 }), 20.0..=150.0),
    ];
    for (call_ms, options, expected) in cases {
        let mut desk = Desk::new(options);
        let served = desk.get();
        desk.pass(call_ms);
        desk.answer(served, 200, "");
        let call = desk.get();
        desk.answer(call, 429, "");
        desk.pass(2_000.0);
        assert!(expected.contains(&desk.waits(call)[0]), "calls of {call_ms} ms: {:?}", desk.waits(call));
    }
}
