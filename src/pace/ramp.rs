//! The start: before its first answers, a limited API looks like any other.

use serde::{Deserialize, Serialize};

use super::Hold;
use crate::reason::Reason;

const FIRST_BURST: f64 = 4.0;
/// Doubled at each step, this is how many calls may have gone, whatever their answers.
const FIRST_BY_TIME: f64 = 3.25;
/// How long calls are held before each doubling. The first pause is long enough for most APIs to answer, and the
/// next ones are short, so that a slow API has a hundred calls within half a second.
const PAUSES_MS: [f64; 6] = [330.0, 40.0, 25.0, 20.0, 20.0, 500.0];
const LAST_STEP: u8 = 30;

/// A bound on calls in flight that grows with each answer, and with time while it holds calls.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ramp {
    step: u8,
    earned: f32,
    answers: f32,
    next_step_at: Option<f64>,
}

impl Ramp {
    pub fn hold(&mut self, in_flight: u32, now: f64) -> Option<Hold> {
        // One step for each look, so that a busy process reads its answers before it opens up further.
        if self.is_full(in_flight) && self.next_step_at.is_some_and(|at| now >= at) {
            self.step = (self.step + 1).min(LAST_STEP);
            self.next_step_at = None;
        }
        if !self.is_full(in_flight) {
            return None;
        }
        let pause = PAUSES_MS[usize::from(self.step).min(PAUSES_MS.len() - 1)];
        Some(Hold::for_answer(*self.next_step_at.get_or_insert(now + pause), Reason::WarmingUp))
    }

    /// An answer that was no refusal. One that states its limits, with no sign of others, counts for more.
    pub fn answered(&mut self, is_counted: bool) {
        // What is in flight when an unstated limit is reached is refused, and small limits are the most common.
        self.answers = (self.answers + 1.0).min(100.0);
        self.earned += if is_counted { 2.0 } else { (self.answers / 70.0).min(0.5) };
    }

    /// A limit has shown itself, so time alone is no reason to open up.
    pub fn refused(&mut self) {
        self.next_step_at = None;
    }

    fn is_full(&self, in_flight: u32) -> bool {
        let by_time = FIRST_BY_TIME * f64::from(1u32 << self.step) - f64::from(self.answers);
        f64::from(in_flight) + 1.0 > by_time.max(FIRST_BURST + f64::from(self.earned))
    }
}
