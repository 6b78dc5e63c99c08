//! Random jobs over the whole range of limits, windows, latencies and callers, each beside a plain retry loop.

use std::ops::Range;

use fastrand::Rng;
use serde_json::json;

use crate::world::{Client, Job, KINDS, Kind, Limiter, RARE_KINDS, TELLS, Tells};

const WINDOWS_S: [f64; 8] = [1.0, 1.0, 2.0, 5.0, 10.0, 60.0, 300.0, 900.0];
/// Larger jobs take too long to simulate by the hundred.
const MOST_CALLS: f64 = 6_000.0;
/// The careful start may cost this much.
const START_MS: f64 = 500.0;
/// No rule was fitted to these seeds.
const UNTUNED: Range<u64> = 600_000..605_000;
const RERUNS: u64 = 32;

type Twist = (&'static str, fn(&mut Job));

const TWISTS: [Twist; 3] = [
    ("A weighted window, or a reset that marks the next token or the last slot", |job| {
        job.limits[0].kind = RARE_KINDS[job.seed as usize % RARE_KINDS.len()]
    }),
    ("A neighbour takes a varying third of each fixed window", |job| {
        (job.limits[0].kind, job.limits[0].neighbour) = (Kind::Fixed, 0.33)
    }),
    ("The limit is halved or doubled in the fourth window", |job| {
        let Limiter { size, window_ms, .. } = job.limits[0];
        job.change = Some((3.3 * window_ms, (size * [0.5, 2.0][job.seed as usize % 2]).ceil()))
    }),
];

fn between(rng: &mut Rng, least: f64, most: f64) -> f64 {
    least * (most / least).powf(rng.f64())
}

fn job(seed: u64) -> Job {
    let mut rng = Rng::with_seed(seed);
    let window_s = WINDOWS_S[rng.usize(..WINDOWS_S.len())];
    let size = (between(&mut rng, 1.0, (MOST_CALLS / 3.0 / window_s).min(1_000.0)) * window_s).round();
    let latency_ms = between(&mut rng, 1.0, 30_000.0);
    let one_way_ms = (latency_ms / 2.0).min(between(&mut rng, 5.0, 150.0));
    let work_ms = latency_ms - 2.0 * one_way_ms;
    Job {
        seed,
        limits: vec![Limiter::new(KINDS[rng.usize(..KINDS.len())], size, 1_000.0 * window_s)],
        tells: TELLS[rng.usize(..TELLS.len())],
        one_way_ms,
        work: (0.5 * work_ms, 1.5 * work_ms),
        calls: (9.7 * size).clamp(100.0, MOST_CALLS) as usize,
        callers: between(&mut rng, 1.0, 1_000.0).round() as usize,
        options: if window_s > 60.0 { json!({ "maxWaitMs": "Infinity" }) } else { json!({}) },
        ..Job::default()
    }
}

/// Refusals in a hundred calls, and the time.
fn figures(job: &Job, client: Client) -> [f64; 2] {
    let figures = job.run_with(client);
    assert_eq!((figures.lost, figures.early), (0, 0), "job {}: lost and early calls", job.seed);
    [100.0 * figures.refused as f64 / job.calls as f64, figures.ms]
}

fn is_worse(ours: [f64; 2], plain: [f64; 2]) -> bool {
    ours[0] > plain[0] && ours[1] > plain[1] + START_MS
}

/// The mean figures of a job with other start times and latencies, which shows whether one run was chance.
fn mean_figures(job: &Job, client: Client) -> [f64; 2] {
    let runs = (1..=RERUNS).map(|run| figures(&Job { seed: job.seed + (run << 32), ..job.clone() }, client));
    runs.fold([0.0; 2], |means, run| [0, 1].map(|place| means[place] + run[place] / RERUNS as f64))
}

/// The smaller of the jobs, each with a twist.
fn twisted(seeds: Range<u64>, twist: fn(&mut Job)) -> Vec<Job> {
    let mut jobs: Vec<Job> = seeds.map(job).filter(|job| job.limits[0].size <= 200.0 && job.callers <= 200).collect();
    jobs.iter_mut().for_each(twist);
    jobs
}

fn is_worse_in_the_mean(job: &Job) -> bool {
    is_worse(mean_figures(job, Client::Holdoff), mean_figures(job, Client::Plain))
}

#[test]
fn no_job_loses_a_call_or_is_worse_than_a_plain_loop_on_both_counts() {
    for job in (0..300).map(job) {
        let ours = figures(&job, Client::Holdoff);
        // The plain loop's collisions take long to simulate.
        let could_be_worse = is_worse(ours, [0.0, job.least_ms()]);
        assert!(!(could_be_worse && is_worse(ours, figures(&job, Client::Plain))), "job {}: {ours:?}", job.seed);
    }
}

#[test]
fn slow_callers_that_only_just_pass_a_bare_limit_do_no_worse_than_a_plain_loop() {
    let corners = [
        (Limiter::new(Kind::FirstRequest, 44.0, 1_000.0), 88, 50.0, 6_700.0),
        (Limiter::new(Kind::FirstRequest, 70.0, 1_000.0), 72, 80.0, 11_000.0),
        (Limiter::new(Kind::Sliding, 34.0, 1_000.0), 36, 135.0, 7_000.0),
        (Limiter::new(Kind::Sliding, 32.0, 1_000.0), 60, 75.0, 5_700.0),
        (Limiter::new(Kind::Fixed, 697.0, 60_000.0), 6, 98.5, 311.0),
    ];
    for (limit, callers, one_way_ms, work_ms) in corners {
        let (calls, work) = (4 * limit.size as usize, (0.5 * work_ms, 1.5 * work_ms));
        let job =
            Job { limits: vec![limit], tells: Tells::Nothing, calls, callers, one_way_ms, work, ..Job::default() };
        assert!(!is_worse_in_the_mean(&job), "{callers} callers");
    }
}

#[test]
#[ignore = "takes minutes, and prints the figures in docs/pacing.md"]
fn thousands_of_jobs() {
    let (mut sums, mut worse) = ([0.0; 4], Vec::new());
    for job in UNTUNED.map(job) {
        let [ours, plain] = [Client::Holdoff, Client::Plain].map(|client| figures(&job, client));
        let least_ms = job.least_ms();
        let figures = [ours[0], ours[1] / least_ms, plain[0], plain[1] / least_ms];
        sums.iter_mut().zip(figures).for_each(|(sum, figure)| *sum += figure);
        if is_worse(ours, plain) {
            let [ours, plain] = [Client::Holdoff, Client::Plain].map(|client| mean_figures(&job, client));
            println!("Job {} is worse on both counts: {figures:.3?}. Its means: {ours:.2?}, {plain:.2?}", job.seed);
            worse.extend(is_worse(ours, plain).then_some(job.seed));
        }
    }
    let means = sums.map(|sum| sum / UNTUNED.count() as f64);
    println!("Means of refusals in 100 calls and of time over the least, for holdoff and the loop: {means:.2?}");
    assert!(worse.is_empty(), "worse in the mean too: {worse:?}");
}

#[test]
#[ignore = "takes minutes"]
fn thousands_of_jobs_with_a_twist() {
    let mut worse = Vec::new();
    for (name, twist) in TWISTS {
        let jobs = twisted(UNTUNED, twist);
        let was_worse = |job: &&Job| is_worse(figures(job, Client::Holdoff), figures(job, Client::Plain));
        worse.extend(jobs.iter().filter(was_worse).filter(|job| is_worse_in_the_mean(job)).map(|job| (name, job.seed)));
        println!("{name}: {} jobs", jobs.len());
    }
    assert!(worse.is_empty(), "worse in the mean: {worse:?}");
}
