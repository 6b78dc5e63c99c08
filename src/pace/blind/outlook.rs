//! When one guess expects room for the next call, for each quota that it allows.

use libm::{exp, log};

use super::guess::{Guess, LARGEST_QUOTA, MOST_GROWTH};
use super::history::Refusal;
use super::meter::Meter;
use super::odds::{Opening, Scene};
use super::shape::Shape;
use crate::pace::{LONG_AGO, NEVER, past_multiple};

/// What a refusal costs, in slots: a bare one, and one whose wait holds every call.
const PRICES: (f64, f64) = (2.0, 2.5);
/// It costs at most this much until so many are logged, or one long wait would hold calls on a loose guess.
const FIRST_PRICE: (f64, usize) = (50.0, 3);
/// Where quotas are tried in a wide range, as parts of its logarithm. Most are near what has been served.
const WIDE_RANGE: [f64; 4] = [0.0, 0.06, 0.18, 0.4];
/// Where quotas are tried between the present load and what was served before, if others spend it too.
const LOWER_RANGE: [f64; 3] = [0.15, 0.5, 0.85];
/// A test for a raised limit has this much of the guess's weight, and cannot wait.
const TEST_WEIGHT: f64 = 0.8;
const TEST_LOSS: f64 = 0.5;
const STRAY_WEIGHT: f64 = 1.0;
/// The calm before a test: while a quota is unproven, after that, and at most.
const REST_MS: (f64, f64, f64) = (1_000.0, 4_000.0, 30_000.0);
/// A rest is longer by this much of the time for which its guess has held.
const REST_GROWTH: f64 = 1.3;
/// In the long run, tests cost one slot in so many.
const CALLS_FOR_TEST: f64 = 20.0;
/// What a probe teaches outlasts it, and matters more where slots are few. This is that worth, in slots.
const LESSON: f64 = 6.0;
/// A doubtful window that was refused at its very edge is tried this much later, where another refusal rules it out.
const SLIP_MS: f64 = 50.0;

pub struct Outlook<'a> {
    guess: &'a Guess,
    scene: &'a Scene<'a>,
    meter: Meter<'a>,
    quota: f64,
    period: f64,
}

impl<'a> Outlook<'a> {
    pub fn new(guess: &'a Guess, scene: &'a Scene<'a>) -> Self {
        let mut meter = Meter::new(guess.shape, scene.timeline);
        meter.pour(scene.timeline.sent.0.len());
        let period = if guess.shape == Shape::Crowd { scene.trip_ms } else { guess.shape.period(guess.served) };
        Self { guess, scene, meter, quota: quota(guess), period }
    }

    /// What a refusal costs, in slots. A wait that outlasts the period loses all that would have come back.
    pub fn price(&self) -> f64 {
        let wait_ms = self.scene.wait_ms;
        let own = if wait_ms > 0.0 { PRICES.1 } else { PRICES.0 };
        let most = if self.scene.timeline.history.refusals.len() < FIRST_PRICE.1 { FIRST_PRICE.0 } else { NEVER };
        (own + 0.5 * (wait_ms / self.period - 1.0).max(0.0) * self.quota).min(most)
    }

    pub fn openings(&self, add: &mut dyn FnMut(Opening)) {
        let (Guess { shape, leftovers, .. }, timeline) = (*self.guess, self.scene.timeline);
        let load = self.meter.load(timeline.sure, self.scene.now, &timeline.sent);
        self.steady_openings(load, &mut |steady| {
            add(Opening { weight: steady.weight * (1.0 - leftovers.chance), ..steady })
        });
        let Some(last) = timeline.history.refusals.last().filter(|_| leftovers.chance > 0.0) else { return };
        let quotas = leftovers.quotas(load);
        for quota in quotas {
            let opening = self.opening(quota, leftovers.chance / quotas.len() as f64);
            add(Opening { at: opening.at.max(shape.reopens(last.sent) + 2.0 * timeline.jitter_ms), ..opening });
        }
    }

    /// The openings if the quota seldom changes, and `load` is spent of it.
    fn steady_openings(&self, load: f64, add: &mut dyn FnMut(Opening)) {
        let (Guess { shape, refused, volatility, .. }, quota) = (*self.guess, self.quota);
        let (most, is_crowd) = (refused.min(MOST_GROWTH * quota), shape == Shape::Crowd);
        let step = if matches!(shape, Shape::Bucket { .. }) { (0.3 * quota).min(1.0) } else { 1.0 };
        let higher = most.max(quota + step);
        let is_wide = most - quota > 2.0 && !is_crowd;
        let test = self.test(higher, is_wide);
        let raised = if test.is_some() { TEST_WEIGHT } else { 0.3 * volatility };
        if raised > 0.0 {
            add(test.unwrap_or_else(|| self.opening(higher, raised)));
        }

        // A lone bare refusal that the guess did not expect may be a stray.
        let timeline = self.scene.timeline;
        let is_news = |last: &Refusal| last.sent == self.guess.settled_at && last.count == 1 && last.wait_ms == 0.0;
        let stray = timeline.history.refusals.last().is_some_and(is_news) && volatility > 0.0;
        if stray && self.scene.since == self.scene.last_refused {
            let before = Guess { closed_until: LONG_AGO, ..*self.guess };
            add(Outlook::new(&before, self.scene).opening(quota.max(before.former), STRAY_WEIGHT));
        }

        let lowered = if load < quota - 1.0 && !is_crowd { 0.5 * volatility * (1.0 - load / quota) } else { 0.0 };
        for part in LOWER_RANGE.into_iter().filter(|_| lowered > 0.0) {
            add(self.opening(load + 1.0 + part * (quota - load - 1.0), lowered / 3.0));
        }

        let parts = if is_wide { &WIDE_RANGE[..] } else { &[0.0] };
        // What stays in a bucket is not lost, so a reserve against error costs nothing.
        let reserve = match shape {
            Shape::Bucket { .. } => ((quota - 1.0) / 4.0).min(1.0),
            Shape::Weighted { .. } => ((quota - 1.0) / 20.0).min(0.5),
            _ => 0.0,
        };
        for &part in parts {
            let share = (1.0 - raised - lowered).max(0.05) / parts.len() as f64;
            add(self.opening(if part > 0.0 { quota * exp(part * log(most / quota)) } else { quota - reserve }, share));
        }
    }

    fn opening(&self, quota: f64, share: f64) -> Opening {
        let (Scene { timeline, since, now, in_flight, trip_ms, .. }, shape) = (*self.scene, self.guess.shape);
        let (at, room, period) = if shape == Shape::Crowd {
            (if in_flight + 1.0 <= quota { since } else { now + trip_ms }, quota - in_flight, trip_ms)
        } else {
            let (sent, period) = (timeline.sent.total(), shape.period(quota));
            let at = self.meter.opens(quota, sent, since.max(self.guess.closed_until));
            let late_ms = self.guess.slips.min(2.0) * SLIP_MS * (1.0 - self.guess.weight);
            let at = if shape.is_window() && at > since { at + late_ms } else { at };
            (at, quota - self.meter.load(sent, at + period / 4.0, self.meter.safe_curve()), period)
        };
        let drift = if shape.drifts() { quota / period } else { 0.0 };
        Opening { at, weight: self.guess.weight * share, loss: room.max(1.0) / period * (1.0 + LESSON / quota), drift }
    }

    /// A call that tries whether the limit has been raised to `higher`, if it is time for one. `is_wide` says that no
    /// refusal has shown where the quota ends.
    fn test(&self, higher: f64, is_wide: bool) -> Option<Opening> {
        let rests = self.rests();
        let opening = (rests >= 1.0).then(|| self.opening(higher, TEST_WEIGHT))?;
        let ahead_ms = self.opening(self.quota, 0.0).at - opening.at;
        let delay_ms = match self.guess.shape {
            Shape::Crowd | Shape::Bucket { .. } => 0.0,
            _ if is_wide => 0.0,
            // Most of the way to the usual opening, it finds a shorter period too.
            _ if self.scene.wait_ms == 0.0 || (self.quota < 3.0 && ahead_ms < 1_500.0) => 0.75 * ahead_ms,
            // A wait in whole seconds wastes least if the refusal comes whole seconds before that opening.
            _ if ahead_ms > 1_000.0 => past_multiple(ahead_ms, 1_000.0) + 2.0 * self.scene.timeline.jitter_ms,
            _ if ahead_ms > 0.4 * self.period || rests >= 2.0 => 0.0,
            _ => return None,
        };
        Some(Opening { at: opening.at + delay_ms, loss: TEST_LOSS, ..opening })
    }

    /// The calm since the last refusal, in rests between tests. The longer a guess has held, the longer a rest is.
    fn rests(&self) -> f64 {
        let Scene { timeline, since, last_refused, .. } = *self.scene;
        let calls_until = |time: f64| timeline.sent.count(time);
        let held_ms = (last_refused - self.guess.settled_at).max(0.0);
        let held_calls = (calls_until(last_refused) - calls_until(self.guess.settled_at)).max(0.0);
        let in_periods =
            if self.guess.shape.is_window() { 0.1 * self.period + held_ms.min(2.0 * self.period) } else { 0.0 };
        // A quota that has just fallen may have met a stray, and a window may have been partly spent before we came.
        let Guess { shape, former, agreed, volatility, .. } = *self.guess;
        let is_first = shape.is_window() && volatility == 0.0 && agreed <= 1.0;
        let is_unproven =
            (former > self.quota && agreed == 0.0) || (is_first && self.scene.trip_ms < self.period / 4.0);
        let first_ms = if is_unproven { REST_MS.0 } else { REST_MS.1 };
        // A bucket's guesses differ in rate, so for a while its calls are tests already.
        let is_steady_bucket = matches!(self.guess.shape, Shape::Bucket { .. }) && self.guess.volatility == 0.0;
        let tested_ms = if is_steady_bucket { (2.0 * REST_GROWTH * held_ms).min(REST_MS.1) } else { 0.0 };
        let rest_ms = (first_ms + REST_GROWTH * held_ms + tested_ms).min(REST_MS.2).max(in_periods);
        let rest_calls = (CALLS_FOR_TEST * self.price()).min(1.5 * (self.price() + held_calls));
        ((since - last_refused) / rest_ms).min((timeline.sent.total() - calls_until(last_refused)) / rest_calls)
    }
}

/// The quota that is safe by a guess. Calls in flight are served at an uncertain load, but refused at a known one.
pub fn quota(guess: &Guess) -> f64 {
    match guess.shape {
        Shape::Crowd if guess.refused < LARGEST_QUOTA => {
            (guess.refused - 1.0).min(2.0 * guess.served + 1.0).floor().max(1.0)
        }
        _ => guess.served,
    }
}
