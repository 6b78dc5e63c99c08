//! The retry budget: retries that do not help stay a small share of the traffic.

const FULL: f64 = 100.0;
const EARNED_BY_SUCCESS: f64 = 0.2;
const REFILL_PER_MS: f64 = 0.005;

/// Each retry after a fault takes a token, and a call gives its tokens back if it is served.
#[derive(Default)]
pub struct Budget {
    used: f64,
    at: f64,
}

impl Budget {
    /// Takes a token, and returns how long until it is there. None if that is longer than `patience_ms`.
    pub fn take(&mut self, now: f64, patience_ms: f64) -> Option<f64> {
        self.used = (self.used - (now - self.at).max(0.0) * REFILL_PER_MS).max(0.0);
        self.at = now;
        let wait_ms = (self.used + 1.0 - FULL).max(0.0) / REFILL_PER_MS;
        (wait_ms <= patience_ms.max(0.0)).then(|| {
            self.used += 1.0;
            wait_ms
        })
    }

    /// A call was served after so many faults.
    pub fn succeeded(&mut self, faults: u32) {
        self.used = (self.used - f64::from(faults).max(EARNED_BY_SUCCESS)).max(0.0);
    }
}
