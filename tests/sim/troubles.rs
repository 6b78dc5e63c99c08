//! Outages, faults, spent quotas, and healthy calls beside them.

use fastrand::Rng;
use holdoff::reason::Reason;
use serde_json::json;

use crate::world::{Client, Figures, Job, Kind, Limiter, Request, Tells, Trouble};

const HOUR_MS: f64 = 3_600_000.0;

fn unlimited() -> Job {
    Job { limits: Vec::new(), ..Job::default() }
}

fn over_seeds(job: Job) -> impl Iterator<Item = Figures> {
    (1..=16).map(move |seed| Job { seed, ..job.clone() }.run())
}

#[test]
fn an_outage_costs_a_few_probes_and_no_call() {
    let in_five_seconds: [Trouble; 2] = [
        |_, at, _| (2_000.0..7_000.0).contains(&at).then_some(503),
        |_, at, _| (2_000.0..7_000.0).contains(&at).then_some(0),
    ];
    for trouble in in_five_seconds {
        for figures in over_seeds(Job { trouble, per_second: Some(30.0), ..unlimited() }) {
            assert_eq!(figures.lost, 0);
            assert!(figures.faults <= 15, "{} requests in the outage", figures.faults);
            assert!(figures.held_ms < 6_500, "held {} ms", figures.held_ms);
        }
    }
}

/// The mean time that a job's calls wait in all. The jobs that fail with 502 are what those with 503 are held to.
fn waited_ms(job: Job) -> f64 {
    over_seeds(job).flat_map(|figures| figures.outcomes).map(|outcome| outcome.waited_ms as f64 / 16.0).sum()
}

#[test]
fn a_second_outage_is_not_taken_for_a_limit() {
    fn is_down(at: f64) -> bool {
        (2_000.0..4_000.0).contains(&at) || (8_000.0..16_000.0).contains(&at)
    }
    let troubles: [Trouble; 2] = [|_, at, _| is_down(at).then_some(503), |_, at, _| is_down(at).then_some(502)];
    let waits = troubles.map(|trouble| waited_ms(Job { trouble, per_second: Some(30.0), calls: 900, ..unlimited() }));
    assert_eq!(waits[0], waits[1]);
}

#[test]
fn random_503s_are_soon_found_not_to_be_a_limit() {
    let troubles: [Trouble; 2] =
        [|_, _, rng| (rng.f64() < 0.3).then_some(503), |_, _, rng| (rng.f64() < 0.3).then_some(502)];
    let waits = troubles.map(|trouble| waited_ms(Job { trouble, calls: 1_000, ..unlimited() }));
    assert!(waits[0] < 1.2 * waits[1], "{waits:?}");
}

#[test]
fn a_server_that_fails_the_first_attempts_of_every_call_is_not_down() {
    let firsts: [(Trouble, u64); 2] = [
        (|request, _, _| (request.earlier < 1).then_some(503), 2_000),
        (|request, _, _| (request.earlier < 2).then_some(503), 5_000),
    ];
    for ((trouble, most_ms), callers) in firsts.into_iter().flat_map(|first| [(first, 8), (first, 32), (first, 290)]) {
        for figures in over_seeds(Job { trouble, callers, ..unlimited() }) {
            assert!(
                figures.lost == 0 && figures.held_ms < most_ms,
                "{} lost, held {} ms, {callers} callers",
                figures.lost,
                figures.held_ms
            );
        }
    }
}

#[test]
fn a_server_that_refuses_the_first_attempt_of_every_call_teaches_no_limit() {
    for (tells, most_times) in [(Tells::Nothing, 1.0), (Tells::Wait, 2.5)] {
        let job = Job { trouble: |request, _, _| (request.earlier == 0).then_some(429), tells, ..unlimited() };
        let most_ms = most_times * job.run_with(Client::Plain).ms;
        for figures in over_seeds(job) {
            assert!(figures.lost == 0 && figures.ms < most_ms, "{tells:?}: {} ms", figures.ms);
        }
    }
}

#[test]
fn a_server_that_refuses_two_attempts_of_every_call_teaches_no_limit_either() {
    let job = Job { trouble: |request, _, _| (request.earlier < 2).then_some(429), ..unlimited() };
    let job = Job { tells: Tells::Nothing, calls: 100, callers: 4, ..job };
    let most_ms = job.run_with(Client::Plain).ms;
    assert!(over_seeds(job).all(|figures| figures.lost == 0 && figures.ms < most_ms));
}

#[test]
fn posts_wait_out_an_outage_unsent() {
    let shape = |request: &mut Request, _: &mut Rng| request.method = "POST";
    let trouble = |_: &Request, at: f64, _: &mut Rng| (2_000.0..7_000.0).contains(&at).then_some(503);
    for figures in over_seeds(Job { shape, trouble, per_second: Some(30.0), ..unlimited() }) {
        assert!(figures.lost == figures.faults && figures.lost <= 15, "{} lost", figures.lost);
        assert!(figures.outcomes.iter().all(|outcome| outcome.attempts == 1));
    }
}

#[test]
fn calls_park_no_longer_than_their_own_retries_would_last() {
    for figures in over_seeds(Job { trouble: |_, _, _| Some(503), per_second: Some(30.0), ..unlimited() }) {
        assert!(figures.outcomes.iter().all(|outcome| outcome.attempts >= 1 && outcome.waited_ms <= 10_500));
        assert!(figures.faults <= 290 + 30, "{} requests", figures.faults);
    }
}

#[test]
fn random_faults_and_stray_refusals_lose_nothing_and_teach_no_limit() {
    let faults = Job { trouble: |_, _, rng| (rng.f64() < 0.1).then_some(503), ..unlimited() };
    assert!(over_seeds(faults).all(|figures| figures.lost == 0));
    let strays = Job { trouble: |_, _, rng| (rng.f64() < 0.02).then_some(429), calls: 600, ..unlimited() };
    let times: Vec<f64> =
        over_seeds(strays).inspect(|figures| assert_eq!(figures.lost, 0)).map(|figures| figures.ms).collect();
    assert!(times.iter().all(|&ms| ms < 1_400.0), "{times:?}");
}

#[test]
fn frequent_random_refusals_cost_no_more_than_in_a_plain_loop() {
    let noises: [Trouble; 2] =
        [|_, _, rng| (rng.f64() < 0.1).then_some(429), |_, _, rng| (rng.f64() < 0.3).then_some(429)];
    for (trouble, callers) in noises.into_iter().flat_map(|noise| [(noise, 1), (noise, 32)]) {
        let jobs = || (1..=16).map(|seed| Job { seed, trouble, callers, ..unlimited() });
        let ours: f64 =
            jobs().map(|job| job.run()).inspect(|figures| assert_eq!(figures.lost, 0)).map(|figures| figures.ms).sum();
        let plain: f64 = jobs().map(|job| job.run_with(Client::Plain).ms).sum();
        assert!(ours < plain, "{ours} ms against {plain} with {callers} callers");
    }
}

#[test]
fn refusals_that_slowing_does_not_cure_do_not_slow_a_job_without_end() {
    let some: Trouble = |_, _, rng| (rng.f64() < 0.1).then_some(429);
    let many: Trouble = |_, _, rng| (rng.f64() < 0.3).then_some(429);
    // Each of these runs first takes its refusals for a limit.
    let runs = [(some, 325, 10_000.0), (some, 338, 10_000.0), (many, 186, 100_000.0), (many, 173, 300_000.0)];
    for (trouble, seed, most_ms) in runs {
        let ms = Job { seed, trouble, calls: 600, ..unlimited() }.run().ms;
        assert!(ms < most_ms, "seed {seed}: {ms} ms");
    }
}

#[test]
fn the_budget_keeps_retries_that_do_not_help_a_small_share() {
    let trouble = |request: &Request, _: f64, _: &mut Rng| request.id.is_multiple_of(3).then_some(500);
    let figures = Job { trouble, calls: 6_000, per_second: Some(300.0), ..unlimited() }.run();
    let retries = figures.faults - 2_000;
    assert!(retries < 6_000 / 5, "{retries} retries");
    assert!(figures.outcomes.iter().any(|outcome| outcome.reason == Reason::RetryBudget));
}

#[test]
fn the_start_holds_a_hundred_calls_for_less_than_half_a_second() {
    for one_way_ms in [0.5, 20.0, 50.0, 150.0, 1_000.0] {
        let figures = Job { one_way_ms, calls: 100, callers: 100, ..unlimited() }.run();
        assert!(figures.held_ms <= 450, "held {} ms at {one_way_ms} ms each way", figures.held_ms);
    }
}

#[test]
fn fewer_calls_to_a_slow_server_are_held_for_less_than_half_a_second_too() {
    for calls in 1..100 {
        let figures = Job { work: (1_000.0, 5_000.0), calls, callers: calls, ..unlimited() }.run();
        assert!(figures.held_ms <= 480, "{calls} calls were held {} ms", figures.held_ms);
    }
}

#[test]
fn with_no_limit_nothing_is_held_after_the_start() {
    let figures = Job { calls: 1_600, ..unlimited() }.run();
    assert!(figures.outcomes[132..].iter().all(|outcome| outcome.waited_ms == 0));
}

#[test]
fn a_spent_quota_fails_the_rest_at_once_with_the_time_to_come_back() {
    for tells in [Tells::Wait, Tells::Epoch] {
        let limits = vec![Limiter::new(Kind::FirstRequest, 100.0, 12.0 * HOUR_MS)];
        let job = Job { limits, tells, ..Job::default() };
        let figures = job.run();
        assert!(figures.refused <= 32 && figures.ms < 1_000.0);
        assert_eq!(figures.lost, 190);
        let back = (job.start() + 12.0 * HOUR_MS) as u64;
        assert!(
            figures
                .outcomes
                .iter()
                .all(|outcome| outcome.ok || outcome.retry_at.is_some_and(|at| at.abs_diff(back) < 2_000))
        );
    }
}

#[test]
fn healthy_calls_are_not_held_by_a_spent_or_failing_neighbour() {
    let other_key = |request: &mut Request, _: &mut Rng| {
        (request.counter, request.key) = [(0, "one"), (1, "spent")][request.id % 2];
    };
    let other_route = |request: &mut Request, _: &mut Rng| {
        (request.counter, request.path) = (request.id % 2, ["/items", "/search"][request.id % 2].to_owned());
    };
    let minute = |size| vec![Limiter::new(Kind::FirstRequest, size, 60_000.0)];
    let beside =
        Job { limits: minute(1_000.0), other_limits: Some(minute(10.0)), per_second: Some(30.0), ..Job::default() };
    let mut jobs = vec![Job {
        shape: other_route,
        trouble: |request, _, _| (request.counter == 1).then_some(503),
        ..beside.clone()
    }];
    for tells in [Tells::Epoch, Tells::Wait, Tells::Nothing] {
        jobs.extend([other_key, other_route].map(|shape| Job { shape, tells, ..beside.clone() }));
    }
    for figures in jobs.into_iter().flat_map(over_seeds) {
        assert_eq!(figures.lost, 0);
        assert!(figures.held_ms <= 250, "held {} ms", figures.held_ms);
    }
}

#[test]
fn a_server_above_its_limit_sheds_calls_on_arrival() {
    let job = Job { per_second: Some(60.0), calls: 1_800, options: json!({ "maxWaitMs": 3_000 }), ..Job::default() };
    for figures in over_seeds(job) {
        let shed: Vec<_> = figures.outcomes.iter().filter(|outcome| !outcome.ok).collect();
        assert!(1_800 - shed.len() >= 450 && figures.refused <= 5, "{} shed, {} refused", shed.len(), figures.refused);
        assert!(shed.iter().all(|outcome| outcome.retry_at.is_some()));
        assert!(shed.iter().filter(|outcome| outcome.waited_ms > 0).count() < shed.len() / 10);
        assert!(figures.held_ms <= 3_000);
    }
}

#[test]
fn a_limit_that_has_lately_reopened_is_waited_for_through_five_minutes() {
    let trouble: Trouble =
        |_, at, _| ((200.0..5_000.0).contains(&at) || (20_000.0..320_000.0).contains(&at)).then_some(429);
    let job = Job { trouble, tells: Tells::Nothing, calls: 600, ..Job::default() };
    assert!(over_seeds(job).all(|figures| figures.lost == 0 && figures.ms > 320_000.0));
}

#[test]
fn a_limit_that_refuses_everything_ends_its_queue() {
    for tells in [Tells::Wait, Tells::Nothing] {
        let job = Job { limits: Vec::new(), most_at_once: Some(0), tells, callers: 290, ..Job::default() };
        let figures = job.run();
        assert_eq!(figures.outcomes.len(), 290);
        assert!(
            (120_000.0..300_000.0).contains(&figures.ms) && figures.refused < 500,
            "{} in {} ms",
            figures.refused,
            figures.ms
        );
    }
}
