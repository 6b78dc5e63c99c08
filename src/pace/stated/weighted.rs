//! A weighted window: at its reset the count does not fall, and drains evenly over the next window instead.

use super::{Gauge, Ledger, Sight};
use crate::pace::LONG_AGO;

/// In a shorter span, rounding or a bucket's next token looks the same.
const SHORTEST_MS: f64 = 5_000.0;
/// We must have spent this much of the count in the last window. Otherwise it is others' spending in the new one.
const OUR_PART: f64 = 0.7;
const STEPS: u32 = 64;

impl Gauge {
    /// If a new window opens with the last one's count, logs that as evenly sent, so that its slots come back evenly.
    pub(super) fn spread_if_carried_over(&mut self, sight: &Sight) {
        let (Some((_, spent)), Some(last)) = (self.base, self.sight) else { return };
        let (used, window) = (self.size - sight.remaining, self.span_ms);
        let has_opened = sight.resets_after(&last) && !last.pending_at(sight.sent) && sight.span_ms >= 0.9 * window;
        let is_ours = used > self.size / 2.0 + self.flying && self.spent - spent >= OUR_PART * used;
        if !has_opened || !is_ours || window < SHORTEST_MS || self.refill.is_some() {
            return;
        }
        self.ledger = Ledger::default();
        for step in 1..=STEPS {
            let sent = sight.sent - window + sight.span_ms * f64::from(step) / f64::from(STEPS);
            self.ledger.add(sent, used / f64::from(STEPS), window);
        }
        self.ledger.add(sight.answered, self.flying, window);
        (self.rolling, self.base, self.others_until) = (true, None, LONG_AGO);
    }
}
