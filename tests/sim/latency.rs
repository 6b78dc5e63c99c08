//! Round trips as real APIs have them: connections that take time to open, and work that varies from call to call.

use serde_json::json;

use crate::limits::{beside_a_neighbour, expect, sized, under};
use crate::slow::taking;
use crate::world::{Job, Kind, Tells};

fn over_tls(job: Job) -> Job {
    Job { handshake_ms: 4.0 * job.one_way_ms, ..job }
}

#[test]
fn a_given_limit_allows_for_connections_that_the_first_calls_had_to_open() {
    for kind in [Kind::Sliding, Kind::FirstRequest] {
        let options = json!({ "limit": { "requests": 15, "perMs": 1000 } });
        let job = over_tls(Job { options, ..sized(kind, Tells::Nothing, 15.0, 1_000.0) });
        expect(&format!("a given limit, {kind:?}, over TLS"), 0.0, 1.03, job.clone());
        expect(&format!("a given limit, {kind:?}, over TLS, slow"), 0.5, 1.08, taking(400.0, 32, job));
    }
}

#[test]
fn a_stated_limit_allows_for_them_too() {
    for kind in [Kind::Sliding, Kind::FirstRequest] {
        expect(&format!("{kind:?}, over TLS"), 0.0, 1.05, over_tls(under(kind, Tells::Delay)));
    }
}

#[test]
fn work_that_varies_does_not_lengthen_each_window() {
    for kind in [Kind::Sliding, Kind::FirstRequest] {
        expect(&format!("{kind:?}, varying work"), 1.0, 1.08, taking(250.0, 32, under(kind, Tells::Precise)));
    }
}

#[test]
fn what_a_neighbour_leaves_is_spent_although_answers_take_a_while() {
    let job = Job { tells: Tells::Delay, ..beside_a_neighbour() };
    expect("a neighbour, and answers in 0.3 s", 2.0, 1.15, taking(300.0, 32, job));
}

#[test]
fn processes_that_share_nothing_still_hold_back_when_answers_are_slow() {
    let job = Job { processes: 4, ..beside_a_neighbour() };
    expect("four processes, and answers in 0.6 s", 50.0, 1.10, taking(600.0, 64, job));
}

#[test]
fn a_start_that_time_opens_does_not_send_every_caller_into_an_unstated_limit() {
    for one_way_ms in [40.0, 60.0] {
        expect("Retry-After only, far away", 6.0, 1.06, Job { one_way_ms, ..under(Kind::Fixed, Tells::Wait) });
    }
}

#[test]
fn a_window_of_a_second_allows_for_connections_to_a_far_server() {
    let job = Job { one_way_ms: 60.0, ..sized(Kind::Sliding, Tells::Delay, 25.0, 1_000.0) };
    expect("a far sliding window, over TLS", 1.0, 1.12, over_tls(job));
}

#[test]
fn a_bucket_of_three_is_not_taken_for_a_window_of_two_seconds() {
    let job = Job { calls: 45, one_way_ms: 30.0, ..sized(Kind::Bucket, Tells::Epoch, 3.0, 1_000.0) };
    expect("a bucket of three, over TLS", 6.0, 1.07, over_tls(job));
}

#[test]
fn a_trailing_reset_is_noticed_although_the_first_call_of_each_window_goes_alone() {
    let job = Job { calls: 100, one_way_ms: 10.0, ..sized(Kind::Trailing, Tells::Delay, 8.0, 2_000.0) };
    expect("a trailing reset in whole seconds", 1.0, 1.1, job);
}
