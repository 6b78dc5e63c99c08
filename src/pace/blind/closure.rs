//! A closure: the time from a refusal until a call gets through again.

use serde::{Deserialize, Serialize};

use crate::pace::{Report, Ticket};

/// The least time that a probe is given to be refused.
const PROBE_MS: f64 = 350.0;
const LONGEST_PAUSE_MS: f64 = 60_000.0;
/// A closure younger than this is probed at each whole second.
const YOUNG_MS: f64 = 2_500.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Closure {
    pub since: f64,
    /// When its first refusal came, or that of its last probe. Calls sent after that are probes.
    pub refused_at: f64,
    /// When the call with that refusal was sent.
    refused_sent: f64,
    /// The limit was surely still closed at this time.
    pub closed_at: f64,
    pub reopens: f64,
    /// The end was stated by the server.
    pub stated: bool,
    /// The fewest calls in flight at which its calls were refused.
    pub depth: u32,
    /// How long a refusal takes to come back, with a margin.
    pub echo_ms: f64,
    pub refusals: u32,
    /// Calls that were served although they were sent after a refused one.
    passed: u32,
    /// When the first probe that is still out was sent, and how many are.
    pub probes: Option<(f64, u32)>,
}

impl Closure {
    pub fn new(ticket: &Ticket, report: &Report, stated: bool) -> Self {
        let (now, wait_ms) = (report.now, report.wait_ms.filter(|_| stated).unwrap_or(0.0));
        let rounding_ms = if wait_ms % 1_000.0 == 0.0 { wait_ms.min(1_000.0) } else { 10.0 };
        Self {
            since: now,
            refused_at: now,
            refused_sent: report.sent,
            closed_at: report.sent + wait_ms - rounding_ms,
            reopens: now + wait_ms,
            stated,
            depth: ticket.depth,
            echo_ms: 1.5 * report.round_trip_ms() + 15.0,
            refusals: 1,
            passed: 0,
            probes: None,
        }
    }

    pub fn sure_length_ms(&self) -> f64 {
        self.closed_at - self.since
    }

    /// Takes in the refusal of a call that was already on its way.
    pub fn widen(&mut self, other: &Closure) {
        self.depth = self.depth.min(other.depth);
        self.closed_at = self.closed_at.max(other.closed_at);
        self.refusals += 1;
    }

    /// Takes in the refusal of a probe.
    pub fn prolong(&mut self, other: Closure) {
        *self = Self { since: self.since, depth: self.depth, refusals: self.refusals + 1, ..other };
    }

    pub fn note_served(&mut self, sent: f64) {
        self.passed += u32::from(sent > self.refused_sent);
    }

    /// Whether so many calls got through it that it was none.
    pub fn is_porous(&self) -> bool {
        self.passed >= 2 * self.refusals + 2
    }

    pub fn probe(&mut self, now: f64) {
        self.probes.get_or_insert((now, 0)).1 += 1;
    }

    /// When a probe that is still out can be taken as served.
    pub fn probe_passes_at(&self) -> Option<f64> {
        self.probes.map(|(sent, _)| sent + self.echo_ms.max(PROBE_MS))
    }

    /// The soonest time for the next probe. Pauses grow with the closure.
    pub fn soonest_probe(&self) -> f64 {
        self.refused_at + ((self.refused_at - self.since) / 2.0).min(LONGEST_PAUSE_MS)
    }

    /// A window ends on a whole second, counted by the clock or from `start`, when it began to fill.
    pub fn next_whole_second(&self, start: f64) -> f64 {
        let whole = |origin: f64, after: f64| origin + ((after - origin) / 1_000.0).ceil() * 1_000.0 + 5.0;
        let is_young = self.refused_at - self.since < YOUNG_MS;
        let from_start = whole(start, if is_young { self.refused_sent + 10.0 } else { self.soonest_probe() });
        from_start.min(whole(0.0, self.soonest_probe())).max(self.refused_at)
    }
}
