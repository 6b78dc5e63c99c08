//! Limits that change, and limits that others spend too.

use crate::limits::{beside_a_neighbour, expect, sized, under};
use crate::world::{Client, Job, KINDS, Kind, Limiter, Quirk, Tells};

#[test]
fn a_limit_that_changes_is_followed() {
    let changed = |size, tells| Job { change: Some((5_000.0, size)), tells, calls: 600, ..Job::default() };
    expect("raised", 0.5, 1.05, changed(60.0, Tells::Epoch));
    expect("lowered", 1.0, 1.05, changed(12.0, Tells::Epoch));
    expect("raised, unstated", 6.0, 1.10, changed(60.0, Tells::Wait));
    let bucket =
        Job { calls: 1_000, change: Some((8_000.0, 45.0)), ..sized(Kind::Bucket, Tells::Nothing, 15.0, 1_000.0) };
    expect("a bucket made three times as fast, unstated", 3.0, 1.25, bucket);
    expect("lowered, unstated", 10.0, 1.10, changed(12.0, Tells::Wait));
}

#[test]
fn an_unstated_bucket_that_was_slowed_is_learnt_anew() {
    let job = Job { callers: 1, calls: 300, one_way_ms: 0.5, ..sized(Kind::Bucket, Tells::Wait, 20.0, 60_000.0) };
    expect("a slowed bucket, unstated", 15.0, 1.05, Job { change: Some((96_000.0, 6.0)), ..job });
}

#[test]
fn a_lowered_limit_whose_waits_are_all_too_brief_loses_no_call() {
    let lone = Job { callers: 1, one_way_ms: 3.0, calls: 400, ..sized(Kind::Sliding, Tells::Precise, 94.0, 10_000.0) };
    expect("a lower limit, with waits of milliseconds", 5.0, 1.05, Job { change: Some((15_000.0, 47.0)), ..lone });
}

#[test]
fn others_may_spend_the_same_allowance() {
    expect("a neighbour", 1.0, 1.05, beside_a_neighbour());
    for kind in KINDS {
        expect(&format!("{kind:?}, four processes"), 6.0, 1.15, Job { processes: 4, ..under(kind, Tells::Epoch) });
    }
}

#[test]
fn others_may_spend_a_bucket_that_nothing_states() {
    let shared = |processes, size, window_ms| Job { processes, ..sized(Kind::Bucket, Tells::Nothing, size, window_ms) };
    expect("a bucket, two processes", 12.0, 1.35, shared(2, 30.0, 2_000.0));
    expect("a bucket, four processes", 24.0, 1.5, shared(4, 30.0, 2_000.0));
    expect("a bucket, eight processes", 18.0, 1.6, Job { calls: 1_000, ..shared(8, 50.0, 1_000.0) });
    expect("a bucket, eight processes, a long job", 14.4, 1.4, Job { calls: 3_000, ..shared(8, 50.0, 1_000.0) });
    expect("a slow bucket, three processes", 38.0, 1.25, shared(3, 20.0, 60_000.0));
}

#[test]
fn a_process_that_others_crowd_out_loses_no_call() {
    for tells in [Tells::Epoch, Tells::Delay, Tells::Wait] {
        let limits = vec![Limiter::new(Kind::Fixed, 5.0, 1_000.0).beside(0.33)];
        let job = Job { limits, tells, processes: 6, one_way_ms: 5.0, calls: 180, ..Job::default() };
        let plain = 100.0 * job.run_with(Client::Plain).refused as f64 / job.calls as f64;
        expect(&format!("six processes on three slots, {tells:?}"), plain / 2.0, 1.1, job);
    }
}

#[test]
fn a_process_is_not_stalled_before_it_has_tried_a_bare_minute_as_it_opens() {
    let crowded =
        [(20, Kind::Fixed, 4), (250, Kind::Fixed, 4), (45, Kind::FirstRequest, 7), (236, Kind::FirstRequest, 6)];
    for (seed, kind, processes) in crowded {
        let job = Job { seed, processes, ..sized(kind, Tells::Nothing, 20.0, 60_000.0) };
        assert_eq!(job.run().lost, 0, "seed {seed}");
    }
}

#[test]
fn a_lone_call_outlasts_processes_that_always_come_first() {
    for kind in [Kind::Fixed, Kind::FirstRequest, Kind::Bucket] {
        let limits = vec![Limiter::new(kind, 5.0, 2_000.0).beside(0.33)];
        let job = Job { limits, tells: Tells::Wait, processes: 8, callers: 8, one_way_ms: 0.5, ..Job::default() };
        expect(&format!("eight processes with one caller each, {kind:?}"), 250.0, 1.3, job);
    }
}

#[test]
fn a_lone_call_gets_its_turn_among_processes_that_know_the_reset() {
    for (tells, one_way_ms, seed) in [(Tells::Epoch, 10.0, 7_010), (Tells::Precise, 0.5, 7_016)] {
        let limits = vec![Limiter::new(Kind::Fixed, 10.0, 2_000.0).beside(0.33)];
        let job = Job { seed, limits, tells, processes: 7, callers: 7, one_way_ms, ..Job::default() };
        assert_eq!(job.run().lost, 0, "{tells:?}");
        expect(&format!("seven processes with one caller each, {tells:?}"), 50.0, 1.1, job);
    }
}

#[test]
fn a_bare_window_that_a_neighbour_leaves_is_used_to_its_end() {
    for callers in [1, 32] {
        let job = Job { tells: Tells::Nothing, callers, calls: 600, one_way_ms: 5.0, ..beside_a_neighbour() };
        expect(&format!("a bare window, a neighbour and {callers} callers"), 8.0, 1.03, job);
    }
}

#[test]
fn one_caller_finds_how_far_a_bare_window_was_raised() {
    let job = sized(Kind::Fixed, Tells::Nothing, 137.0, 5_000.0);
    let job = Job { callers: 1, calls: 2_000, one_way_ms: 12.0, change: Some((16_500.0, 274.0)), ..job };
    expect("a raised bare window and one caller", 1.0, 1.1, job);
}

#[test]
fn an_unstated_window_that_an_earlier_job_had_partly_spent_is_soon_tried_further() {
    for tells in [Tells::Wait, Tells::Nothing] {
        let job = Job { spent_before: 0.7, ..under(Kind::FirstRequest, tells) };
        expect(&format!("a window that was partly spent, {tells:?}"), 6.0, 1.12, job);
    }
}

#[test]
fn faults_do_not_blur_a_limit_whether_or_not_it_counts_them() {
    // Faults that are counted take 8% of the slots.
    for (quirk, share) in [(Quirk::None, 1.0), (Quirk::CountsFaults, 1.087)] {
        let failing = |job| Job { quirk, trouble: |_, _, rng| (rng.f64() < 0.08).then_some(502), ..job };
        let stated = sized(Kind::FirstRequest, Tells::Delay, 10.0, 1_000.0);
        expect("faults, and a stated window", 1.0, 1.06 * share, failing(stated));
        expect("faults, and Retry-After only", 6.5, 1.14 * share, failing(under(Kind::Sliding, Tells::Wait)));
        expect("faults, and a bare bucket", 6.5, 1.05 * share, failing(under(Kind::Bucket, Tells::Nothing)));
        let fleet = Job { processes: 4, shared: true, ..under(Kind::Sliding, Tells::Wait) };
        expect("faults, and one store", 6.5, 1.14 * share, failing(fleet));
    }
}

#[test]
fn a_full_bucket_is_not_taken_for_a_server_that_refuses_first_attempts() {
    for seed in 1..=100 {
        let job = Job { seed, one_way_ms: 5.0, work: (70.0, 130.0), ..under(Kind::Bucket, Tells::Nothing) };
        assert!(job.run().refused <= 36, "seed {seed}");
    }
}
