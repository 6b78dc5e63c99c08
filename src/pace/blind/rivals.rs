//! Others spend the limit too, and take its slots as they come back. Our own calls then cannot tell when there is room.

use libm::exp;

use super::timeline::Timeline;
use crate::pace::{LONG_AGO, NEVER};

/// A call that is refused just after another is one sign of rivals. Rivals are believed at so many signs, are tested
/// for below so many, and have at least and at most so many.
const BELIEVED: f64 = 1.5;
const SURE: f64 = 3.5;
const SIGNS: (f64, f64) = (-1.0, 6.0);
/// The signs in a call that is refused long after another, and in one that is served just after. The latter counts for
/// little, since rivals who all hold back leave room.
const LATE_REFUSAL: f64 = 0.5;
const QUICK_SERVICE: f64 = -0.2;
/// Slowing does not cure random refusals, and would go on without end. So once two calls take so many times as long as
/// "just after", rivals are tested often, and signs wear off: the most signs, and those in a test that is served and in
/// each closure.
const SLOW: f64 = 12.0;
const WHEN_SLOW: (f64, f64, f64) = (3.7, -2.0, -0.25);
/// The rate is that of so many last served calls, less this share and the share of them that were refused.
const RATE_CALLS: f64 = 16.0;
const CUT: f64 = 0.1;
/// After a calm of n calls, or of their time, the rate has grown by e to the power of this times n squared, over the
/// calls that gave the rate.
const GROWTH: f64 = 0.13;
/// Calls that are closer together than this grow less in proportion, or the quickest process would starve the others.
const FULL_GROWTH_MS: f64 = 1_500.0;

/// How strongly a history shows rivals. Random refusals fit no limiter either, but do not follow one another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rivals {
    Unseen,
    /// The next refusal is followed at once by another call, as a test.
    Likely,
    Sure,
}

impl Rivals {
    pub fn in_history(timeline: &Timeline) -> Self {
        let Timeline { history, sent, sure, jitter_ms, .. } = timeline;
        let served_by = |time: f64| sent.count(time + jitter_ms).min(*sure);
        let soon_ms = soon_ms(timeline.echo_ms);
        let (mut signs, mut closures, mut last) = (0.0, 0, LONG_AGO);
        for (place, refusal) in history.refusals.iter().enumerate() {
            let two_calls_ms = refusal.sent - sent.time((sent.count(refusal.sent) - 1.0).max(1.0));
            let (most, quick, closure) =
                if two_calls_ms > SLOW * soon_ms { WHEN_SLOW } else { (SIGNS.1, QUICK_SERVICE, 0.0) };
            let count = f64::from(refusal.count);
            if place == 0 || served_by(refusal.sent) > served_by(last) {
                (signs, closures) = (signs + closure, closures + 1);
            } else {
                signs += count * if refusal.sent - last < count * soon_ms { 1.0 } else { LATE_REFUSAL };
            }
            let next = history.refusals.get(place + 1).map_or(NEVER, |next| next.sent);
            let served = served_by(next.min(refusal.sent + soon_ms)) - served_by(refusal.sent);
            signs = (signs.min(most) + quick * served.min(3.0)).max(SIGNS.0);
            last = refusal.sent;
        }
        match signs {
            _ if closures < 2 => Self::Unseen,
            SURE.. => Self::Sure,
            BELIEVED.. => Self::Likely,
            _ => Self::Unseen,
        }
    }

    /// When the next call goes, if there are rivals. `since` is when one was last sent or refused.
    pub fn turn(self, timeline: &Timeline, since: f64, last_refused: f64) -> Option<f64> {
        if self == Self::Unseen {
            return None;
        }
        let Timeline { history, sent, .. } = timeline;
        let until_refusal = sent.count(last_refused);
        let from = sent.time((until_refusal - RATE_CALLS).max(1.0)).min(last_refused - 1.0);
        let served = (until_refusal - sent.count(from)).max(1.0);
        let refused = history.refusals.iter().filter(|refusal| refusal.sent > from).count() as f64;
        let spacing = (last_refused - from) / served;
        let calm = ((since - last_refused) / spacing).max(sent.total() - until_refusal);
        let growth = GROWTH * (spacing / FULL_GROWTH_MS).min(1.0);
        let stretch = (1.0 + refused / served).min(2.0) / (1.0 - CUT) * exp(-growth * calm * calm / served);
        Some(if self == Self::Likely && calm == 0.0 { since } else { since + spacing * stretch })
    }
}

/// A call goes just after a refused one if it had only to wait for that refusal, and for a first backoff.
fn soon_ms(echo_ms: f64) -> f64 {
    2.0 * echo_ms + 80.0
}
