//! Jobs under each kind of limit. `docs/pacing.md` quotes the lines that these print.

use fastrand::Rng;
use serde_json::json;

use crate::routes::over_ten_routes;
use crate::world::{Client, Job, KINDS, Kind, Limiter, RARE_KINDS, Request, Tells};

const SEEDS: u64 = 16;
const STATED: [Tells; 3] = [Tells::Epoch, Tells::Delay, Tells::Precise];
pub const UNSTATED: [Tells; 2] = [Tells::Wait, Tells::Nothing];

/// The means of refusals in a hundred calls and of the time over the least possible. No call may be lost or early.
#[track_caller]
pub fn means(name: &str, jobs: &[Job], client: Client) -> (f64, f64) {
    let (mut refused, mut time) = (0.0, 0.0);
    for job in jobs {
        let figures = job.run_with(client);
        assert_eq!((figures.lost, figures.early), (0, 0), "{name}, seed {}: lost and early calls", job.seed);
        refused += 100.0 * figures.refused as f64 / job.calls as f64 / jobs.len() as f64;
        time += figures.ms / job.least_ms() / jobs.len() as f64;
    }
    (refused, time)
}

/// Checks those means over the seeds.
#[track_caller]
pub fn expect(name: &str, most_refused: f64, most_time: f64, job: Job) {
    let jobs: Vec<Job> = (1..=SEEDS).map(|seed| Job { seed, ..job.clone() }).collect();
    let (refused, time) = means(name, &jobs, Client::Holdoff);
    let line = format!("{name}: {refused:.1}% refused, {time:.3} of the least time");
    println!("{line}");
    assert!(refused <= most_refused && time <= most_time, "{line}");
}

pub fn under(kind: Kind, tells: Tells) -> Job {
    sized(kind, tells, 30.0, 2_000.0)
}

pub fn sized(kind: Kind, tells: Tells, size: f64, window_ms: f64) -> Job {
    Job { limits: vec![Limiter::new(kind, size, window_ms)], tells, ..Job::default() }
}

pub fn beside_a_neighbour() -> Job {
    Job { limits: vec![Limiter::new(Kind::Fixed, 30.0, 2_000.0).beside(0.33)], ..Job::default() }
}

#[test]
fn the_benchmark_rows_meet_their_targets() {
    let usual = Job::default;
    expect("fixed window", 0.5, 1.03, usual());
    expect("all at once", 0.5, 1.03, Job { callers: 290, ..usual() });
    expect("ten routes", 0.5, 1.03, Job { shape: over_ten_routes, ..usual() });
    expect("slow answers", 2.0, 1.10, Job { work: (1_000.0, 5_000.0), ..usual() });
    expect("Retry-After only", 6.0, 1.05, under(Kind::Fixed, Tells::Wait));
    expect("nginx", 3.0, 1.05, sized(Kind::Bucket, Tells::Nothing, 15.0, 1_000.0));
    expect("bare 429", 10.0, 1.15, under(Kind::Fixed, Tells::Nothing));
    expect("four processes", 6.0, 1.08, Job { processes: 4, ..beside_a_neighbour() });
    expect("four near processes", 6.0, 1.08, Job { processes: 4, one_way_ms: 0.5, ..beside_a_neighbour() });
}

#[test]
fn a_stated_limit_of_any_kind_is_kept() {
    for (kind, tells) in KINDS.into_iter().flat_map(|kind| STATED.map(|tells| (kind, tells))) {
        let name = |case: &str| format!("{kind:?}, {tells:?}{case}");
        expect(&name(""), 1.0, 1.05, under(kind, tells));
        expect(&name(", ten routes"), 1.0, 1.05, Job { shape: over_ten_routes, ..under(kind, tells) });
        expect(&name(", one second"), 1.0, 1.05, sized(kind, tells, 20.0, 1_000.0));
        expect(&name(", near"), 1.0, 1.05, Job { one_way_ms: 0.5, ..sized(kind, tells, 40.0, 3_000.0) });
        expect(&name(", out of order"), 1.0, 1.06, Job { hiccups: 0.1, ..under(kind, tells) });
    }
}

#[test]
fn a_stated_limit_is_kept_when_answers_are_slow_or_resets_are_poor() {
    for kind in KINDS {
        expect(&format!("{kind:?}, slow"), 2.0, 1.10, Job { work: (1_000.0, 5_000.0), ..under(kind, Tells::Epoch) });
        expect(&format!("{kind:?}, resets rounded down"), 2.0, 1.15, under(kind, Tells::Truncated));
        expect(&format!("{kind:?}, no resets"), 6.0, 1.15, under(kind, Tells::Count));
    }
    for (kind, tells) in RARE_KINDS.into_iter().flat_map(|kind| STATED.map(|tells| (kind, tells))) {
        expect(&format!("{kind:?}, {tells:?}"), 3.0, 1.25, under(kind, tells));
    }
    for tells in STATED {
        let limits = vec![Limiter::new(Kind::Fixed, 30.0, 2_000.0).offset_by(490.0)];
        expect(&format!("off the clock's grid, {tells:?}"), 1.0, 1.05, Job { limits, tells, ..Job::default() });
    }
}

#[test]
fn slow_answers_to_a_crowd_hold_no_slot_past_its_window() {
    let slow =
        |callers, size, window_ms, work| Job { callers, work, ..sized(Kind::Fixed, Tells::Epoch, size, window_ms) };
    expect("slow, more callers than slots", 2.0, 1.08, slow(32, 20.0, 2_000.0, (1_000.0, 5_000.0)));
    expect("slow, a crowd", 8.0, 1.10, slow(100, 30.0, 2_000.0, (1_000.0, 5_000.0)));
    expect("very slow, a crowd", 10.0, 1.08, Job { calls: 560, ..slow(105, 58.0, 5_000.0, (6_000.0, 18_000.0)) });
}

#[test]
fn an_unstated_limit_of_any_kind_is_learnt() {
    for (kind, tells) in KINDS.into_iter().flat_map(|kind| UNSTATED.map(|tells| (kind, tells))) {
        let name = |case: &str| format!("{kind:?}, {tells:?}{case}");
        expect(&name(""), 9.0, 1.08, under(kind, tells));
        expect(&name(", near"), 7.0, 1.05, Job { one_way_ms: 0.5, ..under(kind, tells) });
        expect(&name(", ten routes"), 12.0, 1.15, Job { shape: over_ten_routes, ..under(kind, tells) });
        expect(&name(", one second"), 11.0, 1.17, sized(kind, tells, 20.0, 1_000.0));
        expect(
            &name(", one caller"),
            9.0,
            1.15,
            Job { callers: 1, one_way_ms: 5.0, ..sized(kind, tells, 20.0, 1_000.0) },
        );
        expect(&name(", one minute"), 9.0, 1.07, Job { calls: 580, ..sized(kind, tells, 60.0, 60_000.0) });
        let most_refused = if kind == Kind::Sliding { 21.0 } else { 13.0 };
        expect(&name(", out of order"), most_refused, 1.30, Job { hiccups: 0.1, ..under(kind, tells) });
    }
    expect("a bucket of one", 4.0, 1.25, sized(Kind::Bucket, Tells::Nothing, 1.0, 66.0));
}

#[test]
fn an_unstated_limit_is_learnt_from_afar_and_when_it_is_of_a_rare_kind() {
    for (kind, tells) in KINDS.into_iter().flat_map(|kind| UNSTATED.map(|tells| (kind, tells))) {
        expect(
            &format!("{kind:?}, {tells:?}, 240 ms away"),
            10.0,
            1.25,
            Job { one_way_ms: 120.0, ..under(kind, tells) },
        );
    }
    for tells in UNSTATED {
        expect(&format!("Weighted, {tells:?}"), 7.0, 1.10, under(Kind::Weighted, tells));
        let limits = [(10.0, 1_000.0), (100.0, 60_000.0)].map(|(size, ms)| Limiter::new(Kind::Sliding, size, ms));
        expect(&format!("two limits, {tells:?}"), 20.0, 1.25, Job { limits: limits.to_vec(), tells, ..Job::default() });
    }
    let trouble = |_: &Request, _: f64, rng: &mut Rng| (rng.f64() < 0.02).then_some(429);
    expect("a limit and strays", 13.0, 1.25, Job { trouble, ..under(Kind::Fixed, Tells::Nothing) });
}

#[test]
fn a_limit_that_the_caller_gives_is_never_passed() {
    for kind in KINDS {
        let options = json!({ "limit": { "requests": 30, "perMs": 2000 } });
        expect(&format!("{kind:?}, told"), 0.0, 1.07, Job { options, ..under(kind, Tells::Nothing) });
    }
}

#[test]
fn a_bound_on_calls_in_flight_is_learnt() {
    for tells in UNSTATED {
        let job = Job { limits: Vec::new(), most_at_once: Some(5), work: (200.0, 300.0), tells, ..Job::default() };
        expect(&format!("five at once, {tells:?}"), 3.0, 1.30, Job { one_way_ms: 2.0, ..job });
    }
}

#[test]
fn costs_are_learnt_or_given() {
    let varied = |request: &mut Request, rng: &mut Rng| request.tokens = f64::from(rng.u32(100..900));
    let given = |request: &mut Request, rng: &mut Rng| {
        request.tokens = f64::from(rng.u32(100..900));
        request.options = json!({ "cost": { "tokens": request.tokens } });
    };
    for kind in [Kind::Fixed, Kind::Bucket] {
        let limits = [(500.0, "-requests"), (15_000.0, "-tokens")]
            .map(|(size, name)| Limiter::new(kind, size, 2_000.0).named(name));
        let job = Job { limits: limits.to_vec(), tells: Tells::Precise, ..Job::default() };
        expect(
            &format!("{kind:?}, tokens"),
            1.0,
            1.05,
            Job { shape: |request, _| request.tokens = 500.0, ..job.clone() },
        );
        expect(&format!("{kind:?}, varied tokens"), 2.0, 1.05, Job { shape: varied, ..job.clone() });
        expect(&format!("{kind:?}, given tokens"), 0.5, 1.05, Job { shape: given, ..job });
    }
    let limits = vec![Limiter::new(Kind::Fixed, 150.0, 2_000.0).named("-weight")];
    expect(
        "points that pass for requests",
        1.0,
        1.05,
        Job { limits, shape: |request, _| request.tokens = 5.0, ..Job::default() },
    );
}

#[test]
fn several_limits_hold_at_once() {
    let second = Limiter::new(Kind::Fixed, 10.0, 1_000.0).named("-second");
    let minute = Limiter::new(Kind::Fixed, 100.0, 60_000.0).named("-minute");
    expect("a second and a minute", 0.5, 1.03, Job { limits: vec![second, minute], ..Job::default() });
}

#[test]
fn one_caller_under_a_long_sliding_window_is_refused_less_than_a_plain_loop() {
    let options = json!({ "maxWaitMs": "Infinity" });
    let job = Job { callers: 1, calls: 2_500, options, ..sized(Kind::Sliding, Tells::Wait, 450.0, 900_000.0) };
    let plain = job.run_with(Client::Plain).refused as f64;
    expect("a long sliding window, one caller", 0.75 * 100.0 * plain / job.calls as f64, 1.01, job);
}

#[test]
fn a_wait_of_minutes_is_not_put_down_to_a_window_of_seconds() {
    let (options, limited) =
        (json!({ "maxWaitMs": "Infinity" }), sized(Kind::Sliding, Tells::Wait, 1_509.0, 900_000.0));
    let job = Job { callers: 1, calls: 6_000, one_way_ms: 67.0, work: (10.0, 29.0), options, ..limited };
    expect("a wait of minutes", 0.05, 1.005, job);
}

#[test]
fn a_job_that_only_grazes_an_unstated_limit_is_hardly_slowed() {
    let job =
        Job { callers: 13, one_way_ms: 65.0, work: (12.0, 38.0), ..sized(Kind::Fixed, Tells::Wait, 163.0, 2_000.0) };
    expect("callers that just reach the limit", 0.2, 1.15, Job { calls: 1_600, ..job });
    let far = Job { callers: 14, one_way_ms: 116.0, work: (160.0, 475.0), calls: 2_350, ..Job::default() };
    let limits = vec![Limiter::new(Kind::Fixed, 243.0, 10_000.0)];
    expect("the same from afar, with bare 429s", 1.0, 1.10, Job { limits, tells: Tells::Nothing, ..far });
}

#[test]
fn a_caller_that_is_a_little_too_quick_for_a_bare_bucket_is_paced() {
    let job = Job { callers: 1, calls: 600, one_way_ms: 9.0, ..sized(Kind::Bucket, Tells::Nothing, 36.0, 1_000.0) };
    expect("a little over a bare bucket", 3.0, 1.03, job);
}

#[test]
fn a_limit_of_a_call_or_two_is_learnt_and_not_forgotten() {
    let limits = [
        (Kind::Bucket, Tells::Wait, 1.0, 1_000.0),
        (Kind::Bucket, Tells::Wait, 2.0, 60_000.0),
        (Kind::Bucket, Tells::Nothing, 2.0, 10_000.0),
        (Kind::Fixed, Tells::Nothing, 1.0, 60_000.0),
    ];
    for ((kind, tells, size, window_ms), callers) in limits.into_iter().flat_map(|limit| [(limit, 1), (limit, 16)]) {
        let job = Job { callers, calls: 150, ..sized(kind, tells, size, window_ms) };
        expect(&format!("{kind:?} of {size} in {window_ms} ms, {tells:?}, {callers} callers"), 15.0, 1.05, job);
    }
}

#[test]
fn a_stated_window_whose_count_drains_over_the_next_is_used_evenly() {
    for tells in STATED {
        let job = Job { calls: 600, ..sized(Kind::Weighted, tells, 100.0, 60_000.0) };
        expect(&format!("a weighted window, {tells:?}"), 2.0, 1.15, job);
    }
}

#[test]
fn a_reset_that_trails_the_newest_call_holds_no_older_slot() {
    for tells in STATED {
        let spread = |kind| Job { callers: 2, one_way_ms: 50.0, ..sized(kind, tells, 60.0, 5_000.0) };
        expect(&format!("a trailing reset and two callers, {tells:?}"), 0.5, 1.1, spread(Kind::Trailing));
        expect(&format!("a trailing reset, {tells:?}"), 0.5, 1.05, sized(Kind::Trailing, tells, 40.0, 4_000.0));
        expect(&format!("a timer that each call restarts, {tells:?}"), 2.0, 1.25, spread(Kind::Restarted));
    }
}

#[test]
fn a_slow_bucket_whose_reset_is_its_next_token_is_not_taken_for_a_crowded_window() {
    for tells in STATED {
        for (size, callers) in [(10.0, 32), (60.0, 1), (90.0, 4)] {
            let job = Job { callers, ..sized(Kind::Drip, tells, size, 60_000.0) };
            expect(&format!("{size} tokens a minute, {callers} at a time, {tells:?}"), 1.0, 1.02, job);
        }
    }
}

#[test]
fn an_answer_that_overtakes_its_burst_makes_no_room_in_a_window_that_is_only_a_guess() {
    for seed in [0, 8, 65, 68] {
        assert_eq!(Job { seed, ..under(Kind::Bucket, Tells::Epoch) }.run().refused, 0, "seed {seed}");
    }
}

#[test]
fn a_near_server_gets_few_calls_at_once_until_its_limit_shows() {
    for tells in UNSTATED {
        let job = Job { one_way_ms: 2.0, ..sized(Kind::Bucket, tells, 50.0, 5_000.0) };
        expect(&format!("a near bucket of 50, {tells:?}"), 4.0, 1.05, job);
    }
}

#[test]
fn a_wrong_clock_does_no_harm() {
    for skew_ms in [-300_000.0, -400.0, 400.0, 300_000.0] {
        expect(&format!("a clock {skew_ms} ms ahead"), 2.0, 1.05, Job { skew_ms, ..Job::default() });
    }
}

#[test]
fn a_guess_that_was_refused_at_its_edge_is_not_tried_there_in_every_window() {
    let jobs = [101, 106, 110, 113, 115, 123].map(|seed| Job { seed, ..under(Kind::Fixed, Tells::Wait) });
    let (refused, _) = means("a window of 2 s that looks like one of 1 s", &jobs, Client::Holdoff);
    assert!(refused < 4.7, "{refused}% refused");
}
