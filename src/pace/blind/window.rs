//! So many calls in each period, measured by filling the limit after it has reopened.

use serde::{Deserialize, Serialize};

use crate::pace::ledger::Ledger;
use crate::pace::traffic::{Traffic, counted_by};
use crate::pace::{Hold, LONG_AGO, NEVER, Report};
use crate::reason::Reason;

/// The most periods, and the most time if that is two periods or more, between two tries of one call more.
const LONGEST_REST: u32 = 8;
const LONGEST_REST_MS: f64 = 60_000.0;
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
    grid: Grid,
}

/// A wait in whole seconds leaves calls late for a window on the clock's grid, so one round tries the second before.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Grid {
    /// The least time in which the limit has reopened.
    Unknown(f64),
    LateBy(f64),
    Tried(f64),
    Off,
}

impl Window {
    /// `quota` calls filled the limit between two times, ever faster.
    pub fn new(quota: f64, from: f64, to: f64) -> Self {
        let mut ledger = Ledger::default();
        let shares = [(0.0, 1.0), (0.4, quota / 8.0), (0.7, quota / 3.0), (1.0, quota)];
        shares.iter().fold(0.0, |before: f64, &(part, sum)| {
            ledger.add(from + (to - from) * part, (sum.round() - before).max(0.0), 1_000.0);
            sum.round().max(before)
        });
        Self {
            quota: quota.max(1.0),
            period_ms: 1_000.0,
            above_ms: 0.0,
            agreed: 0,
            growth: 0.0,
            extra: 0.0,
            ledger,
            grid: Grid::Unknown(NEVER),
        }
    }

    /// `sent` is the run's count, and `echo_ms` how long a refusal takes to come back.
    pub fn hold(&self, sent: f64, echo_ms: f64, traffic: &Traffic, now: f64) -> Option<Hold> {
        let short = self.short(sent, now);
        let unreturned = self.ledger.since(now - self.period_ms) + 1.0 - self.quota;
        if unreturned > 0.0 && (short <= 0.0 || !self.may_exceed(sent)) {
            let until = self.back_at(unreturned, now) - self.head_start_ms(sent);
            return (until > now).then(|| Hold::guess(until, Reason::Paced));
        }
        // A call that has been out for longer than a refusal takes was served.
        let unsure = f64::from(traffic.in_flight).min(self.ledger.since(now - echo_ms));
        // Up to the quota calls go in bursts, and beyond it one at a time, at first.
        let most = match short > 0.0 {
            true => (1.0 + (self.extra - unsure).max(0.0) / 4.0).max((unsure - unreturned) / 3.0),
            false if self.agreed > 0 && sent < self.quota => self.quota,
            // The period is only an estimate until a second round has got through.
            false if self.agreed > 0 => 1.0 + 3.0 * (sent - unsure - self.quota).max(0.0),
            false => (1.0 + (sent - unsure) * (self.growth + (sent - unsure) / 150.0).min(0.7))
                .min(0.75 * (1.0 - short + unsure))
                .max(1.0),
        };
        let until = self.ledger.reaches(now - echo_ms, 1.0).min(traffic.last_sent) + echo_ms + 0.5;
        (unsure + 1.0 > most && until > now).then(|| Hold::for_answer(until, Reason::Paced))
    }

    /// Whether a run has gone so far beyond the quota that the limit is probably no window.
    pub fn is_overrun(&self, depth: f64) -> bool {
        self.extra > self.quota.max(2.0 * depth)
    }

    /// Whether a run of so many calls was as long as the quota says.
    pub fn is_filled_by(&self, count: f64) -> bool {
        (count - self.quota).abs() <= self.quota / 10.0
    }

    /// Whether the period is sure enough to wait for its end, after a run of so many calls.
    pub fn foretells_end(&self, count: f64) -> bool {
        self.agreed > 0 || (self.is_filled_by(count) && self.period_ms >= 5_000.0)
    }

    /// Whether the run ended with one call more than the quota, sent to see if that holds.
    pub fn was_tested(&self) -> bool {
        self.extra == 1.0
    }

    /// When so many of the last period's slots are back.
    fn back_at(&self, slots: f64, now: f64) -> f64 {
        self.ledger.reaches(now - self.period_ms, slots).min(now) + self.period_ms + 0.5
    }

    /// By how much the next round may be early, to start on a whole second.
    fn head_start_ms(&self, sent: f64) -> f64 {
        match self.grid {
            Grid::LateBy(ms) if sent == self.quota && self.agreed > 0 => ms,
            _ => 0.0,
        }
    }

    pub fn charge(&mut self, sent: f64, now: f64) {
        if self.head_start_ms(sent) > 0.0 {
            self.ledger.shift(-self.head_start_ms(sent));
            self.grid = Grid::Tried(now);
        }
        self.extra += f64::from(self.short(sent, now) > 0.0 && self.may_exceed(sent));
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

    /// Whether a paced call was refused that the quota had room for, and not as the first of a round.
    pub fn fell_short(&self, now: f64) -> bool {
        self.extra == 0.0 && self.ledger.since(now - self.period_ms / 2.0) >= (self.quota / 4.0).max(1.0)
    }

    /// The first refusal of a run that was paced. Returns when the calls that filled the limit began.
    pub fn refused_while_paced(&mut self, now: f64) -> f64 {
        if matches!(self.grid, Grid::Tried(at) if now - at < self.period_ms / 2.0) {
            self.grid = Grid::Off;
            return now;
        }
        let recent = self.ledger.since(now - self.period_ms);
        let start = self.filling_since(NEVER).min(now);
        if self.was_tested() {
            self.agreed += 1;
        } else if self.extra > 1.0 || self.fell_short(now) {
            (self.quota, self.agreed, self.above_ms) = (recent.max(self.quota / 2.0).round().max(1.0), 0, 0.0);
        }
        start
    }

    /// A measuring run of `count` calls began at `start` and was refused at `since`. Returns when, at the latest, the
    /// calls that filled the limit began.
    pub fn measured(&mut self, count: f64, start: f64, since: f64, is_first: bool) -> f64 {
        let end = since + self.period_ms / 50.0;
        let recent = self.ledger.between(since - self.period_ms, end);
        // A run that began just before a window ended has filled the next one.
        let boundary = (since / self.period_ms).floor() * self.period_ms;
        let straddled = boundary > start
            && count > self.quota
            && self.is_filled_by(self.ledger.between(boundary - self.period_ms / 50.0, end));
        // A sliding window still counts the last run's calls, and a slow run has filled several windows.
        let spans_windows = count >= 1.5 * self.quota && since - start > self.period_ms;
        let filled = match () {
            _ if is_first => count,
            _ if straddled => self.quota,
            _ if spans_windows && recent > 1.3 * self.quota => recent,
            _ if spans_windows => recent.min(self.quota),
            _ => count.max(recent.min(self.quota)),
        };
        let agrees = !is_first && self.is_filled_by(filled);
        self.quota = if agrees { filled.min(self.quota) } else { filled }.max(1.0);
        (self.agreed, self.above_ms) = (u32::from(agrees), 0.0);
        match agrees {
            true if count <= self.quota => start,
            true => self.filling_since(end).max(start).min(since),
            false => (start + since) / 2.0,
        }
    }

    /// When the last `quota` calls before `time` began.
    fn filling_since(&self, time: f64) -> f64 {
        let before = self.ledger.between(LONG_AGO, time) - self.quota;
        self.ledger.reaches(LONG_AGO, before.max(0.0) + 1.0)
    }

    /// The limit reopened at `at`, between `above_ms` and `within_ms` after the calls that filled it began.
    pub fn reopened(&mut self, above_ms: f64, within_ms: f64, growth: f64, at: f64) {
        self.above_ms = self.above_ms.max(above_ms);
        let first_above = |step: f64| ((self.above_ms / step).floor() + 1.0) * step;
        let round = ROUND_MS.map(first_above).into_iter().find(|&period| period <= within_ms + 50.0);

        if self.agreed <= 1 || self.period_ms <= self.above_ms {
            self.period_ms = round.unwrap_or(first_above(1_000.0));
        }
        // Only a window on the clock's grid reopens this early, and it gives back all of its slots.
        let is_early = within_ms < self.period_ms - 50.0;
        self.grid = match self.grid {
            Grid::Unknown(least_ms) if least_ms.min(within_ms) >= self.period_ms - 50.0 => {
                Grid::Unknown(least_ms.min(within_ms))
            }
            Grid::Off => Grid::Off,
            _ => Grid::LateBy((at % 1_000.0 - 20.0).max(0.0).floor()),
        };
        if is_early || (growth < 0.5 && self.agreed == 0) {
            self.ledger = Ledger::default();
            self.ledger.add(at, 1.0, self.period_ms);
        }
        (self.growth, self.extra) = (growth, 0.0);
    }

    /// Whether it is time to find out if the quota is larger.
    fn may_exceed(&self, sent: f64) -> bool {
        let rounds = f64::from(1 + (1 << self.agreed.min(16)).min(LONGEST_REST)) * (10.0 / self.quota).max(1.0);
        self.agreed == 0
            || self.extra > 0.0
            || sent >= self.quota * rounds.min((LONGEST_REST_MS / self.period_ms).max(2.0))
    }

    /// By how much one more call would pass the quota.
    fn short(&self, sent: f64, now: f64) -> f64 {
        let counted = if self.extra > 0.0 { self.quota } else { self.ledger.since(now - self.period_ms) };
        // A measuring run fills the limit however long that takes.
        1.0 + if self.agreed == 0 { sent } else { counted } - self.quota
    }
}
