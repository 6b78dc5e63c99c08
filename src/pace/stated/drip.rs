//! A bucket that fills slowly, and whose reset marks only its next token. It looks like a window that others keep full.

use super::sight::is_slow;
use super::{Answer, Charge, Gauge, Proportion, Sight};

/// Fewer slots than this part of the size come back between two answers. A window's reset would give more.
const TRICKLE: f64 = 0.25;

impl Gauge {
    /// Whether a count that is `excess` above our last window's calls may be of our earlier ones, since nobody else has
    /// spent any and few have come back. Once those are most of it, it is taken for a bucket.
    pub(super) fn puts_down_to_a_drip(&mut self, sight: &Sight, excess: f64, charge: &Charge, answer: &Answer) -> bool {
        let now = sight.answered;
        let is_untried = self.refill.is_none() && self.misreads == 0 && !self.shows_others(now);
        // Slow answers leave the order of calls in doubt.
        let Some(last) = self.sight.filter(|_| is_untried && !is_slow(answer)) else { return false };
        let regained = sight.remaining + charge.mark - last.mark - last.remaining;
        let is_trickle = (0.0..TRICKLE * self.size + 1.0).contains(&regained);
        if is_trickle
            && !answer.refused
            && regained >= 1.0
            && excess >= (self.size / 2.0).max(2.0)
            && sight.resets_after(&last)
        {
            let per_ms = ((regained - 1.0) / (now - last.sent)).max(1.0 / self.span_ms.max(sight.grain_ms()));
            self.refill_at(per_ms, self.size - sight.remaining, now).witnessed = true;
            (self.base, self.proportion) = (None, Proportion::REFUTED);
        }
        is_trickle
    }
}
