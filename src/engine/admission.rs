//! A call's way from its arrival, through the queue, to being sent.

use super::Engine;
use super::call::{Call, Stage};
use super::plan::Plan;
use super::protocol::{Begin, Output};
use crate::headers::Headers;
use crate::pace::{Hold, NEVER, Record};
use crate::reason::Reason;
use crate::share::{Flight, Replica};
use crate::target::{Request, Target};

/// The most calls that one engine holds.
const MOST_CALLS: usize = 250_000;
/// How much of a request's body is searched for the field that names its limit.
const LONGEST_REQUEST_BODY: usize = 1024 * 1024;

impl Engine {
    #[inline(never)]
    pub(super) fn begin(&mut self, begin: Begin) -> Result<(), String> {
        if self.calls.contains_key(&begin.call) {
            return Err("this call's number is in use".to_owned());
        }
        let options =
            self.clients.get(&begin.client).ok_or("this call's client is not open")?.for_call(&begin.options)?;
        let request = Request { method: &begin.method, url: &begin.url, headers: Headers(&begin.headers) };
        let target = Target::new(&request, options.profile.as_ref());
        let mut call = Call::new(begin.call, self.next_number(), target, options, self.time.now);
        (call.one_shot, call.listen) = (begin.one_shot, begin.listen);

        let account = self.accounts.entry(call.account, self.time.now, || {
            let record = Record::new(&call.target.origin, call.account);
            Replica::new(record, self.owner, self.time, self.shared, self.store_is_down)
        });
        account.calls += 1;
        account.last_used = self.time.now;
        if self.calls.len() >= MOST_CALLS {
            self.finish(call, Reason::QueueFull, Some(self.time.now + 1_000.0));
        } else if call.target.needs_body() && call.options.scope.is_none() {
            self.outbox.push(Output::ShowRequest { call: call.id, max_bytes: LONGEST_REQUEST_BODY });
            self.keep(call);
        } else {
            self.arrive(call);
        }
        Ok(())
    }

    pub(super) fn read_request(&mut self, mut call: Box<Call>, body: &str) {
        if !matches!(call.stage, Stage::New) {
            return self.keep(call);
        }
        call.read_body(body);
        self.arrive(call);
    }

    /// Queues a call, unless those ahead of it are sure to take longer than it can wait.
    fn arrive(&mut self, mut call: Box<Call>) {
        let now = self.time.now;
        call.begin_wait(now);
        if call.waits_until() < NEVER {
            let account = self.accounts.get(call.account);
            let record = account.replica.record();
            let ahead = account.local.queue.ahead_of(call.place(), |other| record.share_a_limit(other, &call.ask));
            let at = account.replica.now(now);
            let turn = record.forecast(&call.ask, ahead, at.record) - at.shift();
            if ahead > 0 && turn > call.waits_until() + 1.0 {
                let reason = call.impatience(turn);
                return self.finish(call, reason, Some(turn));
            }
        }
        self.enqueue(call);
    }

    pub(super) fn enqueue(&mut self, mut call: Box<Call>) {
        let now = self.time.now;
        let urgent = call.guesses_until() <= now;
        let wake_at = if urgent { call.waits_until() } else { call.guesses_until() };
        let account = self.accounts.get(call.account);
        let class = account.local.queue.push(&call, urgent);
        let (key, last) = (class.key, class.calls.last() == Some(&call.place()));
        match class.hold.filter(|_| last && !urgent) {
            // Nothing has changed for the calls ahead of it.
            Some(hold) => {
                let waiting = account.local.queue.len();
                self.tell_of_wait(&mut call, hold, waiting);
            }
            None => {
                class.hold = None;
                class.untold.extend((!call.held).then_some(call.id));
                self.stir(call.account);
            }
        }
        self.put(call, Stage::Queued(key), if wake_at > now { wake_at } else { NEVER });
    }

    /// A call's own wait is over, or its patience in the queue.
    pub(super) fn wake(&mut self, mut call: Box<Call>) {
        call.timer = NEVER;
        match call.stage {
            Stage::Sleeping => call.begin_wait(self.time.now),
            Stage::Queued(class) => self.accounts.get(call.account).local.queue.remove(class, call.place()),
            _ => return self.keep(call),
        }
        self.enqueue(call);
    }

    /// Carries out a plan that stands.
    pub(super) fn commit(&mut self, key: u64, plan: Plan) {
        for (id, verdict) in plan {
            if verdict.is_ok() {
                self.accounts.get(key).replica.take_off();
            }
            match (self.calls.remove(&id), verdict) {
                (Some(call), Ok(flight)) if self.time.now < call.deadline => self.send(call, flight),
                (Some(call), Err(hold)) => {
                    let reason =
                        if hold.reason == Reason::QuotaSpent { hold.reason } else { call.impatience(hold.until) };
                    self.finish(call, reason, Some(hold.until));
                }
                (call, Ok(flight)) => {
                    self.accounts.get(key).replica.land(flight, None, self.time);
                    self.stir(key);
                    call.into_iter().for_each(|call| self.finish(call, Reason::Deadline, None));
                }
                (None, Err(_)) => {}
            }
        }
        let queue = &mut self.accounts.get(key).local.queue;
        let waiting = queue.len();
        let mut untold = Vec::new();
        for class in &mut queue.classes {
            let Some(hold) = class.hold else { continue };
            untold.extend(class.untold.drain(..).map(|id| (id, hold)));
        }
        for (id, hold) in untold {
            self.with_call(id, |engine, mut call| {
                if matches!(call.stage, Stage::Queued(_)) {
                    engine.tell_of_wait(&mut call, hold, waiting);
                }
                engine.keep(call);
            });
        }
    }

    fn tell_of_wait(&mut self, call: &mut Call, hold: Hold, waiting: usize) {
        if std::mem::replace(&mut call.held, true) {
            return;
        }
        self.outbox.tell_store_news(call, self.time);
        self.outbox.wait(call, hold, waiting, self.time);
        if call.listen && self.accounts.get(call.account).warnings.backlog(waiting) {
            self.outbox.backlog(call, waiting, self.time);
        }
    }

    fn send(&mut self, mut call: Box<Call>, flight: Flight) {
        let now = self.time.now;
        let outages = &mut self.accounts.get(call.account).local.outages;
        if let Some(outage) = outages.of(call.ask.route, now) {
            call.trouble_ms += now - call.since.max(outage.since);
            outages.probed(call.ask.route, now);
        }
        call.end_wait(now);
        self.outbox.tell_store_news(&call, self.time);
        self.outbox.push(call.next_send(now));
        call.outcome.attempts += 1;
        self.put(call, Stage::Sent(flight), NEVER);
    }
}
