//! Servers that state or enforce their limits in an unusual way.

use crate::limits::{beside_a_neighbour, expect, sized, under};
use crate::slow::taking;
use crate::world::{Job, KINDS, Kind, Quirk, Tells};

fn with(quirk: Quirk, job: Job) -> Job {
    Job { quirk, ..job }
}

#[test]
fn a_count_that_leaves_out_its_own_call_is_not_overrun() {
    for kind in [Kind::Fixed, Kind::Sliding] {
        let job = with(Quirk::CountsLate, under(kind, Tells::Delay));
        expect(&format!("a count that is one short, {kind:?}"), 0.5, 1.05, job);
    }
}

#[test]
fn a_limit_that_only_refusals_state_is_learnt_like_an_unstated_one() {
    for kind in KINDS {
        let job = with(Quirk::CountsOnlyInRefusals, under(kind, Tells::Delay));
        expect(&format!("counts only in refusals, {kind:?}"), 6.0, 1.08, job);
    }
    let job = with(Quirk::CountsOnlyInRefusals, sized(Kind::Bucket, Tells::Delay, 40.0, 5_000.0));
    expect("counts only in refusals, which come before any success", 15.0, 1.1, taking(1_500.0, 48, job));
}

#[test]
fn a_stated_window_shows_that_its_reset_is_rounded_up() {
    for (kind, window_ms) in [(Kind::Sliding, 1_000.0), (Kind::FirstRequest, 1_000.0), (Kind::FirstRequest, 2_000.0)] {
        let job = with(Quirk::StatesItsWindow, sized(kind, Tells::Epoch, 30.0, window_ms));
        expect(&format!("a stated window of {window_ms} ms, {kind:?}"), 0.5, 1.06, job);
    }
}

#[test]
fn the_way_to_a_server_that_sends_no_date_does_not_lengthen_its_window() {
    let job = with(Quirk::SendsNoDate, sized(Kind::FirstRequest, Tells::Epoch, 20.0, 1_000.0));
    let job = Job { seed: 153, one_way_ms: 30.0, ..job };
    assert!(job.run().ms < 1.06 * job.least_ms());
}

#[test]
fn a_stated_wait_of_nothing_does_not_bring_a_reset_forward() {
    let job = with(Quirk::RoundsWaitsDown, Job { processes: 4, tells: Tells::Delay, ..beside_a_neighbour() });
    expect("waits that are rounded down, and four processes", 4.0, 1.05, job);
}

#[test]
fn a_limit_that_refuses_with_503_is_learnt() {
    let shedding = |job| with(Quirk::RefusesWith503, job);
    let nginx = shedding(sized(Kind::Bucket, Tells::Nothing, 15.0, 1_000.0));
    expect("nginx with 503", 12.0, 1.05, nginx.clone());
    expect("nginx with 503, all at once", 12.0, 1.05, Job { callers: 290, ..nginx.clone() });
    expect("nginx with 503, two callers", 12.0, 1.05, Job { callers: 2, one_way_ms: 5.0, ..nginx });
    for tells in [Tells::Wait, Tells::Nothing] {
        expect(&format!("a window with 503, {tells:?}"), 25.0, 1.1, shedding(under(Kind::Fixed, tells)));
    }
    expect("nginx with 503 and no burst", 12.0, 1.25, shedding(sized(Kind::Bucket, Tells::Nothing, 1.0, 100.0)));
}

#[test]
fn a_limit_that_counts_its_refusals_is_learnt() {
    expect("HAProxy", 10.0, 1.15, under(Kind::Strict, Tells::Nothing));
    expect("HAProxy, ten seconds", 10.0, 1.15, sized(Kind::Strict, Tells::Nothing, 20.0, 10_000.0));
}

#[test]
fn two_calls_a_second_with_no_burst_are_not_taken_for_one() {
    let job = Job { calls: 100, one_way_ms: 2.0, ..sized(Kind::Bucket, Tells::Nothing, 1.0, 500.0) };
    expect("two a second with no burst", 12.0, 1.3, job);
}

#[test]
fn a_call_that_probes_such_a_limit_keeps_its_default_retries() {
    for (kind, callers) in [Kind::Fixed, Kind::Sliding].into_iter().flat_map(|kind| [(kind, 2), (kind, 290)]) {
        let job = Job { callers, ..with(Quirk::RefusesWith503, sized(kind, Tells::Nothing, 30.0, 5_000.0)) };
        expect(&format!("{kind:?} of 5 s with 503, {callers} callers"), 15.0, 1.15, job.clone());
        let outcomes = Job { options: serde_json::json!({ "retries": 1 }), ..job }.run().outcomes;
        assert!(outcomes.iter().all(|outcome| outcome.attempts <= 2));
    }
}

#[test]
fn a_post_that_meets_such_a_503_is_still_not_sent_again() {
    let nginx = with(Quirk::RefusesWith503, sized(Kind::Bucket, Tells::Nothing, 15.0, 1_000.0));
    let figures = Job { shape: |request, _| request.method = "POST", ..nginx }.run();
    assert!(figures.outcomes.iter().all(|outcome| outcome.attempts == 1));
    assert!(figures.lost == figures.refused && figures.lost < 40, "{} lost", figures.lost);
}

#[test]
fn a_limit_that_bans_for_a_minute_is_seldom_tested() {
    for (kind, most_time) in [(Kind::Fixed, 2.8), (Kind::Bucket, 2.4)] {
        let job = with(Quirk::Bans(60_000.0), Job { calls: 3_000, ..under(kind, Tells::Wait) });
        expect(&format!("a ban of a minute, {kind:?}"), 1.0, most_time, job);
    }
}
