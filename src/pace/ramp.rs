//! The start: before its first answers, a limited API looks like any other.

use serde::{Deserialize, Serialize};

use super::{Hold, Turn};
use crate::reason::Reason;

const FIRST_BURST: f64 = 4.0;
/// Doubled at each step, this is how many calls may have gone, whatever their answers.
const FIRST_BY_TIME: f64 = 3.25;
/// The least time after each doubling until the next, so that calls which are overdue do not all go at once.
/// The longest comes before the largest step, so that a refusal can prevent it.
const PAUSES_MS: [f64; 5] = [30.0, 16.0, 14.0, 56.0, 500.0];
/// Time opens the ramp only for a call that has waited this long.
const PATIENCE_MS: f64 = 330.0;
const ONCE_ANSWERED: Spacing = Spacing { first_ms: PATIENCE_MS, gap_ms: 4.0 };
/// The server may be slow, and its refusal comes in time to stop calls that go one by one.
const UNANSWERED: Spacing = Spacing { first_ms: 200.0, gap_ms: 10.0 };
/// So many can go one by one within half a second.
const ONE_BY_ONE: f64 = 28.0;
/// The longest that each half of a greater crowd waits, so that a refusal of the first can stop the second.
const FIRST_HALF_MS: f64 = 390.0;
const SECOND_HALF_MS: f64 = 446.0;
/// A busy process hears of a refusal before it sends the next slice.
const SLICE: Slice = Slice { calls: 16, pause_ms: 1.0 };
/// A few calls that something else has held for so long, such as a lone refusal, still go one by one.
const OVERDUE_MS: f64 = 500.0;
const OVERDUE_SLICE: Slice = Slice { calls: 1, pause_ms: 8.0 };
const LAST_STEP: u8 = 30;
/// The start lasts for so many answers, which have then earned at least so many calls in flight.
const START_ANSWERS: f32 = 100.0;
const EARNED_BY_START: f32 = 46.0;
/// A nearer server gets through the start in time with fewer calls in flight.
const NEAR_MS: f64 = 40.0;

/// How long the first call that time lets go has waited, and how much longer each one after it.
struct Spacing {
    first_ms: f64,
    gap_ms: f64,
}

/// How many calls time lets go at once, and the pause before more.
struct Slice {
    calls: usize,
    pause_ms: f64,
}

/// A bound on calls in flight that grows with each answer, and with time while it holds calls.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ramp {
    step: u8,
    earned: f32,
    answers: f32,
    next_step_at: f64,
}

impl Ramp {
    pub fn hold(&mut self, in_flight: u32, turn: &Turn) -> Option<Hold> {
        let wanted = f64::from(in_flight) + 1.0;
        if wanted <= self.earned_room() {
            return None;
        }
        let waits_until = turn.now + self.wait_ms(in_flight, turn) - turn.waited_ms;
        // One step for each look, so that a busy process reads its answers before it opens up further.
        if wanted > self.timed_room() && self.next_step_at.max(waits_until) <= turn.now + 0.01 {
            self.next_step_at = turn.now + PAUSES_MS[usize::from(self.step).min(PAUSES_MS.len() - 1)];
            self.step = (self.step + 1).min(LAST_STEP);
        }
        let until = if wanted > self.timed_room() {
            self.next_step_at.max(waits_until)
        } else {
            let is_untried = self.answers < START_ANSWERS && turn.now < self.next_step_at + PATIENCE_MS;
            let is_overdue = turn.waited_ms > OVERDUE_MS && turn.behind < ONE_BY_ONE as usize;
            let Slice { calls, pause_ms } = if is_untried && is_overdue { OVERDUE_SLICE } else { SLICE };
            let next_slice_at = turn.now + if turn.just_let_go < calls { 0.0 } else { pause_ms };
            if is_untried { waits_until.max(next_slice_at) } else { next_slice_at }
        };
        (until > turn.now + 0.01).then(|| Hold::for_answer(until, Reason::WarmingUp))
    }

    /// How long in all a call waits for room that no answer has earned.
    fn wait_ms(&self, in_flight: u32, turn: &Turn) -> f64 {
        let Spacing { first_ms, gap_ms } = if self.has_answers() { ONCE_ANSWERED } else { UNANSWERED };
        let ahead = (f64::from(in_flight) - self.earned_room()).max(0.0);
        let behind = turn.behind as f64;
        if turn.waited_ms + 0.01 < first_ms {
            // More calls may yet come behind it.
            first_ms
        } else if !self.has_answers() && ahead + behind < ONE_BY_ONE {
            // A process that has just started can be slow to read its first answer, so they go as late as they can.
            first_ms + gap_ms * (ONE_BY_ONE - 1.0 - behind)
        } else {
            let is_in_first_half =
                behind.min(f64::from(START_ANSWERS - self.answers) / 2.0 - 0.5) >= f64::from(in_flight);
            (first_ms + gap_ms * ahead).min(if is_in_first_half { FIRST_HALF_MS } else { SECOND_HALF_MS })
        }
    }

    /// An answer that was no refusal or fault. One that states its limits, with no sign of others, counts for more.
    pub fn answered(&mut self, is_counted: bool, trip_ms: f64) {
        // What is in flight when an unstated limit is reached is refused, and small limits are the most common.
        let uncounted = ((self.answers + 1.0) / 28.0).powi(3).min(0.55);
        let need = if self.answers < START_ANSWERS { (trip_ms / NEAR_MS).min(1.0).powi(2) } else { 1.0 };
        self.earn(if is_counted { 2.0 } else { need as f32 * uncounted });
    }

    /// A fault, which says nothing of a limit, and leaves a retry to be made beside the new calls.
    pub fn faulted(&mut self) {
        self.earn(0.5);
    }

    /// A limit has shown itself, so time alone is no reason to open up.
    pub fn refused(&mut self, now: f64) {
        self.next_step_at = now + PATIENCE_MS;
    }

    /// The server is back after an outage, and is as unknown as at first.
    pub fn restart(&mut self, now: f64) {
        *self = Self { next_step_at: now + PATIENCE_MS, ..Self::default() };
    }

    pub fn has_answers(&self) -> bool {
        self.answers > 0.0
    }

    /// Whether it would allow many more calls than these.
    pub fn is_ample(&self, in_flight: u32) -> bool {
        f64::from(2 * in_flight + 32) + 1.0 <= self.timed_room().max(self.earned_room())
    }

    fn earn(&mut self, calls: f32) {
        self.answers = (self.answers + 1.0).min(START_ANSWERS);
        self.earned = (self.earned + calls).max(if self.answers < START_ANSWERS { 0.0 } else { EARNED_BY_START });
    }

    fn timed_room(&self) -> f64 {
        FIRST_BY_TIME * f64::from(1u32 << self.step) - f64::from(self.answers)
    }

    fn earned_room(&self) -> f64 {
        FIRST_BURST + f64::from(self.earned)
    }
}
