//! The search for the shapes that best explain a history.

use libm::{exp, log};

use super::guess::Guess;
use super::replay::replay;
use super::shape::Shape;
use super::timeline::Timeline;
use crate::pace::NEVER;

/// The lengths that people choose for windows, in seconds, each with its share of all windows.
const PERIODS: [(f32, f32); 16] = [
    (1.0, 0.24),
    (2.0, 0.12),
    (3.0, 0.05),
    (4.0, 0.02),
    (5.0, 0.06),
    (6.0, 0.01),
    (10.0, 0.1),
    (15.0, 0.02),
    (20.0, 0.02),
    (30.0, 0.03),
    (60.0, 0.2),
    (120.0, 0.01),
    (300.0, 0.03),
    (600.0, 0.02),
    (900.0, 0.03),
    (3_600.0, 0.04),
];
/// The least and the most, in milliseconds, of any other length, and of a bucket's time for one call.
const ODD_PERIODS: (f64, f64) = (200.0, 1_000_000.0);
const SPACINGS: (f64, f64) = (0.2, 60_000.0);
/// How many samples are added between the first ones.
const REFINEMENTS: u32 = 50;
/// About so many guesses are kept.
const GUESSES: f64 = 48.0;

/// Shapes that differ in one figure.
#[derive(Clone, Copy)]
enum Family {
    One(Shape),
    /// It has an edge between two times.
    Fixed {
        period: f64,
        from: f64,
        to: f64,
    },
    Sliding,
    Opened,
    Bucket,
}

impl Family {
    /// Its member at `part`, from 0 to 1.
    fn at(self, part: f64) -> Shape {
        let within = |(least, most): (f64, f64)| least * exp(part * log(most / least));
        match self {
            Self::One(shape) => shape,
            Self::Fixed { period, from, to } => Shape::Fixed { period, phase: from + part * (to - from) },
            Self::Sliding => Shape::Sliding { period: within(ODD_PERIODS), delayed: false },
            Self::Opened => Shape::Opened { period: within(ODD_PERIODS), delayed: false },
            Self::Bucket => Shape::Bucket { spacing: within(SPACINGS) },
        }
    }
}

/// One member of a family. Those of a family lie side by side in the search, in order.
#[derive(Clone, Copy)]
struct Sample {
    family: Family,
    part: f64,
    /// How far it is to the next of its family, or 0.
    gap: f64,
    /// The cost of its family, before any answer.
    prior: f64,
    guess: Option<Guess>,
}

impl Sample {
    fn cost(&self) -> f64 {
        self.guess.map_or(NEVER, |guess| self.prior + guess.cost)
    }
}

pub struct Search<'a> {
    timeline: &'a Timeline,
    samples: Vec<Sample>,
    /// The least cost so far, by which hopeless samples are given up early.
    best: f64,
}

impl<'a> Search<'a> {
    /// For a server that has named a bound on calls in flight.
    pub fn of_crowd(timeline: &'a Timeline) -> Self {
        let mut search = Self { timeline, samples: Vec::new(), best: NEVER };
        search.add(Family::One(Shape::Crowd), 1.0, 1);
        search
    }

    /// The server's clock is `lead_ms` ahead. `known` was the likeliest shape before.
    pub fn of_all(timeline: &'a Timeline, lead_ms: f64, known: Option<Shape>) -> Self {
        let mut search = Self { timeline, samples: Vec::new(), best: NEVER };
        known.into_iter().for_each(|shape| search.add(Family::One(shape), 1e-5, 1));
        // A server that answers at once has no calls in flight to bound.
        let slowest_ms = timeline.history.runs.iter().map(|run| run.trip_ms).max().unwrap_or(0);
        if slowest_ms == 0 || f64::from(slowest_ms) > 1.5 * timeline.echo_ms + 1.0 {
            search.add(Family::One(Shape::Crowd), 0.05, 1);
        }
        for (seconds, share) in PERIODS {
            search.add_windows(1_000.0 * f64::from(seconds), share.into(), timeline.grid(lead_ms));
        }
        search.add(Family::Bucket, 0.35, 24);
        search.add_likely_buckets(known);
        search.add(Family::Sliding, 0.04, 20);
        search.add(Family::Opened, 0.04, 20);
        (0..REFINEMENTS).for_each(|turn| search.refine(turn % 2 == 0));
        search
    }

    /// Guesses whose weights add up to 1, and the cost of them all. One stands for each stretch of unlikely ones.
    pub fn guesses(self) -> (Vec<Guess>, f64) {
        let best = self.samples.iter().map(Sample::cost).fold(NEVER, f64::min);
        let mut before = 0.0;
        let weigh = |sample: &Sample| {
            let gaps = std::mem::replace(&mut before, sample.gap) + sample.gap;
            Some(Guess {
                weight: exp(best - sample.cost()) * if gaps > 0.0 { gaps / 2.0 } else { 1.0 },
                ..sample.guess?
            })
        };
        let mut guesses: Vec<Guess> = self.samples.iter().filter_map(weigh).collect();
        let cost = best - log(normalise(&mut guesses));
        let mut carried = 0.5;
        guesses.retain_mut(|guess| {
            carried += if guess.weight * GUESSES < 1.0 { guess.weight * GUESSES } else { 1.0 };
            guess.weight = guess.weight.max(1.0 / GUESSES);
            let is_kept = carried >= 1.0;
            carried -= f64::from(is_kept);
            is_kept
        });
        normalise(&mut guesses);
        (guesses, cost)
    }

    fn add_windows(&mut self, period: f64, share: f64, grid: f64) {
        let Timeline { history, sent, has_lag, echo_ms, jitter_ms, .. } = self.timeline;
        for delayed in [false, true].into_iter().take(1 + usize::from(*has_lag)) {
            let chance = share * if *has_lag { 0.075 } else { 0.15 };
            self.add(Family::One(Shape::Sliding { period, delayed }), chance, 1);
            self.add(Family::One(Shape::Opened { period, delayed }), chance, 1);
        }
        let leeway = 10.0 + echo_ms / 2.0;
        self.add(Family::Fixed { period, from: grid - leeway, to: grid + leeway }, 0.25 * share, 3);
        self.add(Family::One(Shape::Weighted { period, phase: grid, counts_refusals: false }), 0.06 * share, 1);
        // HAProxy's windows follow on from the first call, and it states no wait.
        if history.is_bare() {
            let haproxy = Shape::Weighted { period, phase: sent.time(1.0), counts_refusals: true };
            self.add(Family::One(haproxy), 0.15 * share, 1);
        }

        // Off the clock's grid, an edge lies between the last closure's end and the call that got through.
        let leeway = leeway + jitter_ms + 10.0;
        let reopening = history.refusals.iter().rev().find_map(|refusal| {
            let served = history.runs.iter().find(|run| run.from > refusal.sent + leeway)?;
            Some((refusal.sent - leeway, served.from + leeway))
        });
        let (from, to) = reopening.filter(|(from, to)| to - from < period).unwrap_or((0.0, period));
        self.add(Family::Fixed { period, from, to }, 0.04 * share * (to - from) / period, 3);
    }

    /// A bucket is empty at each refusal, so the calls between two of them give its rate.
    fn add_likely_buckets(&mut self, known: Option<Shape>) {
        let Timeline { history, sent, .. } = self.timeline;
        let count = history.refusals.len();
        let sent_at = |place: usize| history.refusals.get(place).map_or(0.0, |refusal| refusal.sent);
        let last = sent_at(count.saturating_sub(1));
        let since = |place: usize| (last - sent_at(place)) / (sent.count(last) - sent.count(sent_at(place)));
        let known = if let Some(Shape::Bucket { spacing }) = known { spacing } else { NEVER };
        for spacing in [known, since(0), since(count / 2), since(count.saturating_sub(3))] {
            let part = log(spacing / SPACINGS.0) / log(SPACINGS.1 / SPACINGS.0);
            let is_around = |sample: &Sample| {
                matches!(sample.family, Family::Bucket) && sample.part < part && part < sample.part + sample.gap
            };
            if let Some(place) = self.samples.iter().position(is_around) {
                self.split(place, part - self.samples[place].part);
            }
        }
    }

    /// Halves the gap that is widest for how likely its ends are. Few rates fit, so buckets get turns of their own.
    fn refine(&mut self, only_buckets: bool) {
        let urge = |[sample, next]: &[Sample; 2]| {
            let Sample { family, gap, .. } = *sample;
            let is_wide = match family {
                Family::Bucket => gap > 5e-5,
                Family::Sliding | Family::Opened => !only_buckets && gap > 5e-4,
                Family::Fixed { from, to, .. } => !only_buckets && gap * (to - from) > 8.0,
                Family::One(_) => false,
            };
            let cost = sample.cost().min(next.cost());
            if is_wide && cost < NEVER { cost - 2.5 * log(gap) } else { NEVER }
        };
        let urges = self.samples.array_windows().map(urge).enumerate().filter(|urge| urge.1 < NEVER);
        if let Some((place, _)) = urges.min_by(|one, other| one.1.total_cmp(&other.1)) {
            self.split(place, self.samples[place].gap / 2.0);
        }
    }

    fn add(&mut self, family: Family, chance: f64, count: u32) {
        let step = 1.0 / f64::from(count.max(2) - 1);
        for nth in 0..count {
            let gap = if nth + 1 < count { step } else { 0.0 };
            self.insert(
                self.samples.len(),
                Sample { family, part: f64::from(nth) * step, gap, prior: -log(chance), guess: None },
            );
        }
    }

    /// Adds a sample so far after the one at `place`.
    fn split(&mut self, place: usize, offset: f64) {
        let before = self.samples[place];
        self.samples[place].gap = offset;
        self.insert(place + 1, Sample { part: before.part + offset, gap: before.gap - offset, ..before });
    }

    fn insert(&mut self, place: usize, mut sample: Sample) {
        // A rate that is a little off does badly, and yet shows the way to the right one.
        let margin = if matches!(sample.family, Family::Bucket) { 30.0 } else { 10.0 };
        sample.guess = replay(sample.family.at(sample.part), self.timeline, self.best + margin - sample.prior);
        self.best = self.best.min(sample.cost() - if sample.gap > 0.0 { log(sample.gap) } else { 0.0 });
        self.samples.insert(place, sample);
    }
}

/// Makes the weights add up to 1, and returns what they added up to.
pub fn normalise(guesses: &mut [Guess]) -> f64 {
    let sum = guesses.iter().map(|guess| guess.weight).sum();
    guesses.iter_mut().for_each(|guess| guess.weight /= sum);
    sum
}
