//! A sliding window whose reset is that of its newest call. Older slots come back long before it.

use super::{Gauge, Sight};

/// So much of the last window's calls may still count, since the log's times are not the server's.
const SLACK: f64 = 1.1;

impl Gauge {
    /// Whether the reset has moved on since `base` and is as far off as then, although our calls still fill the count.
    /// Once that has led to a refusal it is not believed again, since some servers only restart a timer at each call.
    pub(super) fn shows_a_trailing_reset(&self, sight: &Sight, base: &Sight) -> bool {
        let used = self.size - sight.remaining;
        let is_still_full = sight.remaining < 1.0 && !self.shows_others(sight.answered);
        let has_moved =
            sight.resets_after(base) && (base.pending_at(sight.answered) || self.rounds_up || is_still_full);
        let is_ours = |window: f64| self.ledger.since(sight.sent - SLACK * window) >= used;
        has_moved
            && sight.span_ms == base.span_ms
            && used > self.size / 2.0
            && self.stretch == 0.0
            && self.window_ms().is_some_and(is_ours)
    }

    /// Whether its resets mark neither when a bucket is full nor its next token, which would be under a second away.
    pub(super) fn resets_unlike_a_bucket(&self, sight: &Sight) -> bool {
        self.proportion.rate(true).is_none() && self.span_ms > 1_000.0 + sight.rounding_ms()
    }
}
