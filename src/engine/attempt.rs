//! What follows an attempt: the call ends, or sleeps and is sent again.

use super::call::{Call, Head, Stage};
use super::outage::Fault;
use super::protocol::Output;
use super::{Engine, backoff};
use crate::classify::{LONGEST_ERROR_BODY, Response, classify, stated_wait_ms};
use crate::decide::{Failure, Processed, Ruling, rule_on_answer, rule_on_failure};
use crate::headers::Headers;
use crate::reading::{Reading, Verdict};
use crate::reason::Reason;
use crate::share::{Answer, Flight};

const ERROR_BODY_MS: u64 = 1_000;
/// Bounds on a successful body in which the profile says that errors hide.
const SUCCESS_BODY: (usize, u64) = (8 * 1024 * 1024, 10_000);
/// How much of a response is kept in memory while its call waits, to free the connection.
const HELD_BODY: usize = 1024 * 1024;
const MOST_OWN_REFUSALS: u32 = 20;
const MOST_REFUSALS: u32 = 100;

/// Why an attempt did not serve its call.
#[derive(Default)]
struct Setback {
    /// The wait that the server stated, and the jitter for it.
    wait: Option<(f64, f64)>,
    most_retries: Option<u32>,
    /// It is a fault that passes for a refusal, so it need not use one of the default retries.
    is_shed: bool,
}

impl Engine {
    pub(super) fn answered(&mut self, mut call: Box<Call>, mut head: Head) {
        let Some(flight) = call.take_flight() else { return self.keep(call) };
        if let Some(reading) = self.read(&call, &head, None) {
            return self.judge(call, flight, &head, reading);
        }
        let likely = self.read(&call, &head, Some(""));
        // A slow body must not delay what the headers already show.
        let local = &mut self.accounts.get(call.account).local;
        match likely.map(|reading| (reading.verdict, reading.wait)) {
            Some((Verdict::Throttled(_) | Verdict::Spent(_), _) | (Verdict::Fault { .. }, Some(_))) => {
                local.peeking.push((call.id, call.ask.clone()))
            }
            Some((Verdict::Fault { .. }, None)) => {
                local.outages.fault(call.ask.route, call.id, Fault::Answered, self.time.now);
                head.counted = true;
                self.stir(call.account);
            }
            _ => {}
        }
        let (max_bytes, max_ms) = if head.status < 400 { SUCCESS_BODY } else { (LONGEST_ERROR_BODY, ERROR_BODY_MS) };
        let max_ms = max_ms.min((call.deadline - self.time.now) as u64);
        self.outbox.push(Output::ShowResponse { call: call.id, max_bytes, max_ms });
        call.outcome.status = Some(head.status);
        call.stage = Stage::Peeking(flight, head);
        self.keep(call);
    }

    pub(super) fn read_response(&mut self, mut call: Box<Call>, body: &str) {
        match std::mem::replace(&mut call.stage, Stage::New) {
            Stage::Peeking(flight, head) => {
                let reading = self.read(&call, &head, Some(body)).expect("an answer with its body can be read");
                self.judge(call, flight, &head, reading);
            }
            stage => {
                call.stage = stage;
                self.keep(call);
            }
        }
    }

    #[inline(never)]
    pub(super) fn failed(&mut self, mut call: Box<Call>, failure: Failure, redirected: bool) {
        let Some(flight) = call.take_flight() else { return self.keep(call) };
        self.land(&call, flight, None);
        (call.outcome.status, call.outcome.code, call.outcome.request_id) = (None, None, None);
        let mut ruling = rule_on_failure(failure, call.repeatable(), redirected);
        // A host's timer can fire a little early.
        if failure == Failure::Timeout && self.time.now + 2.0 >= call.deadline {
            (ruling.retry, ruling.reason) = (false, Reason::Deadline);
        } else if failure != Failure::Unknown {
            let fault = if failure == Failure::Connect && !redirected { Fault::Unreachable } else { Fault::Unanswered };
            self.accounts.get(call.account).local.outages.fault(call.ask.route, call.id, fault, self.time.now);
        }
        self.follow(call, ruling, &Setback::default());
    }

    /// The caller gave up before the body came. A wait in the headers still holds for other calls.
    pub(super) fn abandon_response(&mut self, call: &mut Call, flight: Flight, head: &Head) {
        call.outcome.processed = Processed::Maybe;
        let answer =
            self.read(call, head, Some("")).map(|reading| Answer { wait: self.wait_in(call, &reading), reading });
        self.land(call, flight, answer);
    }

    /// The wait that an answer states or implies, and the jitter for it.
    fn wait_in(&mut self, call: &Call, reading: &Reading) -> Option<(f64, f64)> {
        let wait_ms = stated_wait_ms(reading, reading.date_ms.unwrap_or(self.time.wall))?;
        let rounds = self.accounts.get(call.account).local.stalls.rounds(call.ask.key());
        Some((wait_ms, backoff::jitter(wait_ms, rounds, &mut self.rng)))
    }

    /// Frees an attempt's reservation.
    pub(super) fn land(&mut self, call: &Call, flight: Flight, answer: Option<Answer>) {
        let account = self.accounts.get(call.account);
        account.local.peeking.retain(|peeked| peeked.0 != call.id);
        account.replica.land(flight, answer, self.time);
        self.stir(call.account);
    }

    fn read(&self, call: &Call, head: &Head, body: Option<&str>) -> Option<Reading> {
        classify(&call.target, &Response { status: head.status, headers: Headers(&head.headers), body }, self.time.wall)
    }

    fn judge(&mut self, mut call: Box<Call>, flight: Flight, head: &Head, mut reading: Reading) {
        let now = self.time.now;
        let verdict = reading.verdict;
        let wait = self.wait_in(&call, &reading);
        call.outcome.status = Some(head.status);
        (call.outcome.code, call.outcome.request_id) = (reading.code.take(), reading.request_id.take());

        let account = self.accounts.get(call.account);
        let local = &mut account.local;
        let mut most_retries = None;
        match verdict {
            Verdict::Fault { most_retries: most, .. } => most_retries = most,
            Verdict::Throttled(_) | Verdict::Spent(_) => {
                local.stalls.refused(call.ask.key(), flight.sent, now, wait.map_or(0.0, |wait| wait.0))
            }
            Verdict::Success | Verdict::Rejected { .. } => {
                local.stalls.served(call.ask.key());
                local.budget.succeeded(call.faults);
                local.served_in_ms = Some(now - flight.sent);
            }
        }
        // A server that says when to come back needs no probe.
        if !verdict.is_fault() {
            reading.ends_outage = local.outages.answered(call.ask.route, now) && local.shedding.serves_first_attempts;
        } else if !head.counted && wait.is_none_or(|wait| wait.0 == 0.0) {
            local.outages.fault(call.ask.route, call.id, Fault::Answered, now);
        }
        local.shedding.review(&mut reading, &call, now);
        let is_shed = reading.verdict != verdict && call.given_retries().or(most_retries).is_none();
        for stated in reading.limits.iter().filter(|_| call.listen && verdict == Verdict::Success) {
            if account.warnings.low(stated, now) {
                self.outbox.low(&call, stated, self.time);
            }
        }
        self.land(&call, flight, Some(Answer { reading, wait }));
        let ruling = rule_on_answer(verdict, call.repeatable(), head.redirected);
        self.follow(call, ruling, &Setback { wait, most_retries, is_shed });
    }

    fn follow(&mut self, mut call: Box<Call>, ruling: Ruling, setback: &Setback) {
        let now = self.time.now;
        // A later refusal does not undo what an earlier attempt may have done.
        if ruling.processed != Processed::No {
            call.outcome.processed = ruling.processed;
        }
        let stated_ms = setback.wait.map(|wait| wait.0);
        call.begin_wait(now);
        let own_ms = match (ruling.retry, ruling.reason) {
            (false, reason) => Err(reason),
            _ if call.one_shot => Err(Reason::NotReplayable),
            (_, reason) if reason == Reason::RateLimited || setback.is_shed => {
                self.wait_after_refusal(&mut call, stated_ms)
            }
            _ => self.wait_after_fault(&mut call, setback.most_retries),
        };
        let least_ms = match own_ms {
            Ok(own_ms) => own_ms.max(stated_ms.unwrap_or(0.0)),
            Err(reason) => return self.finish(call, reason, stated_ms.map(|ms| now + ms)),
        };
        let patience_ms = call.patience_ms(now);
        if least_ms > patience_ms || patience_ms <= 0.0 || now + least_ms >= call.deadline {
            let reason = call.impatience(now + least_ms);
            return self.finish(call, reason, Some(now + least_ms));
        }
        let jittered_ms = setback.wait.map_or(0.0, |(wait_ms, jitter_ms)| wait_ms + jitter_ms);
        let wait_ms = least_ms.max(jittered_ms.min(call.guesses_until() - now));
        if call.outcome.status.is_some() {
            self.outbox.push(Output::Hold {
                call: call.id,
                max_bytes: HELD_BODY,
                max_ms: ERROR_BODY_MS.min(wait_ms.ceil() as u64),
            });
        }
        self.outbox.retry(&call, ruling.reason, wait_ms, self.time);
        call.held = true;
        self.put(call, Stage::Sleeping, now + wait_ms);
    }

    fn wait_after_refusal(&mut self, call: &mut Call, stated_ms: Option<f64>) -> Result<f64, Reason> {
        let local = &self.accounts.get(call.account).local;
        // While its limit refuses every call, other processes may be taking each slot.
        let is_crowded_out = local.stalls.rounds(call.ask.key()) > 1;
        call.refusals += 1;
        call.own_refusals += u32::from(!is_crowded_out && call.options.max_wait_ms.is_none());
        if call.own_refusals > MOST_OWN_REFUSALS
            || call.refusals > MOST_REFUSALS
            || local.has_stalled(call, self.time.now)
        {
            return Err(Reason::RetriesExhausted);
        }
        // A wait that is only a guess leaves time for another attempt.
        let spare_ms = (call.guesses_until() - self.time.now) / 2.0;
        Ok(match stated_ms.filter(|&ms| ms > 0.0) {
            Some(stated_ms) => stated_ms.max(backoff::after_brief_waits(stated_ms, call.refusals).min(spare_ms)),
            None => {
                let least_ms = backoff::among_slow_calls(local.served_in_ms, call.waited_ms).min(spare_ms);
                backoff::after_refusal(call.target.profile.backoff, call.refusals, least_ms, &mut self.rng)
            }
        })
    }

    #[inline(never)]
    fn wait_after_fault(&mut self, call: &mut Call, most_retries: Option<u32>) -> Result<f64, Reason> {
        let now = self.time.now;
        call.faults += 1;
        call.bounded_faults += u32::from(most_retries.is_some());
        if call.faults > call.retries() || most_retries.is_some_and(|most| call.bounded_faults > most) {
            return Err(Reason::RetriesExhausted);
        }
        let local = &mut self.accounts.get(call.account).local;
        let left_ms = call.schedule_left_ms();
        let own_ms = backoff::after_fault(call.target.profile.backoff, call.faults, &mut self.rng);
        // In an outage the probe bounds the traffic, so the budget is not needed.
        let wait_ms = match local.outages.of(call.ask.route, now) {
            Some(_) if left_ms < 1.0 => return Err(Reason::Outage),
            Some(_) => own_ms.min(left_ms),
            None => own_ms.max(local.budget.take(now, left_ms.min(call.patience_ms(now))).ok_or(Reason::RetryBudget)?),
        };
        call.trouble_ms += wait_ms;
        Ok(wait_ms)
    }
}
