//! A wait that the server stated, and that holds for other calls too.

use serde::{Deserialize, Serialize};

use super::{Hold, Report, Turn};
use crate::decide::LONGEST_WAIT_MS;
use crate::reading::Verdict;
use crate::reason::Reason;

const CHECK_EVERY_MS: f64 = 60_000.0;
const CHECK_STATED_EVERY_MS: f64 = 600_000.0;
/// How long a spent quota is remembered if the server does not say when it returns.
const UNDATED_MS: f64 = 3_600_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Cause {
    Throttled,
    Unavailable,
    Spent,
    SpentUndated,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Block {
    pub until: f64,
    /// Waited on top, by calls that have the time.
    jitter_ms: f64,
    cause: Cause,
    check_every_ms: f64,
    /// When one call may find out whether a block too long to sit out still stands.
    check_at: f64,
}

impl Block {
    /// The block that an answer calls for, if any.
    pub fn from_report(report: &Report) -> Option<Self> {
        let reading = report.reading?;
        let (cause, wait_ms) = match (reading.verdict, report.wait_ms) {
            (Verdict::Spent(_), None) => (Cause::SpentUndated, UNDATED_MS),
            (Verdict::Spent(_), Some(wait)) => (Cause::Spent, wait),
            (Verdict::Throttled(_), Some(wait)) => (Cause::Throttled, wait),
            (Verdict::Fault { .. }, Some(wait)) => (Cause::Unavailable, wait),
            _ => return None,
        };
        let told_to_wait = reading.wait.is_some_and(|wait| cause != Cause::Spent || !wait.absolute);
        let interval = if told_to_wait { CHECK_STATED_EVERY_MS } else { CHECK_EVERY_MS };
        (wait_ms > 0.0).then_some(Self {
            until: report.now + wait_ms,
            jitter_ms: report.jitter_ms,
            cause,
            check_every_ms: interval,
            check_at: report.now + interval,
        })
    }

    /// Puts this block in `slot`, unless a longer one is there.
    pub fn impose(self, slot: &mut Option<Block>) {
        if slot.is_none_or(|old| old.until < self.until) {
            *slot = Some(self);
        }
    }

    pub fn hold(&self, turn: &Turn) -> Option<Hold> {
        if turn.now >= self.until + self.jitter_ms || self.lets_check(turn) {
            return None;
        }
        if turn.now >= self.until {
            return Some(Hold::guess(self.until + self.jitter_ms, Reason::RateLimited));
        }
        Some(match self.cause {
            Cause::Throttled => Hold::firm(self.until, Reason::RateLimited),
            Cause::Unavailable => Hold::firm(self.until, Reason::Outage),
            Cause::Spent => Hold::firm(self.until, Reason::QuotaSpent),
            Cause::SpentUndated => Hold::firm(self.check_at, Reason::QuotaSpent),
        })
    }

    /// Notes that a call went, and returns whether the block still stands, so that the call is its check.
    pub fn passed_by(&mut self, now: f64) -> bool {
        self.check_at = now + self.check_every_ms;
        now < self.until
    }

    /// Whether `other` could be the same limit's refusal.
    pub fn resembles(&self, other: &Block) -> bool {
        self.cause == other.cause && (self.cause == Cause::SpentUndated || (self.until - other.until).abs() < 1_500.0)
    }

    pub fn shifted(self, by: f64) -> Self {
        Self { until: self.until + by, check_at: self.check_at + by, ..self }
    }

    fn lets_check(&self, turn: &Turn) -> bool {
        let too_long = match self.cause {
            Cause::Spent | Cause::SpentUndated => true,
            _ => self.until - turn.now > turn.patience_ms.max(LONGEST_WAIT_MS),
        };
        too_long && turn.earlier == 0 && turn.now >= self.check_at
    }
}
