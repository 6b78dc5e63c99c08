//! Bounds on when to probe a limit whose last call was refused, for where its guesses cannot be trusted.

use super::{LONGEST_PAUSE_MS, Model};
use crate::pace::blind::belief::Belief;
use crate::pace::blind::rivals::Rivals;
use crate::pace::blind::shape::edge;
use crate::pace::blind::timeline::Timeline;
use crate::pace::{LONG_AGO, NEVER};

/// The commonest long window.
const MINUTE_MS: f64 = 60_000.0;

impl Model {
    /// If no guess fits well, as under two limits, probes get rarer the longer that it stays closed.
    pub(super) fn earliest_probe(&self, belief: &Belief) -> f64 {
        let fits_badly = belief.likeliest().is_some_and(|guess| guess.volatility > 0.0);
        if !fits_badly || belief.rivals == Rivals::Likely {
            return LONG_AGO;
        }
        let closed_ms = self.last_refused - self.history.last_sent().unwrap_or(self.began);
        self.last_refused + (closed_ms / 5.0).min(LONGEST_PAUSE_MS)
    }

    /// When a window of a minute would open next, in the first two minutes of a limit that has yet to reopen. Others
    /// may take every slot just after that, which rules out each guess, and would let the limit stall.
    pub(super) fn next_minute(&self, timeline: &Timeline) -> f64 {
        let first_refused = self.first_refused();
        let first_sent = timeline.sent.time(1.0).min(first_refused);
        let has_reopened = self.history.calls_after(first_refused + 1_000.0) > 0.0;
        let opens = |phase: f64| edge(self.last_refused, MINUTE_MS, phase) + MINUTE_MS + 2.0 * timeline.jitter_ms;
        let at = opens(first_sent).min(opens(timeline.grid(self.hints.lead_ms)));
        if has_reopened || at - first_refused > 2.1 * MINUTE_MS { NEVER } else { at }
    }
}
