//! A token bucket's steady refill.

use serde::{Deserialize, Serialize};

/// The rate is only ever a lower bound: what is left unspent stays in the bucket, and the next answer shows it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Refill {
    pub per_ms: f64,
    /// Its reset is the time at which it is full again.
    pub resets_when_full: bool,
    debt: f64,
    at: f64,
}

impl Refill {
    pub fn new(per_ms: f64, resets_when_full: bool, debt: f64, now: f64) -> Self {
        Self { per_ms, resets_when_full, debt, at: now }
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
