//! How far a count falls for each of our calls. That is a call's cost, together with what others spend meanwhile.

use serde::{Deserialize, Serialize};

/// About this many calls are remembered.
const MEMORY: f64 = 12.0;

/// Sums over pairs of answers. Calls that overtake each other make single pairs wrong, but cancel out in the sums.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Fall {
    units: f64,
    calls: f64,
}

impl Fall {
    /// What is assumed of others until their spending has been measured.
    pub const CROWDED: Self = Self { units: 24.0, calls: 6.0 };

    pub fn note(&mut self, units: f64, calls: f64, overlap: f64) {
        let kept = ((MEMORY + 4.0 * overlap) / self.calls.max(1.0)).min(1.0);
        (self.units, self.calls) = (self.units * kept + units, self.calls * kept + calls);
    }

    /// Whether it rests on answers, and not on [`Fall::CROWDED`] alone.
    pub fn is_measured(&self) -> bool {
        let (units, calls) = (self.units - Self::CROWDED.units, self.calls - Self::CROWDED.calls);
        calls >= 6.0 || (calls >= 1.0 && units > calls)
    }

    pub fn per_call(&self) -> Option<f64> {
        (self.calls >= 1.0 && self.units > 0.0).then(|| self.units / self.calls)
    }
}
