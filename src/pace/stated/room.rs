//! How much of a gauge is left, by both counts.

use super::{Gauge, NEVER, Sight};
use crate::pace::is_ample;
use crate::pace::traffic::Traffic;
use crate::reading::Unit;

/// A window may have opened so long before the calls of the start that showed it. A rounded reset covers as much.
const START_MS: f64 = 450.0;

/// How much of a gauge is left.
pub struct Room {
    /// By our own count.
    pub own: f64,
    /// By the server's last count, less what was sent since.
    pub seen: f64,
    /// What has come back since that count.
    pub credit: f64,
}

impl Room {
    pub fn left(&self) -> f64 {
        self.own.min(self.seen + self.credit)
    }
}

impl Gauge {
    /// Whether it is far off, or would be with so much more of its size left.
    pub fn is_ample(&self, traffic: &Traffic, now: f64, more: f64) -> bool {
        self.room(traffic, now)
            .is_some_and(|room| is_ample(room.left() + more * self.size, self.size, self.usual_cost()))
    }

    pub(super) fn room(&self, traffic: &Traffic, now: f64) -> Option<Room> {
        let sight = self.sight?;
        let aged = if now >= self.strangers_return(traffic) { traffic.own_strangers } else { 0 };
        let [strangers, aged] = [traffic.strangers - aged, aged].map(|calls| f64::from(calls) * self.usual_cost());
        // Calls sent before the sight are in it, unless they were overtaken. Our own count covers that case, once
        // its window is confirmed. But it knows nothing of what others spend, or of what calls really cost.
        let is_exact = self.unit == Unit::Requests && !self.shows_others(now);
        let (is_slow, used) = (traffic.is_slow(self.window_ms()), self.used(now));
        let unseen = if (is_exact && self.confirmed) || is_slow { self.spent - sight.mark } else { NEVER };
        // What the sight holds beyond our own count is most likely the strangers, whose answers are far off.
        let shown = if is_exact && is_slow { (self.size - sight.remaining - used).max(0.0) } else { 0.0 };
        Some(Room {
            own: self.size.max(1.0) - used - strangers,
            seen: sight.remaining - self.flying.min(unseen) - (strangers - shown).max(0.0),
            credit: self.came_back(&sight, now) + aged,
        })
    }

    /// How much is spent by our own count.
    pub(super) fn used(&self, now: f64) -> f64 {
        match &self.refill {
            Some(refill) => refill.debt(now),
            None => self.ledger.since(now - self.window_ms().unwrap_or(NEVER)),
        }
    }

    /// When the slots come back of calls that went before this gauge was known, and are not yet in its ledger.
    pub(super) fn strangers_return(&self, traffic: &Traffic) -> f64 {
        match (self.sight, self.window_ms()) {
            (Some(sight), Some(window)) if traffic.own_strangers > 0 => {
                let unseen_ms = if sight.grain_ms() <= 1.0 { START_MS } else { 0.0 };
                (traffic.stranger_sent + 1.04 * window + unseen_ms).max(sight.reset.map_or(NEVER, |reset| reset.latest))
            }
            _ => NEVER,
        }
    }

    /// How much is expected to have come back since a sight.
    pub(super) fn came_back(&self, sight: &Sight, now: f64) -> f64 {
        match (&self.refill, self.window_ms()) {
            (Some(refill), _) => (now - sight.counted).max(0.0) * refill.per_ms / self.crowding(now),
            (None, Some(window)) => {
                let (from, opens) = self.returns_after(sight);
                if now < opens { 0.0 } else { self.ledger.between(from - window, now - window) }
            }
            (None, None) => 0.0,
        }
    }

    /// From when a window's slots are due to count as returns, and when the first of them can be relied on.
    pub(super) fn returns_after(&self, sight: &Sight) -> (f64, f64) {
        let Some(reset) = sight.reset.filter(|_| !self.rolling) else { return (sight.counted, sight.counted) };
        let is_exact = sight.is_rounded_date()
            && !self.rounds_up
            && self.stated_window_ms.is_none_or(|window| sight.is_on_grid(window) && self.span_ms <= window);
        (sight.counted.max(reset.earliest), if is_exact { reset.latest } else { reset.earliest })
    }
}
