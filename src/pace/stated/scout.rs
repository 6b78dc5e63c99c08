//! A slot that is kept back, and spent when it can show whether others return before the stated reset.

use super::{Gauge, Sight};
use crate::pace::{LONG_AGO, NEVER};
use crate::reading::Unit;

/// The shortest time after which a scout looks for slots that came back early.
const SOONEST_SCOUT_MS: f64 = 250.0;
/// The call that opened a window may have been counted this much later than the ledger has it.
const SLOW_SCOUT_LAG_MS: f64 = 30.0;
/// In a longer window, the second lost to a rounded reset is not worth a scout.
const LONGEST_SCOUTED_MS: f64 = 31_000.0;
/// The same for slow answers, where a scout may be held in several windows.
const LONGEST_SLOWLY_SCOUTED_MS: f64 = 6_000.0;

impl Gauge {
    /// When to spend the last slot, to see whether others come back before the stated reset.
    pub(super) fn scout_at(&self, now: f64) -> Option<f64> {
        let sight = self.sight.filter(|sight| self.is_worth_a_scout(sight, now))?;
        let oldest = self.ledger.reaches(sight.counted - self.window_ms().unwrap_or(NEVER), 1.0);
        let first = self.base.map_or(oldest, |base| base.0.counted.max(oldest));
        let at = first + (self.span_ms - 1_000.0).max(SOONEST_SCOUT_MS);
        (at < sight.reset.map_or(NEVER, |reset| reset.latest)).then_some(at)
    }

    /// The same where answers are too slow to show a window's count before it ends, so that only our own is left.
    pub(super) fn slow_scout_at(&self, now: f64) -> Option<f64> {
        let is_short = self.span_ms > 1_000.0 && self.span_ms <= LONGEST_SLOWLY_SCOUTED_MS;
        self.sight.filter(|sight| is_short && self.is_worth_a_scout(sight, now))?;
        let at = self.ledger.reaches(now - self.span_ms, 1.0) + self.span_ms - 1_000.0 + SLOW_SCOUT_LAG_MS;
        (at > now && at < NEVER).then_some(at)
    }

    fn is_worth_a_scout(&self, sight: &Sight, now: f64) -> bool {
        let settled = self.refill.is_some() || self.rounds_up || self.scouted_span_ms == self.span_ms;
        let in_doubt = self.span_ms <= 1_000.0 || (sight.is_rounded_date() && self.stated_window_ms.is_none());
        // A slot that others may take is a risk, which a reset that looks exact is not worth.
        let risky = self.crowding(now) > 1.3 && (sight.is_on_grid(self.span_ms) || self.span_ms <= 1_000.0);
        !settled && in_doubt && !risky && self.span_ms <= LONGEST_SCOUTED_MS && self.unit == Unit::Requests
    }

    /// A limit of one has no slot to keep, so its scout risks a refusal.
    pub(super) fn lone_scout_at(&self, now: f64) -> f64 {
        let risked = self.size < 2.0 && self.last_borrowed > LONG_AGO && self.span_ms > 1_000.0 && self.flying == 0.0;
        self.scout_at(now).filter(|_| risked).unwrap_or(NEVER)
    }
}
