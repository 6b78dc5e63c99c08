//! The start: before its first answers, a limited API looks like any other.

use serde::{Deserialize, Serialize};

use super::{Hold, Turn};
use crate::reason::Reason;

const FIRST_BURST: f64 = 4.0;
/// Doubled at each step, this is how many calls may have gone, whatever their answers.
const FIRST_BY_TIME: f64 = 3.25;
/// Time opens the ramp only for a call that has waited this long, since by then most APIs have answered.
const PATIENCE_MS: f64 = 330.0;
/// The least time after each doubling until the next, so that a slow API has a hundred calls within half a second.
/// The longest comes before the largest step, so that a refusal can prevent it.
const PAUSES_MS: [f64; 5] = [30.0, 16.0, 14.0, 58.0, 500.0];
/// A doubling is for the calls that have waited. Newer ones wait this long, in which those may show a limit.
const NEWCOMER_MS: f64 = 200.0;
/// A doubling lets so many calls go at a time, so that a busy process hears of a refusal before it sends the rest.
const SLICE: usize = 16;
const LAST_STEP: u8 = 30;
/// The start lasts for so many answers, which have then earned at least so many calls in flight.
const START: (f32, f32) = (100.0, 46.0);
/// A nearer server gets through the start in time with fewer calls in flight.
const NEAR_MS: f64 = 40.0;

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
        let due = |ramp: &Self| ramp.next_step_at.max(turn.now + PATIENCE_MS - turn.waited_ms);
        // One step for each look, so that a busy process reads its answers before it opens up further.
        if self.is_full(in_flight) && due(self) <= turn.now + 0.01 {
            self.next_step_at = turn.now + PAUSES_MS[usize::from(self.step).min(PAUSES_MS.len() - 1)];
            self.step = (self.step + 1).min(LAST_STEP);
        }
        let until = if self.is_full(in_flight) { due(self) } else { self.lends_room_at(in_flight, turn)? };
        Some(Hold::for_answer(until, Reason::WarmingUp))
    }

    /// When a call may use room that time alone has made, if not at once.
    fn lends_room_at(&self, in_flight: u32, turn: &Turn) -> Option<f64> {
        let is_untried = self.answers < START.0 && turn.now < self.next_step_at + PATIENCE_MS;
        let pause_ms = if is_untried { NEWCOMER_MS - turn.waited_ms } else { 0.0 };
        let pause_ms = pause_ms.max(if turn.just_let_go < SLICE { 0.0 } else { 1.0 });
        (pause_ms > 0.01 && f64::from(in_flight) + 1.0 > self.earned_room()).then_some(turn.now + pause_ms)
    }

    /// An answer that was no refusal or fault. One that states its limits, with no sign of others, counts for more.
    pub fn answered(&mut self, is_counted: bool, trip_ms: f64) {
        // What is in flight when an unstated limit is reached is refused, and small limits are the most common.
        let uncounted = ((self.answers + 1.0) / 28.0).powi(3).min(0.55);
        let need = if self.answers < START.0 { (trip_ms / NEAR_MS).min(1.0).powi(2) } else { 1.0 };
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
        !self.is_full(2 * in_flight + 32)
    }

    fn earn(&mut self, calls: f32) {
        self.answers = (self.answers + 1.0).min(START.0);
        self.earned = (self.earned + calls).max(if self.answers < START.0 { 0.0 } else { START.1 });
    }

    fn is_full(&self, in_flight: u32) -> bool {
        let by_time = FIRST_BY_TIME * f64::from(1u32 << self.step) - f64::from(self.answers);
        f64::from(in_flight) + 1.0 > by_time.max(self.earned_room())
    }

    fn earned_room(&self) -> f64 {
        FIRST_BURST + f64::from(self.earned)
    }
}
