//! What slow answers show of whether resets are rounded up, so that the window is a second shorter than it seems.

use super::sight::JOURNEY_MS;
use super::{Gauge, Sight};
use crate::pace::past_multiple;
use crate::pace::traffic::Traffic;
use crate::reading::Unit;

const TRIAL_WINDOWS: f64 = 8.0;
/// So many calls can be in flight at the start, however quick the answers.
const FEW_CALLS: f64 = 4.0;

impl Gauge {
    /// In its first windows scouts go, and one refusal undoes what they suggested. A later refusal may be chance.
    pub(super) fn is_on_trial(&self) -> bool {
        self.spent < TRIAL_WINDOWS * self.size
    }

    /// A refusal's wait stands in for a scout while a whole window's calls are unanswered. It is less sure than one, since
    /// it may be rounded too.
    pub(super) fn compare_wait_with_span(&mut self, wait_ms: f64, traffic: &Traffic) {
        if wait_ms == 0.0 || f64::from(traffic.in_flight + traffic.own_strangers) < self.size.max(FEW_CALLS) {
            return;
        }
        if wait_ms >= self.span_ms {
            self.scouted_span_ms = self.span_ms;
        }
        let is_first_news = traffic.round_trip_ms == 0.0 && self.scouted_span_ms != self.span_ms;
        let shows_the_span = |sight: Sight| self.may_be_rounded(&sight) && sight.span_ms == self.span_ms;
        self.rounds_up |= is_first_news && wait_ms == self.span_ms - 1_000.0 && self.sight.is_some_and(shows_the_span);
    }

    /// Whether a window ends or opens too soon to be as long as the span, or a count lacks calls that such a one would hold.
    pub(super) fn shows_a_shorter_window(&self, sight: &Sight) -> bool {
        let Some(reset) = sight.reset.filter(|_| self.may_be_rounded(sight)) else { return false };
        // The ledger has slow calls a little late.
        let opened = reset.latest - self.span_ms + JOURNEY_MS + self.span_ms / 25.0;
        let (ours, used) = (self.ledger.between(opened, sight.sent - JOURNEY_MS), self.size - sight.remaining);
        let is_off_grid = !sight.is_on_grid(self.span_ms);
        let gap_ms = self.sight.and_then(|last| sight.dated_after_ms(&last)).unwrap_or(0.0);

        // Only a fixed window can end less than its length after all of its calls. Most are on the clock's grid, and
        // all follow one another with no gap.
        let ends_soon = sight.sent > opened && ours + 1.0 >= used;
        let seems_unfixed =
            past_multiple(gap_ms, self.span_ms) != 0.0 || (is_off_grid && self.scouted_span_ms != self.span_ms);
        // An answer that was overtaken shows it too, unless its window may slide.
        let gap_ms = if sight.resets_within(self.span_ms) { gap_ms.abs() } else { gap_ms };
        let opens_soon = used <= 1.0 && gap_ms > 500.0 && gap_ms < self.span_ms - 500.0;
        let lacks_calls = ours > used + 1.0;

        (ends_soon && seems_unfixed) || opens_soon || (lacks_calls && is_off_grid)
    }

    fn may_be_rounded(&self, sight: &Sight) -> bool {
        let is_untested = self.stretch == 0.0 && self.refill.is_none() && self.stated_window_ms.is_none();
        is_untested && self.span_ms > 1_000.0 && sight.is_rounded_date() && self.unit == Unit::Requests
    }
}
