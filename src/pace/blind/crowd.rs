//! A bound on calls in flight.

use serde::{Deserialize, Serialize};

use super::closure::Closure;

/// After how many calls one more in flight is tried, at first and at most.
const TRY_AFTER: (f64, f64) = (30.0, 2_000.0);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Crowd {
    pub most: u32,
    try_after: f64,
    /// The server said that it is one.
    is_stated: bool,
}

impl Crowd {
    /// The bound under a call that was refused with `depth` in flight.
    pub fn below(depth: u32, is_stated: bool) -> Self {
        Self { most: depth.saturating_sub(1).max(1), try_after: TRY_AFTER.0, is_stated }
    }

    /// How many may be in flight after a run of so many calls. It grows ever faster until the next refusal.
    pub fn allowed(&self, sent: f64) -> f64 {
        let tries = sent / self.try_after;
        f64::from(self.most) + (tries * tries).floor()
    }

    pub fn refused(&mut self, depth: u32) {
        if depth > self.most {
            self.try_after = (8.0 * self.try_after).min(TRY_AFTER.1);
        }
        self.most = depth.saturating_sub(1).max(1);
    }

    /// Such a bound refuses only the few calls above it, and only until one ends.
    pub fn is_refuted_by(&self, closure: &Closure, is_long: bool) -> bool {
        !self.is_stated && (is_long || closure.refusals > 2 + self.most / 4 || closure.depth <= self.most.div_ceil(2))
    }
}
