//! So many calls in each period, measured by filling the limit after it has reopened.

use serde::{Deserialize, Serialize};

use crate::pace::ledger::Ledger;
use crate::pace::traffic::{Traffic, counted_by};
use crate::pace::{Hold, Report};
use crate::reason::Reason;

/// The most periods that pass between two tries of one call more.
const LONGEST_REST: u32 = 8;
/// The lengths that people choose for windows are multiples of these, the first most of all.
const ROUND_MS: [f64; 5] = [60_000.0, 30_000.0, 10_000.0, 5_000.0, 1_000.0];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Window {
    pub quota: f64,
    pub period_ms: f64,
    /// The period is surely longer than this.
    above_ms: f64,
    /// In how many runs in a row the quota held. At 0 the next run measures it.
    pub agreed: u32,
    /// How many more calls may be in flight for each that a measuring run has had served.
    growth: f64,
    /// Calls of this run that were sent beyond the quota.
    extra: f64,
    ledger: Ledger,
}

impl Window {
    pub fn new(quota: f64) -> Self {
        Self {
            quota: quota.max(1.0),
            period_ms: 1_000.0,
            above_ms: 0.0,
            agreed: 0,
            growth: 0.0,
            extra: 0.0,
            ledger: Ledger::default(),
        }
    }

    /// `sent` and `served` are the run's counts.
    pub fn hold(&self, sent: f64, served: f64, traffic: &Traffic, now: f64) -> Option<Hold> {
        let in_flight = f64::from(traffic.in_flight);
        let short = self.short(sent, now);
        let rested = sent >= f64::from(1 + (1 << self.agreed.min(16)).min(LONGEST_REST)) * self.quota;
        if self.agreed > 0 && short > 0.0 && self.extra == 0.0 && !rested {
            return Some(Hold::guess(self.back_at(short, now), Reason::Paced));
        }
        // Up to the quota calls go in bursts, and beyond it one at a time, at first.
        let most = match short > 0.0 {
            true => 1.0 + (self.extra - in_flight).max(0.0) / 4.0,
            false if self.agreed > 0 => self.quota,
            false => (1.0 + served * self.growth).min(0.75 * (1.0 - short + in_flight)).max(1.0),
        };
        // Slow answers must not keep calls under the rate that the limit is thought to allow.
        let spacing = self.period_ms / (self.quota + self.extra);
        let slow = traffic.is_slow(Some(self.period_ms));
        let until = traffic.last_sent + if slow { spacing } else { spacing.max(2.0 * traffic.round_trip_ms + 50.0) };
        (in_flight + 1.0 > most && until > now).then(|| Hold::for_answer(until, Reason::Paced))
    }

    /// When so many of the last period's slots are back.
    pub fn back_at(&self, slots: f64, now: f64) -> f64 {
        self.ledger.reaches(now - self.period_ms, slots).min(now) + self.period_ms + 0.5
    }

    pub fn charge(&mut self, sent: f64, now: f64) {
        self.extra += f64::from(self.short(sent, now) > 0.0);
        self.ledger.forget_before(now - 3.0 * self.period_ms);
        self.ledger.add(now, 1.0, self.period_ms);
    }

    pub fn served(&mut self, report: &Report) {
        let counted = counted_by(report, Some(0.9 * report.round_trip_ms()), self.period_ms);
        self.ledger.postpone(report.sent, counted, 1.0, self.period_ms);
    }

    pub fn refund(&mut self, report: &Report) {
        self.ledger.refund(report.sent, 1.0);
    }

    /// The first refusal of a run that was paced. Returns when the calls that filled the limit began.
    pub fn refused_while_paced(&mut self, now: f64) -> f64 {
        let recent = self.ledger.since(now - self.period_ms);
        let all = self.ledger.since(now - 3.0 * self.period_ms);
        if self.extra == 1.0 {
            self.agreed += 1;
        } else if self.extra > 1.0 || recent >= (self.quota / 4.0).max(1.0) {
            (self.quota, self.agreed, self.above_ms) = (recent.max(self.quota / 2.0).round().max(1.0), 0, 0.0);
        }
        self.ledger.reaches(now - 3.0 * self.period_ms, (all - self.quota + 1.0).max(1.0)).min(now)
    }

    /// A measuring run ended with so many calls served.
    pub fn measured(&mut self, served: f64, is_first: bool) {
        let agrees = !is_first && (served - self.quota).abs() <= self.quota / 10.0;
        (self.agreed, self.above_ms) = if agrees { (1, self.above_ms) } else { (0, 0.0) };
        self.quota = served.max(1.0);
    }

    /// The limit reopened at `at`, between `above_ms` and `within_ms` after the calls that filled it began.
    pub fn reopened(&mut self, above_ms: f64, within_ms: f64, growth: f64, at: f64) {
        self.above_ms = self.above_ms.max(above_ms);
        let first_above = |step: f64| ((self.above_ms / step).floor() + 1.0) * step;
        let round = ROUND_MS.map(first_above).into_iter().find(|&period| period <= within_ms + 50.0);
        let old_ms = self.period_ms;
        if self.agreed <= 1 || self.period_ms <= self.above_ms {
            self.period_ms = round.unwrap_or(first_above(1_000.0));
        }
        // Only a window on the clock's grid reopens this early, and it gives back all of its slots.
        if within_ms < self.period_ms - 50.0 || self.agreed == 0 || old_ms != self.period_ms {
            self.ledger = Ledger::default();
            self.ledger.add(at, 1.0, self.period_ms);
        }
        (self.growth, self.extra) = (growth, 0.0);
    }

    /// By how much one more call would pass the quota.
    fn short(&self, sent: f64, now: f64) -> f64 {
        let counted = if self.extra > 0.0 { self.quota } else { self.ledger.since(now - self.period_ms) };
        // A measuring run fills the limit however long that takes.
        1.0 + if self.agreed == 0 { sent } else { counted } - self.quota
    }
}
