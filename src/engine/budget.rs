//! The retry budget: retries that do not help stay a small share of the traffic.

const FULL: f64 = 100.0;
const EARNED_BY_SUCCESS: f64 = 0.2;
const REFILL_PER_MS: f64 = 0.005;

/// Each retry after a fault takes a token, and gives it back if it succeeds.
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

    pub fn succeeded(&mut self, was_retry: bool) {
        self.used = (self.used - if was_retry { 1.0 } else { EARNED_BY_SUCCESS }).max(0.0);
    }
}
