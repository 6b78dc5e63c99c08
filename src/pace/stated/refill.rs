//! A token bucket's steady refill, and the resets by which one is known.

use serde::{Deserialize, Serialize};

use super::{NEVER, Sight};

/// The rate is only ever a lower bound: what is left unspent stays in the bucket, and the next answer shows it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Refill {
    pub per_ms: f64,
    /// Slots have been seen to come back. Otherwise the rate rests on resets alone.
    pub witnessed: bool,
    debt: f64,
    at: f64,
}

impl Refill {
    pub fn new(per_ms: f64, debt: f64, now: f64) -> Self {
        Self { per_ms, witnessed: false, debt, at: now }
    }

    /// How far below full our own calls have taken it.
    pub fn debt(&self, now: f64) -> f64 {
        (self.debt - (now - self.at).max(0.0) * self.per_ms).max(0.0)
    }

    pub fn set_debt(&mut self, debt: f64, now: f64) {
        (self.debt, self.at) = (debt, self.at.max(now));
    }

    pub fn spend(&mut self, now: f64, amount: f64) {
        self.set_debt(self.debt(now) + amount, now);
    }
}

/// Tests the idea that each reset is when a bucket is full again, so that it grows with what is used.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Proportion {
    /// The least and the most time for one unit that fit every answer.
    unit_ms: (f64, f64),
    /// The least and the most that any answer showed as used, each with how far off its reset was.
    least: (f32, f32),
    most: (f32, f32),
    grew: bool,
}

impl Proportion {
    pub const UNTESTED: Self = Self { unit_ms: (0.0, NEVER), least: (f32::MAX, 0.0), most: (0.0, 0.0), grew: false };
    pub const REFUTED: Self = Self { unit_ms: (NEVER, 0.0), ..Self::UNTESTED };

    /// `stated_by` is the latest that the server can have worked out the reset.
    pub fn note(&mut self, sight: &Sight, used: f64, stated_by: f64) {
        let Some(reset) = sight.reset.filter(|_| used >= 1.0) else { return };
        let least = (reset.earliest - stated_by) / used;
        let most = (reset.latest - sight.sent).min(sight.span_ms).max(1.0) / (used - 1.0).max(0.5);
        self.unit_ms = (self.unit_ms.0.max(least), self.unit_ms.1.min(most));
        let seen = (used as f32, sight.span_ms as f32);
        (self.least, self.most) =
            (if seen < self.least { seen } else { self.least }, if seen > self.most { seen } else { self.most });
        self.grew |= self.most.0 >= (1.2 * self.least.0).max(self.least.0 + 2.0) && self.most.1 > 1.1 * self.least.1;
    }

    /// The least refill for each millisecond, if the idea holds. `expected` spares it the need for evidence.
    pub fn rate(&self, expected: bool) -> Option<f64> {
        let (least, most) = self.unit_ms;
        (0.9 * least <= most && most < NEVER && (self.grew || expected)).then(|| 1.0 / most)
    }
}
