//! Random jobs over the whole range of limits, windows, latencies and callers, each beside a plain retry loop.

use std::ops::Range;

use fastrand::Rng;
use serde_json::json;

use crate::world::{Client, Job, KINDS, Limiter, TELLS};

const WINDOWS_S: [f64; 8] = [1.0, 1.0, 2.0, 5.0, 10.0, 60.0, 300.0, 900.0];
/// Larger jobs take too long to simulate by the hundred.
const MOST_CALLS: f64 = 6_000.0;
/// The careful start may cost this much.
const START_MS: f64 = 500.0;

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

/// Runs the jobs, and returns those that were worse than the plain loop on both refusals and time.
fn sweep(seeds: Range<u64>, is_report: bool) -> Vec<String> {
    let mut worse = Vec::new();
    let mut sums = [0.0; 4];
    let jobs = seeds.end - seeds.start;
    for job in seeds.map(job) {
        let (ours, least_ms) = (job.run(), job.least_ms());
        assert_eq!((ours.lost, ours.early), (0, 0), "job {}: lost and early calls", job.seed);
        // The plain loop's collisions take long to simulate.
        if !is_report && (ours.refused == 0 || ours.ms <= least_ms + START_MS) {
            continue;
        }
        let plain = job.run_with(Client::Plain);
        let share = |refused: usize| 100.0 * refused as f64 / job.calls as f64;
        let figures = [share(ours.refused), ours.ms / least_ms, share(plain.refused), plain.ms / least_ms];
        sums.iter_mut().zip(figures).for_each(|(sum, figure)| *sum += figure / jobs as f64);
        if ours.refused > plain.refused && ours.ms > plain.ms + START_MS {
            let Limiter { kind, size, window_ms, .. } = job.limits[0];
            worse.push(format!("job {}, {kind:?}, {:?}, {size} in {window_ms} ms: {figures:.2?}", job.seed, job.tells));
        }
    }
    if is_report {
        println!("Means of refusals in 100 calls and of time over the least, for holdoff and the loop: {sums:.2?}");
    }
    worse
}

#[test]
fn no_job_loses_a_call_or_is_worse_than_a_plain_loop_on_both_counts() {
    assert_eq!(sweep(0..300, false), Vec::<String>::new());
}

#[test]
#[ignore = "takes minutes, and prints the figures in docs/pacing.md"]
fn two_thousand_jobs() {
    println!("Worse on both counts: {:#?}", sweep(200_000..202_000, true));
}
