//! The order of waiting calls, and what holds whom.

use holdoff::engine::{Input, Output};
use holdoff::reason::Reason;
use serde_json::json;

use crate::desk::{Desk, START, URL};

fn one_a_second() -> Desk {
    Desk::new(json!({ "limit": { "requests": 1, "perMs": 1_000 } }))
}

#[test]
fn a_higher_priority_goes_first_and_equals_go_in_order() {
    let mut desk = one_a_second();
    let calls = [0.0, -1.0, 0.0, 2.5, 0.0].map(|priority| desk.begin("GET", URL, json!({ "priority": priority })));
    desk.pass(5_000.0);
    assert_eq!(calls.map(|call| (desk.sends(call)[0] / 1_000.0) as u32), [0, 4, 2, 1, 3]);
}

#[test]
fn a_queue_that_moves_is_never_cut_off() {
    let mut desk = one_a_second();
    let calls: Vec<u64> = (0..300).map(|_| desk.get()).collect();
    desk.pass(310_000.0);
    assert_eq!(desk.sends(calls[299]).len(), 1);
    assert_eq!(desk.events("backlog").iter().map(|event| event.waiting).collect::<Vec<_>>(), [Some(100)]);
}

#[test]
fn a_call_fails_on_arrival_if_the_queue_is_longer_than_it_can_wait() {
    let mut desk = one_a_second();
    let calls = [(); 5].map(|()| desk.begin("GET", URL, json!({ "maxWaitMs": 3_500 })));
    assert!(calls[..4].iter().all(|&call| desk.outcome(call).is_none()));
    let outcome = desk.outcome(calls[4]).unwrap();
    assert_eq!(outcome.reason, Reason::WaitTooLong);
    assert!(outcome.retry_at.unwrap().abs_diff(START as u64 + 4_000) < 20);
}

#[test]
fn a_scope_joins_routes_and_parts_calls_of_one_route() {
    let mut desk = Desk::new(json!({}));
    let refused = desk.begin("GET", URL, json!({ "scope": "a" }));
    desk.answer(refused, 429, "retry-after: 9");
    let same = desk.begin("POST", "https://api.test/other", json!({ "scope": "a" }));
    let other = desk.begin("GET", URL, json!({ "scope": "b" }));
    assert_eq!((desk.sends(same).len(), desk.sends(other).len()), (0, 1));
}

#[test]
fn a_healthy_route_passes_any_number_of_routes_that_wait() {
    let mut desk = Desk::new(json!({}));
    let letter = |number: u32| char::from(b'g' + (number % 20) as u8);
    let url = |number: u32| {
        format!("https://api.test/users/{}{}{}", letter(number), letter(number / 20), letter(number / 400))
    };
    for number in 0..4 {
        let call = desk.begin("GET", &url(number), json!({}));
        desk.answer(call, 429, "retry-after: 60");
    }
    let waiting: Vec<u64> = (4..500).map(|number| desk.begin("GET", &url(number), json!({}))).collect();
    assert!(waiting.iter().all(|&call| desk.sends(call).is_empty()));
    let healthy = desk.get();
    assert_eq!(desk.sends(healthy).len(), 1);
}

#[test]
fn the_last_slots_are_used_when_others_spent_the_rest_before() {
    for reset_s in [2, 60] {
        let mut desk = Desk::new(json!({}));
        for remaining in [3, 2, 1, 0] {
            let call = desk.get();
            assert_eq!(desk.sends(call).len(), 1);
            desk.pass(10.0);
            desk.answer(
                call,
                200,
                &format!("ratelimit-limit: 100\nratelimit-remaining: {remaining}\nratelimit-reset: {reset_s}"),
            );
        }
        let call = desk.get();
        assert!(desk.sends(call).is_empty());
    }
}

#[test]
fn limits_are_shown_until_they_are_reset() {
    let mut desk = Desk::new(json!({}));
    let refused = desk.get();
    desk.answer(refused, 429, "retry-after: 30\nratelimit-limit: 5\nratelimit-remaining: 0\nratelimit-reset: 30");
    let waiting = desk.get();
    desk.tell(Input::Limits { stored: Vec::new() });
    let Output::Limits { limits, .. } = desk.last() else { panic!() };
    assert_eq!((limits[0].limit, limits[0].blocked_for_ms, limits[0].waiting), (Some(5.0), Some(30_000.0), 1));
    desk.tell(Input::Reset {});
    assert_eq!(desk.sends(waiting).len(), 1);
}

#[test]
fn a_refusal_that_a_busy_process_reads_late_still_stops_most_of_a_doubling() {
    let mut desk = Desk::new(json!({}));
    let calls: Vec<u64> = (0..100).map(|_| desk.get()).collect();
    let sent = |desk: &Desk| calls.iter().filter(|&&call| !desk.sends(call).is_empty()).count();
    while sent(&desk) <= 50 {
        desk.pass(0.5);
    }
    desk.answer(calls[40], 429, "retry-after: 2");
    desk.pass(1_500.0);
    assert_eq!(sent(&desk), 50 + 16);
}
