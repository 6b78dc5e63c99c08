//! The cases in which holdoff does least well, each beside a plain retry loop.

use fastrand::Rng;

use crate::limits::{means, sized, under};
use crate::routes::over_two_counters;
use crate::world::{Client, Job, KINDS, Kind, Limiter, Quirk, Tells};

const RUNS: u64 = 200;

/// A row's name, and its job for a run. The random numbers are seeded with the run's number.
type Case = (&'static str, fn(&mut Rng) -> Job);

const SLOW_OR_REFUSED: [Case; 10] = [
    ("Four processes that share no store, under an unstated window", |rng| {
        apart(4, under(pick(rng, &KINDS[..3]), pick(rng, &[Tells::Wait, Tells::Nothing])))
    }),
    ("The same under a bucket or a weighted window, with `Retry-After`", |rng| {
        apart(4, under(pick(rng, &[Kind::Bucket, Kind::Weighted]), Tells::Wait))
    }),
    ("The same with bare 429s", |rng| apart(4, under(pick(rng, &[Kind::Bucket, Kind::Weighted]), Tells::Nothing))),
    ("Eight such processes and 3,000 calls, under a bare bucket of 50 a second", |_| Job {
        calls: 3_000,
        ..apart(8, sized(Kind::Bucket, Tells::Nothing, 50.0, 1_000.0))
    }),
    ("Two unstated windows at once, with bare 429s", |_| Job {
        limits: vec![Limiter::new(Kind::Sliding, 10.0, 1_000.0), Limiter::new(Kind::Sliding, 100.0, 60_000.0)],
        tells: Tells::Nothing,
        ..Job::default()
    }),
    ("Two routes, each under an unstated window of its own (refusals of one)", |rng| Job {
        shape: over_two_counters,
        calls: 580,
        ..under(pick(rng, &KINDS[..3]), pick(rng, &[Tells::Wait, Tells::Nothing]))
    }),
    ("64 callers and answers in 1 to 5 s, under a stated window that slides or opens at its first call", |rng| Job {
        callers: 64,
        work: (1_000.0, 5_000.0),
        ..under(pick(rng, &[Kind::FirstRequest, Kind::Sliding]), Tells::Epoch)
    }),
    ("An unstated limit, and 2% stray 429s that state a wait of 1 s", |rng| {
        strays(under(pick(rng, &KINDS), Tells::Wait))
    }),
    ("Such strays and no limit", |_| strays(Job { limits: Vec::new(), tells: Tells::Wait, ..Job::default() })),
    ("No limit, and a bare 429 for 30% of requests", |_| Job {
        limits: Vec::new(),
        trouble: |_, _, rng| (rng.f64() < 0.3).then_some(429),
        ..Job::default()
    }),
];

const LOSING: [Case; 4] = [
    ("Two to eight processes under a bare limit of a minute", |rng| {
        apart(rng.usize(2..9), sized(pick(rng, &KINDS), Tells::Nothing, pick(rng, &[20.0, 60.0]), 60_000.0))
    }),
    ("Four to eight with one caller each, and a neighbour, on 5 or 10 slots with waits in whole seconds", |rng| {
        let limit = Limiter::new(Kind::Fixed, pick(rng, &[5.0, 10.0]), pick(rng, &[1_000.0, 2_000.0])).beside(0.33);
        let (callers, one_way_ms) = (rng.usize(4..9), pick(rng, &[0.5, 5.0, 10.0, 20.0]));
        let tells = pick(rng, &[Tells::Delay, Tells::Wait]);
        Job { limits: vec![limit], tells, callers, processes: callers, one_way_ms, ..Job::default() }
    }),
    ("One process of 2 to 290 callers, under a limit of 1 to 10 s that refuses with a bare 503", |rng| {
        let window_ms = pick(rng, &[1_000.0, 2_000.0, 5_000.0, 10_000.0]);
        shedding(rng, window_ms)
    }),
    ("The same with a limit of a minute", |rng| shedding(rng, 60_000.0)),
];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn apart(processes: usize, job: Job) -> Job {
    Job { processes, ..job }
}

fn shedding(rng: &mut Rng, window_ms: f64) -> Job {
    let job = sized(pick(rng, &KINDS), Tells::Nothing, pick(rng, &[15.0, 30.0, 60.0]), window_ms);
    Job { quirk: Quirk::RefusesWith503, callers: pick(rng, &[2, 8, 32, 290]), ..job }
}

fn strays(job: Job) -> Job {
    Job { trouble: |_, _, rng| (rng.f64() < 0.02).then_some(429), ..job }
}

fn jobs(draw: fn(&mut Rng) -> Job) -> impl Iterator<Item = Job> {
    (1..=RUNS).map(move |seed| Job { seed, ..draw(&mut Rng::with_seed(seed)) })
}

#[test]
#[ignore = "takes minutes, and prints a table in docs/pacing.md"]
fn cases_that_are_slow_or_refused() {
    for (name, draw) in SLOW_OR_REFUSED {
        let [ours, plain] = [Client::Holdoff, Client::Plain].map(|client| {
            let (refused, time) = means(name, &jobs(draw).collect::<Vec<_>>(), client);
            format!("{refused:.1}, {time:.2}×")
        });
        println!("| {name} | {ours} | {plain} |");
    }
}

#[test]
#[ignore = "takes minutes, and prints a table in docs/pacing.md"]
fn cases_that_lose_calls() {
    for (name, draw) in LOSING {
        let runs = jobs(draw).map(|job| job.run()).inspect(|figures| assert_eq!(figures.early, 0, "{name}"));
        println!("| {name} | {} of {RUNS} |", runs.filter(|figures| figures.lost > 0).count());
    }
}
