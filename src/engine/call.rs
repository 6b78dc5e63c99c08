//! One call: what it is, where it stands, and how long it can still wait.

use std::rc::Rc;

use super::backoff;
use super::order::{Place, rank};
use super::protocol::{Outcome, Output};
use crate::config::options::Options;
use crate::decide::{LONGEST_WAIT_MS, Processed};
use crate::pace::{Ask, NEVER};
use crate::reason::Reason;
use crate::share::Flight;
use crate::target::{Target, fingerprint};

const RETRIES: u32 = 4;
/// The part of the time to its deadline that a call spends on a turn that is only an estimate.
const GUESSING_SHARE: f64 = 0.8;

pub enum Stage {
    /// The engine waits to see its request's body, or has yet to place it.
    New,
    /// It waits for its turn, in the class with this key.
    Queued(u64),
    /// Its turn stands once the store has taken note of it.
    Offered,
    Sent(Flight),
    /// The engine waits to see its response's body.
    Peeking(Flight, Head),
    /// It sits out a wait of its own.
    Sleeping,
}

/// A response, less its body.
pub struct Head {
    pub status: u16,
    pub headers: String,
    pub redirected: bool,
    /// It has been counted towards an outage.
    pub counted: bool,
}

pub struct Call {
    pub id: u64,
    /// Its place among the engine's calls, which a retry keeps.
    pub arrival: u64,
    pub target: Target,
    pub options: Options,
    pub ask: Rc<Ask>,
    /// The key of its account.
    pub account: u64,
    pub one_shot: bool,
    pub listen: bool,
    pub deadline: f64,
    pub stage: Stage,
    pub timer: f64,
    /// When its present wait began.
    pub since: f64,
    /// The present wait has a reason, and counts as waiting. A trip to the store does not.
    pub held: bool,
    pub waited_ms: f64,
    /// How much of its retry schedule it has used, in backoff or parked.
    pub trouble_ms: f64,
    pub faults: u32,
    /// Faults of a kind that has a lower bound of its own.
    pub bounded_faults: u32,
    pub refusals: u32,
    /// Those that may be its own fault. A caller who set `maxWaitMs` has said how long to go on, so has none.
    pub own_refusals: u32,
    /// How it would end now.
    pub outcome: Outcome,
}

impl Call {
    pub fn new(id: u64, arrival: u64, target: Target, mut options: Options, now: f64) -> Box<Self> {
        let account = options.account.unwrap_or(target.account);
        let ask = Ask {
            route: target.route,
            family: target.family,
            scope: options.scope.or(target.scope),
            own_scope: options.scope.is_some(),
            label: [&target.method, " ", &target.path].concat(),
            cost: std::mem::take(&mut options.cost),
            limit: options.limit,
            presumed_limit: target.profile.limit,
            refills_evenly: target.profile.refills_evenly,
            is_web: options.is_web,
        };
        Box::new(Self {
            id,
            arrival,
            ask: Rc::new(ask),
            account: fingerprint(&[target.origin.as_bytes(), &account.to_le_bytes()]),
            one_shot: false,
            listen: false,
            deadline: now + options.deadline_ms.unwrap_or(NEVER),
            target,
            options,
            stage: Stage::New,
            timer: NEVER,
            since: now,
            held: false,
            waited_ms: 0.0,
            trouble_ms: 0.0,
            faults: 0,
            bounded_faults: 0,
            refusals: 0,
            own_refusals: 0,
            outcome: Outcome {
                ok: false,
                reason: Reason::Cancelled,
                processed: Processed::No,
                attempts: 0,
                waited_ms: 0,
                retry_at: None,
                status: None,
                code: None,
                request_id: None,
            },
        })
    }

    pub fn read_body(&mut self, body: &str) {
        self.target.read_body(body);
        Rc::make_mut(&mut self.ask).scope = self.options.scope.or(self.target.scope);
    }

    /// The reservation of the attempt that is in flight, if one is.
    pub fn take_flight(&mut self) -> Option<Flight> {
        match std::mem::replace(&mut self.stage, Stage::New) {
            Stage::Sent(flight) => Some(flight),
            stage => {
                self.stage = stage;
                None
            }
        }
    }

    pub fn repeatable(&self) -> bool {
        self.options.safe.unwrap_or(self.target.repeatable)
    }

    /// The number of retries that its caller or its profile set.
    pub fn given_retries(&self) -> Option<u32> {
        self.options.retries.or(self.target.profile.retries)
    }

    pub fn retries(&self) -> u32 {
        self.given_retries().unwrap_or(RETRIES)
    }

    /// What is left of the time that its own retries could take.
    pub fn schedule_left_ms(&self) -> f64 {
        backoff::span_ms(self.target.profile.backoff, self.retries()) - self.trouble_ms
    }

    /// What has the host make its next attempt.
    pub fn next_send(&self, now: f64) -> Output {
        let own = self.options.timeout_ms.or(self.target.profile.timeout_ms).unwrap_or(NEVER);
        let ms = own.min(self.deadline - now);
        let timeout_ms = ms.is_finite().then(|| ms.ceil().max(1.0) as u64);
        Output::Send { call: self.id, attempt: self.outcome.attempts + 1, timeout_ms, repeatable: self.repeatable() }
    }

    /// Its place in a queue.
    pub fn place(&self) -> Place {
        (rank(-self.options.priority), self.arrival, self.id)
    }

    pub fn begin_wait(&mut self, now: f64) {
        self.end_wait(now);
        self.since = now;
    }

    pub fn end_wait(&mut self, now: f64) {
        if std::mem::take(&mut self.held) {
            self.waited_ms += now - self.since;
        }
    }

    /// When its present wait must be over, by the caller's bounds.
    pub fn waits_until(&self) -> f64 {
        self.allowed_until().min(self.deadline)
    }

    /// When it stops waiting for a turn that is only an estimate, and is sent.
    pub fn guesses_until(&self) -> f64 {
        self.allowed_until().min(self.since + (self.deadline - self.since) * GUESSING_SHARE)
    }

    /// The longest single wait that it sits out.
    pub fn patience_ms(&self, now: f64) -> f64 {
        let single = if self.options.max_wait_ms.is_some() { NEVER } else { LONGEST_WAIT_MS };
        (self.waits_until() - now).min(single)
    }

    /// Why it cannot wait until `until`.
    pub fn impatience(&self, until: f64) -> Reason {
        if until >= self.deadline && self.deadline <= self.allowed_until() {
            Reason::Deadline
        } else {
            Reason::WaitTooLong
        }
    }

    fn allowed_until(&self) -> f64 {
        self.since + self.options.max_wait_ms.map_or(NEVER, |most| most - self.waited_ms)
    }
}
