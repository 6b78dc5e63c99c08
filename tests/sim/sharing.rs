//! Many processes on one store, and the store's faults.

use fastrand::Rng;
use holdoff::reason::Reason;
use serde_json::json;

use crate::limits::{beside_a_neighbour, expect};
use crate::world::{Fault, Figures, Job, KINDS, Kind, Limiter, Request, Tells};

fn fleet(processes: usize) -> Job {
    Job { processes, shared: true, ..Job::default() }
}

fn store_news(figures: &Figures, reason: Reason) -> usize {
    figures.events.iter().filter(|event| event.reason == Some(reason)).count()
}

/// Processes that each have four calls under way, on a limit of so many calls a second.
fn crowd(processes: usize, per_second: f64, store_one_way_ms: f64) -> Job {
    let limits = vec![Limiter::new(Kind::Fixed, per_second, 1_000.0)];
    Job {
        limits,
        calls: (9.7 * per_second) as usize,
        callers: 4 * processes,
        one_way_ms: 2.0,
        store_one_way_ms,
        ..fleet(processes)
    }
}

#[test]
fn processes_share_one_allowance() {
    expect("shared, with a neighbour", 2.0, 1.10, Job { processes: 4, shared: true, ..beside_a_neighbour() });
    expect("16 workers", 2.0, 1.05, Job { callers: 16, ..fleet(16) });
    expect("shared, Retry-After only", 6.0, 1.07, Job { tells: Tells::Wait, ..fleet(4) });
    expect("shared, clocks minutes apart", 1.0, 1.05, Job { skew_ms: 180_000.0, ..fleet(4) });
}

#[test]
fn far_from_a_limit_a_lone_call_takes_one_write_and_the_limit_is_still_kept() {
    let minute = |kind| vec![Limiter::new(kind, 2_000.0, 60_000.0)];
    for limits in [Vec::new(), minute(Kind::FirstRequest)] {
        let figures = Job { limits, calls: 900, callers: 1, ..fleet(1) }.run();
        assert!(figures.store_operations < 1_000, "{} exchanges", figures.store_operations);
    }
    for kind in KINDS {
        let job = Job { limits: minute(kind), calls: 5_000, callers: 16, ..fleet(16) };
        let figures = job.run();
        assert!(figures.lost == 0 && figures.refused <= 5, "{kind:?}: {} refused", figures.refused);
        assert!(figures.ms < 1.05 * job.least_ms(), "{kind:?}: {} ms of {}", figures.ms, job.least_ms());
        assert!(figures.events.iter().all(|event| event.kind != "store"));
    }
}

#[test]
fn far_from_a_limit_the_next_calls_of_a_pool_report_the_answers_before_them() {
    let job = Job { limits: Vec::new(), calls: 3_000, callers: 8, work: (0.0, 100.0), ..fleet(1) };
    let writes = job.run().store_writes;
    assert!(writes < 3_300, "{writes} writes");
}

#[test]
fn a_process_that_ends_with_an_answer_unreported_is_not_taken_for_killed() {
    // The second process retries calls long after the first has ended.
    let trouble = |request: &Request, _: f64, _: &mut Rng| {
        (request.id % 2 == 1 && request.id > 380 && request.earlier < 4).then_some(503)
    };
    let figures = Job { limits: Vec::new(), trouble, calls: 400, callers: 2, ..fleet(2) }.run();
    assert!(figures.finished[1] > figures.finished[0] + 20_000.0);
    assert_eq!(store_news(&figures, Reason::PeerLost), 0);
}

#[test]
fn no_process_starves_in_a_crowd() {
    let job = Job { calls: 4_700, ..crowd(32, 1_000.0, 0.15) };
    let figures = job.run();
    assert_eq!(figures.lost, 0);
    assert!(
        figures.refused <= job.calls / 50 && figures.ms <= 1.1 * job.least_ms(),
        "{} in {} ms",
        figures.refused,
        figures.ms
    );
    assert!(figures.held_ms < 2_000, "held {} ms", figures.held_ms);
}

#[test]
fn no_process_starves_under_a_bound_on_calls_in_flight() {
    let options = json!({ "limit": { "concurrency": 4 } });
    let figures = Job { limits: Vec::new(), options, work: (200.0, 300.0), calls: 800, callers: 16, ..fleet(4) }.run();
    assert!(figures.lost == 0 && figures.held_ms < 10_000, "held {} ms", figures.held_ms);
}

#[test]
fn calls_go_on_while_the_store_cannot_be_used_and_sharing_resumes() {
    for fault in [Fault::Down, Fault::Hanging, Fault::ReadOnly, Fault::Newer] {
        let figures = Job { store_fault: Some((3_000.0, 8_000.0, fault)), calls: 600, ..fleet(4) }.run();
        assert_eq!((figures.lost, figures.early), (0, 0), "{fault:?}");
        let news = [Reason::StoreUnavailable, Reason::StoreRestored].map(|reason| store_news(&figures, reason));
        assert_eq!(news, [4, 4], "{fault:?}");
        assert!(figures.refused <= 40, "{fault:?}: {} refused", figures.refused);
    }
}

#[test]
fn a_value_that_is_lost_or_a_clock_that_is_set_back_loses_no_call() {
    for fault in [Fault::Flushed, Fault::Truncated, Fault::SetBack] {
        let job = Job { store_fault: Some((3_000.0, 5_200.0, fault)), ..fleet(4) };
        let figures = job.run();
        assert_eq!((figures.lost, figures.early), (0, 0), "{fault:?}");
        assert!(figures.ms < 1.25 * job.least_ms(), "{fault:?}: {} ms", figures.ms);
    }
}

#[test]
fn a_killed_process_blocks_nobody() {
    let options = json!({ "limit": { "concurrency": 8 } });
    let job = Job { limits: Vec::new(), options, work: (200.0, 300.0), kill_at: Some(1_000.0), ..fleet(2) };
    let figures = job.run();
    assert!(figures.outcomes.iter().filter(|outcome| outcome.ok).count() >= 145);
    assert!(figures.finished[1] < 30_000.0, "{} ms", figures.finished[1]);
    assert_eq!(store_news(&Job { calls: 800, ..job }.run(), Reason::PeerLost), 1);
}

#[test]
fn each_process_says_once_that_its_clock_is_wrong_and_a_sound_fleet_says_nothing() {
    assert_eq!(store_news(&Job { skew_ms: 180_000.0, ..fleet(4) }.run(), Reason::ClockSkew), 4);
    let slow = Job { work: (100.0, 40_000.0), ..fleet(4) }.run();
    assert!(slow.events.iter().all(|event| event.kind != "store"));
}

#[test]
#[ignore = "prints the table in docs/sharing.md"]
fn where_one_key_stops_scaling() {
    for (processes, per_second) in [(32, 1_000.0), (128, 1_000.0), (128, 4_000.0), (512, 4_000.0)] {
        for store_one_way_ms in [0.15, 1.0] {
            let job = crowd(processes, per_second, store_one_way_ms);
            let figures = job.run();
            let for_each_call = |count: usize| count as f64 / job.calls as f64;
            println!(
                "| {processes} | {per_second} | {} ms | {:.1}% | {:.2} | {:.1} | {} |",
                2.0 * store_one_way_ms,
                100.0 * for_each_call(figures.refused),
                figures.ms / job.least_ms(),
                for_each_call(figures.store_operations),
                store_news(&figures, Reason::StoreUnavailable),
            );
            assert_eq!(figures.lost, 0);
        }
    }
}
