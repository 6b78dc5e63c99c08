//! Web workers on one store, whose calls need no reservation while the server's limits are far off, or unseen.

use fastrand::Rng;
use holdoff::engine::Context;
use serde_json::json;

use crate::world::{Fault, Job, KINDS, Kind, Limiter, Request, Tells};

/// Sixteen workers, which each make a call soon after their last.
fn pool(kind: Kind, each_minute: f64) -> Job {
    Job {
        limits: vec![Limiter::new(kind, each_minute, 60_000.0)],
        calls: 2_400,
        callers: 16,
        processes: 16,
        shared: true,
        between_calls_ms: 3.0,
        context: Context::Web,
        options: json!({ "maxWaitMs": "Infinity" }),
        ..Job::default()
    }
}

fn in_rounds_on_two_counters(request: &mut Request, _: &mut Rng) {
    request.counter = request.id / 16 % 2;
    request.path = format!("/{}/{}", ["items", "users"][request.counter], request.id);
}

/// Compares the means of so many runs.
#[track_caller]
fn does_as_well_as_with_reservations(name: &str, runs: u32, job: Job) {
    let [web, reserving] = [Context::Web, Context::Process].map(|context| {
        (1..=runs).fold((0.0, 0.0), |(refused, ms), seed| {
            let figures = Job { seed: seed.into(), context, ..job.clone() }.run();
            assert_eq!((figures.lost, figures.early), (0, 0), "{name}: lost and early calls");
            (refused + figures.refused as f64 / f64::from(runs), ms + figures.ms / f64::from(runs))
        })
    });
    let is_as_good = web.0 <= reserving.0 + 5.0 && web.1 < 1.03 * reserving.1 + 2_000.0;
    assert!(is_as_good, "{name}: refusals and time of {web:?} against {reserving:?}");
}

#[test]
fn far_from_a_limit_few_calls_write() {
    for (tells, most) in [(Tells::Epoch, 300), (Tells::Nothing, 400)] {
        let figures = Job { tells, ..pool(Kind::Fixed, 100_000.0) }.run();
        assert!(figures.lost == 0 && figures.store_writes < most, "{tells:?}: {} writes", figures.store_writes);
    }
}

#[test]
fn every_call_is_reserved_if_no_count_or_later_call_would_show_it_or_the_caller_set_a_limit() {
    let far = pool(Kind::Fixed, 100_000.0);
    let rare = Job { tells: Tells::Nothing, between_calls_ms: 2_000.0, ..far.clone() };
    let tokens = Job { limits: vec![far.limits[0].clone().named("-tokens")], ..far.clone() };
    let bounded = Job { options: json!({ "limit": { "concurrency": 50 } }), ..far };
    for job in [rare, tokens, bounded] {
        assert!(job.run().store_writes >= job.calls);
    }
}

#[test]
fn an_unstated_limit_is_learnt_from_calls_that_were_logged_late() {
    for (kind, tells) in [(Kind::FirstRequest, Tells::Nothing), (Kind::Sliding, Tells::Wait)] {
        let limits = vec![Limiter::new(kind, 700.0, 10_000.0)];
        let job = Job { limits, tells, callers: 8, processes: 8, ..pool(kind, 0.0) };
        does_as_well_as_with_reservations(&format!("{kind:?}, {tells:?}"), 2, job);
    }
}

#[test]
fn a_limit_that_was_far_off_is_kept_when_it_is_reached() {
    for kind in KINDS {
        let job = pool(kind, 1_000.0);
        does_as_well_as_with_reservations(&format!("{kind:?}"), 1, job.clone());
        does_as_well_as_with_reservations(
            &format!("{kind:?}, two calls at once"),
            1,
            Job { callers: 32, ..job.clone() },
        );
        does_as_well_as_with_reservations(
            &format!("{kind:?}, two counters"),
            1,
            Job { shape: in_rounds_on_two_counters, ..job },
        );
    }
}

#[test]
fn a_window_of_a_second_can_be_far_off_too() {
    for kind in KINDS {
        let each_second = |size| Job { limits: vec![Limiter::new(kind, size, 1_000.0)], ..pool(kind, 0.0) };
        let writes = each_second(100_000.0).run().store_writes;
        assert!(writes < 300, "{kind:?}: {writes} writes");
        does_as_well_as_with_reservations(&format!("{kind:?}"), 1, Job { one_way_ms: 5.0, ..each_second(500.0) });
    }
}

#[test]
fn a_limit_that_falls_a_server_that_closes_and_a_store_that_fails_cost_no_more() {
    let far = pool(Kind::Bucket, 6_000.0);
    does_as_well_as_with_reservations("a lower limit", 1, Job { change: Some((3_000.0, 600.0)), ..far.clone() });
    let trouble = |_: &Request, ms: f64, _: &mut Rng| (3_000.0..6_000.0).contains(&ms).then_some(429);
    does_as_well_as_with_reservations("bare 429s for 3 s", 8, Job { trouble, ..far.clone() });
    for fault in [Fault::Down, Fault::Hanging, Fault::ReadOnly, Fault::Flushed, Fault::Newer] {
        let store_fault = Some((1_500.0, 3_000.0, fault));
        does_as_well_as_with_reservations(&format!("{fault:?}"), 1, Job { store_fault, ..far.clone() });
    }
}
