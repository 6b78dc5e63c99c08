//! The idea that each call has the same chance of a refusal, whenever it is sent.

use libm::log;

use super::history::Refusal;
use super::timeline::Timeline;
use crate::pace::LONG_AGO;

/// Its cost before any answer, and that of stated waits which differ.
const PRIOR: f64 = 3.5;
const VARIED_WAITS: f64 = 8.0;
/// Strays seldom state a longer wait than this.
const USUAL_WAIT_MS: f64 = 2_000.0;
/// A server that refuses more than this share of calls is closed.
const MOST_SHARE: f64 = 0.55;

/// Its cost, as that of a guess. `unpaced` is how many calls were refused and served just before the history.
pub fn cost(timeline: &Timeline, unpaced: (f64, f64)) -> f64 {
    let Timeline { history, sent, echo_ms, .. } = timeline;
    // Calls that are refused together count for less than calls that are refused one after another.
    let mut last = LONG_AGO;
    let counts_for = |refusal: &Refusal| {
        let (count, gap_ms) = (f64::from(refusal.count), refusal.sent - std::mem::replace(&mut last, refusal.sent));
        count.min(0.3 * count + gap_ms / echo_ms)
    };
    let refused: f64 = history.refusals.iter().map(counts_for).sum();
    let served = timeline.sure - if history.is_cut() { sent.count(history.refusals[0].sent) } else { 0.0 };
    let own = mixed(refused, served);
    // If more were refused before calls were paced, pacing helps.
    let together = mixed(refused + unpaced.0, served + unpaced.1) - mixed(unpaced.0, unpaced.1);
    let fit = if unpaced.0 * served > unpaced.1 * refused { together } else { own };

    let varied = if history.has_varied_waits() { VARIED_WAITS } else { 0.0 };
    let long = 2.0 * log(history.last_wait_ms() / USUAL_WAIT_MS).max(0.0);
    PRIOR + long + fit + log(refused + served + 1.0) / 2.0 + varied
}

/// The cost of so many refused and served calls in one given order, at the share that fits them best.
fn mixed(refused: f64, served: f64) -> f64 {
    let share = (refused / (refused + served + 1e-9)).clamp(1e-9, MOST_SHARE);
    -refused * log(share) - served * log(1.0 - share)
}
