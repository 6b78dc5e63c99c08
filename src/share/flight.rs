//! Attempts in this process's time, and their reports in the record's.

use std::rc::Rc;

use crate::pace::{Ask, BRIEF_LEASE_MS, Record, Report, Ticket, is_ample};
use crate::reading::{Reading, StatedLimit, Unit, Verdict};

/// A larger difference between two readings of one time means that the record's clock has changed.
const SAME_CLOCK_MS: f64 = 100.0;

/// One moment on this process's monotonic clock and on the record's, and the process's name in the record.
#[derive(Clone, Copy)]
pub struct Now {
    pub local: f64,
    pub record: f64,
    pub owner: u32,
}

impl Now {
    /// How far the record's clock is ahead of this process's.
    pub fn shift(self) -> f64 {
        self.record - self.local
    }
}

/// An attempt that a record has admitted.
pub struct Flight {
    ask: Rc<Ask>,
    ticket: Ticket,
    pub sent: f64,
    charged: f64,
}

impl Flight {
    pub fn new(ask: Rc<Ask>, ticket: Ticket, now: Now) -> Self {
        Self { ask, ticket, sent: now.local, charged: now.record }
    }
}

pub struct Answer {
    pub reading: Reading,
    /// The wait that it stated or implied, and the jitter for that.
    pub wait: Option<(f64, f64)>,
}

/// An attempt that has ended. It is kept until the store has it, since a conflict means settling it again.
pub struct Landing {
    pub flight: Flight,
    pub answer: Option<Answer>,
    pub at: f64,
    pub wall: f64,
}

impl Landing {
    pub fn states_wait(&self) -> bool {
        self.answer.as_ref().is_some_and(|answer| answer.wait.is_some())
    }

    /// Whether other processes must hear of it at once.
    pub fn is_urgent(&self) -> bool {
        let refused = |answer: &Answer| answer.reading.verdict.refusal().is_some();
        self.states_wait() || self.answer.as_ref().is_some_and(refused)
    }

    /// Whether it is a quick success that is far from its limits, none of which counts calls in flight.
    pub fn is_routine(&self) -> bool {
        let (Flight { ask, sent, .. }, Some(Answer { reading, wait: None })) = (&self.flight, &self.answer) else {
            return false;
        };
        let is_far = |stated: &StatedLimit| {
            let (size, cost) = (stated.limit.unwrap_or(0.0), stated.cost.unwrap_or(1.0));
            stated.unit != Unit::Concurrency && stated.remaining.is_none_or(|left| is_ample(left, size, cost))
        };
        reading.verdict == Verdict::Success
            && reading.limits.iter().all(is_far)
            && self.at - sent < BRIEF_LEASE_MS / 4.0
            && ask.limit.or(ask.presumed_limit).is_none_or(|limit| limit.concurrency.is_none())
    }

    /// Whether the store need not hear of it.
    pub fn is_no_news(&self, record: &Record, now: Now) -> bool {
        record.can_do_without(&self.flight.ticket, now.record) && self.is_routine()
    }

    /// Whether the store needs only to hear, some time, that it was sent.
    pub fn can_be_logged_later(&self) -> bool {
        let states_nothing = self.answer.as_ref().is_some_and(|answer| answer.reading.limits.is_empty());
        self.flight.ticket.is_unlogged() && self.is_routine() && states_nothing
    }

    pub fn settle(&self, record: &mut Record, now: Now) {
        let Flight { ask, ticket, sent, charged } = &self.flight;
        let (sent, landed) = (sent + now.shift(), self.at + now.shift());
        let wait = self.answer.as_ref().and_then(|answer| answer.wait);
        let report = Report {
            owner: now.owner,
            // The record finds a charge by its exact time.
            sent: if (sent - charged).abs() < SAME_CLOCK_MS { charged.min(landed) } else { sent },
            now: landed,
            wall: self.wall,
            reading: self.answer.as_ref().map(|answer| &answer.reading),
            wait_ms: wait.map(|wait| wait.0),
            jitter_ms: wait.map_or(0.0, |wait| wait.1),
        };
        record.settle(ask, ticket, &report);
    }
}
