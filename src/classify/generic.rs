//! The verdict on an answer from any API, by the shape of what it says.

use super::vocabulary::Sayings;
use super::waits::{implied, is_used_up, latest};
use crate::decide::LONGEST_WAIT_MS;
use crate::read::body::Body;
use crate::read::evidence::Evidence;
use crate::read::head::Head;
use crate::read::time::HOUR_MS;
use crate::reading::{Moment, Reach, StatedLimit, Unit, Verdict};
use crate::target::Target;

const FAULT: Verdict = Verdict::Fault { repeatable: false, most_retries: None };

/// All that was read from one answer.
pub struct Facts<'a> {
    pub target: &'a Target,
    pub status: u16,
    pub head: &'a Head<'a>,
    pub body: &'a Body<'a>,
    pub limits: &'a [StatedLimit],
    pub wait: Option<Moment>,
    pub server_now: f64,
}

/// A verdict and the ground for it.
type Finding = (Verdict, &'static str);

pub fn verdict(facts: &Facts, evidence: &mut Evidence) -> Verdict {
    let (verdict, ground) = if facts.status < 400 { (Verdict::Success, "it is no error") } else { facts.failure() };
    evidence.note(|| format!("status {}: {ground}", facts.status));
    verdict
}

/// Whether the body of an error with this status can change its verdict or its wait.
pub fn may_turn_on_body(status: u16) -> bool {
    !matches!(status, 404 | 405 | 410 | 411 | 414..=417)
}

impl Facts<'_> {
    #[inline(never)]
    fn failure(&self) -> Finding {
        let codes = [self.head.code.as_slice(), &self.body.codes].concat();
        let labels = [&self.head.labels[..], &self.body.labels[..]].concat();
        let sayings = Sayings::new(&codes, &self.body.messages, &labels);
        match self.sign_of_refusal(&sayings) {
            Some(sign) => self.refusal(&sayings, sign),
            None => self.error(&sayings),
        }
    }

    fn has_wait_header(&self) -> bool {
        self.head.waits.iter().any(|wait| wait.delay_ms(self.server_now) > 0.0)
    }

    fn should_retry(&self) -> Option<bool> {
        self.head.should_retry.or(self.body.should_retry)
    }

    /// Taking an ordinary error for a refusal would send a POST twice, so weak signs count only for a repeatable call.
    fn sign_of_refusal(&self, sayings: &Sayings) -> Option<&'static str> {
        let status = self.status;
        if status == 429 {
            return Some("a limit refused the call");
        }
        // Any other 5xx may come from halfway through the work, whatever limit it names.
        if !may_turn_on_body(status) || (status >= 500 && !matches!(status, 503 | 509 | 529)) {
            return None;
        }
        let (has_wait, is_used_up) = (self.has_wait_header(), self.limits.iter().any(is_used_up));
        let headers_decide = match status {
            402 => is_used_up,
            403 => is_used_up || (has_wait && self.target.repeatable),
            400 | 503 => is_used_up && has_wait,
            418 => has_wait && self.target.repeatable,
            420 => is_used_up || has_wait || self.target.repeatable,
            _ => false,
        };
        if sayings.have_throttle_code() {
            Some("its code says that a limit refused the call")
        } else if self.head.refused && !sayings.give_another_cause() {
            Some("a header says that a limit refused the call")
        } else if sayings.sound_throttled() && (self.wait.is_some() || is_used_up || status == 420) {
            Some("its message says that a limit refused the call, and a wait or a count bears it out")
        } else if sayings.sound_throttled() && self.target.repeatable {
            Some("its message says that a limit refused the call, which is safe to repeat")
        } else if headers_decide && !sayings.give_another_cause() {
            Some("its headers say that a limit refused the call, and its body gives no other cause")
        } else if status == 403 && sayings.have_long_period_code() {
            Some("its code says that a daily or monthly limit refused the call")
        } else {
            None
        }
    }

    /// Tells "slow down" from "spent".
    fn refusal(&self, sayings: &Sayings, sign: &'static str) -> Finding {
        let told = self.wait.or_else(|| latest(&self.body.resets, self.server_now));
        let wait_ms = told.or_else(|| implied(self.limits, self.server_now)).map(|wait| wait.delay_ms(self.server_now));
        let is_near = |ms: f64| ms <= LONGEST_WAIT_MS;
        let is_long_and_out = |limit: &StatedLimit| {
            is_used_up(limit)
                && limit.window_ms.is_some_and(|ms| ms > HOUR_MS)
                && !told.or(limit.reset).is_some_and(|reset| is_near(reset.delay_ms(self.server_now)))
        };
        let comes_back_soon = wait_ms.is_some_and(is_near);
        if sayings.say_too_large() {
            (Verdict::Rejected { maybe_processed: false }, "the call alone is larger than the limit")
        } else if self.limits.iter().any(is_long_and_out) {
            (Verdict::Spent(Reach::Limit), "a limit of more than an hour is used up, with no near reset")
        } else if !comes_back_soon && sayings.name_long_period() {
            (Verdict::Spent(Reach::Limit), "it names a limit of a day or more, with no near reset")
        } else if !comes_back_soon && sayings.name_money() {
            (Verdict::Spent(Reach::Limit), "it names credit or a budget, with no near reset")
        } else if wait_ms.is_some_and(|ms| ms > HOUR_MS) && sayings.name_quota() {
            (Verdict::Spent(Reach::Limit), "it names a quota that is more than an hour from its reset")
        } else if self.should_retry() == Some(false) && wait_ms.is_none() {
            (Verdict::Rejected { maybe_processed: false }, "the server says not to retry")
        } else {
            (Verdict::Throttled(self.reach(sayings)), sign)
        }
    }

    fn reach(&self, sayings: &Sayings) -> Reach {
        match self.limits.iter().find(|limit| is_used_up(limit)) {
            Some(limit) if limit.unit == Unit::Concurrency => Reach::Concurrency,
            Some(_) => Reach::Limit,
            None if sayings.name_locked_object() => Reach::Call,
            None if sayings.name_concurrency() => Reach::Concurrency,
            None => Reach::Limit,
        }
    }

    fn error(&self, sayings: &Sayings) -> Finding {
        let rejected = Verdict::Rejected { maybe_processed: self.status >= 500 };
        let is_key_in_use = || self.target.has_idempotency_key && (sayings.say_nothing() || sayings.say_in_progress());
        match self.status {
            _ if self.should_retry() == Some(false) => (rejected, "the server says not to retry"),
            _ if self.head.invites_any_method => {
                (Verdict::Fault { repeatable: true, most_retries: None }, "the server says to retry")
            }
            _ if self.should_retry() == Some(true) => (FAULT, "the server says that a retry can help"),
            _ if self.head.replayed => (rejected, "it is the stored answer to this idempotency key"),
            409 if is_key_in_use() => (FAULT, "the first request with this idempotency key is still running"),
            409 | 413 | 423 if self.has_wait_header() => (FAULT, "it comes with a wait, so it may pass"),
            // Other calls may cost less, or draw on another balance, so this holds none of them back.
            400 | 402 | 403 if sayings.name_credit_or_quota() && (self.status != 400 || sayings.name_money()) => {
                (Verdict::Spent(Reach::Call), "it names credit or a quota")
            }
            501 | 505 | 506 | 508 | 510 | 511 => (rejected, "a server error that does not pass"),
            408 | 425 | 500..=599 => (FAULT, "a failure that may pass"),
            _ => (rejected, "no repeat will change it"),
        }
    }
}
