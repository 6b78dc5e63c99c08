//! Moving an account's queue: at once on this process's own record, or in agreement with a shared store.

use super::account::Account;
use super::call::Stage;
use super::plan::{Plan, plan};
use super::protocol::{Output, Time};
use super::timers::Owner;
use super::{Engine, IS_FOR_JS};
use crate::pace::NEVER;
use crate::reason::Reason;
use crate::share::{Demand, Flight, RENEWAL_MS, Reply, Swap, store_key};

/// A clock that is this far from the store's is worth an event.
const SKEW_MS: f64 = 60_000.0;

impl Engine {
    /// Lets go the calls of an account that can, and sets the time to look again.
    #[inline(never)]
    pub(super) fn tend(&mut self, key: u64) {
        let now = self.time.now;
        if let Some(exchange) = self.accounts.get(key).replica.overdue(now) {
            self.store_failed(exchange);
        }
        let number = self.next_number();
        let (swap, mut offer) = self.plan_with_store(key, number);
        let account = self.accounts.get(key);
        account.stirred = false;
        if let Some(Swap { expected, next, ttl_ms, binding }) = swap {
            if let Some(plan) = offer.take_if(|_| binding) {
                account.offer = plan;
            }
            self.exchanges.insert(number, key);
            let urgent = next.is_none() || account.calls > 0;
            let is_blocking = self.blocking && !IS_FOR_JS;
            let then = if is_blocking && binding { self.foretell(key).unwrap_or_default() } else { Vec::new() };
            let foretold = !then.is_empty();
            let swap = Output::Swap { exchange: number, key: store_key(key), expected, next, ttl_ms, urgent, then };
            self.outbox.push(swap);
            if foretold {
                return self.sleep_until_renewal(key);
            }
        }
        if let Some(plan) = offer {
            self.commit(key, plan);
        }
        self.set_account_timer(key);
    }

    /// What to ask of the store, as exchange `number`, and the plan if one was made.
    fn plan_with_store(&mut self, key: u64, number: u64) -> (Option<Swap>, Option<Plan>) {
        let now = self.time.now;
        let waived = if IS_FOR_JS { None } else { self.waive(key) };
        let Account { local, replica, calls, .. } = self.accounts.get(key);
        let (urgent, waiting, could_waive) = (local.queue.is_urgent(), local.queue.len(), waived.is_some());
        if let Some((id, flight)) = waived
            && let Some(swap) = replica.confirm(number, now)
        {
            local.queue.classes.clear();
            self.calls.get_mut(&id).into_iter().for_each(|call| call.stage = Stage::Offered);
            return (Some(swap), Some(vec![(id, Ok(flight))]));
        }
        let mut offer = None;
        let swap = replica.update(number, now, Demand { calls: *calls, urgent, waiting, could_waive }, |record, at| {
            let plan = plan(local, &mut self.calls, record, at);
            let decided = !plan.is_empty();
            offer = Some(plan);
            (decided, local.queue.classes.iter().filter_map(|class| class.hold).map(|hold| hold.awaits_answer).max())
        });
        (swap, offer)
    }

    /// The flight of a web request's lone call, if it needs no reservation.
    fn waive(&mut self, key: u64) -> Option<(u64, Flight)> {
        let Account { local, replica, calls: 1, .. } = self.accounts.get(key) else { return None };
        let call = self.calls.get(&local.queue.classes.first()?.calls.first()?.2)?;
        let now = replica.now(self.time.now);
        if local.outages.of(call.ask.route, now.local).is_some() {
            return None;
        }
        let ticket = replica.record().waive(&call.ask, replica.is_in_routine(now.local), now.record)?;
        Some((call.id, Flight::new(call.ask.clone(), ticket, now)))
    }

    /// The sends that follow if the account's offer is written. None unless they are all that follows, and are the same
    /// however long the store takes.
    fn foretell(&mut self, key: u64) -> Option<Vec<Output>> {
        let account = self.accounts.get(key);
        if account.local.queue.len() > 0 {
            return None;
        }
        let mut sends = Vec::new();
        for (id, verdict) in &account.offer {
            let call = self.calls.get(id).filter(|call| verdict.is_ok() && call.deadline == NEVER)?;
            sends.push(call.next_send(self.time.now));
        }
        Some(sends)
    }

    /// Sets the timers as they will be once the offered calls are sent, since no step need come between.
    fn sleep_until_renewal(&mut self, key: u64) {
        let account = self.accounts.get(key);
        for (id, _) in &account.offer {
            if let Some(call) = self.calls.get_mut(id) {
                self.timers.set(Owner::Call, *id, &mut call.timer, NEVER);
            }
        }
        self.timers.set(Owner::Account, key, &mut account.timer, self.time.now + RENEWAL_MS);
    }

    /// A swap was written, and the host made the sends that were foretold with it, at the time `at`.
    pub(super) fn sent(&mut self, exchange: u64, at: f64, store_now: f64) {
        let (present, earlier) = (self.time, std::mem::take(&mut self.outbox.outputs));
        self.time = Time { now: at, wall: present.wall - (present.now - at) };
        self.swapped(exchange, true, None, Some(store_now));
        self.time = present;
        let outputs = std::mem::replace(&mut self.outbox.outputs, earlier);
        self.outbox.outputs.extend(outputs.into_iter().filter(|output| !matches!(output, Output::Send { .. })));
    }

    fn set_account_timer(&mut self, key: u64) {
        let account = self.accounts.get(key);
        let holds = account.local.queue.classes.iter().filter_map(|class| class.hold);
        let wanted = holds.map(|hold| hold.until).fold(NEVER, f64::min);
        // An idle engine must not keep its process alive.
        let at = if account.calls == 0 { NEVER } else { account.replica.wake_at(wanted).max(self.time.now + 0.01) };
        self.timers.set(Owner::Account, key, &mut account.timer, at);
    }

    #[inline(never)]
    pub(super) fn swapped(&mut self, exchange: u64, swapped: bool, value: Option<String>, store_now: Option<f64>) {
        let Some(key) = self.exchanges.remove(&exchange) else { return };
        let is_skewed = store_now.is_some_and(|store_now| (store_now - self.time.wall).abs() > SKEW_MS);
        if is_skewed && !std::mem::replace(&mut self.told_of_skew, true) {
            self.outbox.note(Reason::ClockSkew);
        }
        let account = self.accounts.get(key);
        let reply = account.replica.answered(swapped, value, store_now, self.time.now, &mut self.rng);
        self.conclude(key, reply);
    }

    pub(super) fn store_failed(&mut self, exchange: u64) {
        let Some(key) = self.exchanges.remove(&exchange) else { return };
        let reply = self.accounts.get(key).replica.failed(self.time.now);
        self.conclude(key, reply);
    }

    fn conclude(&mut self, key: u64, reply: Reply) {
        let offer = std::mem::take(&mut self.accounts.get(key).offer);
        match reply {
            Reply::Written { freed } => {
                self.note_store(false);
                if freed {
                    self.outbox.note(Reason::PeerLost);
                }
            }
            Reply::Failed => self.note_store(true),
            Reply::Lost => self.outbox.note(Reason::StoreLost),
            Reply::Read => {}
        }
        // A wait that was stated while the store took its time may cover the calls that it has just let go.
        if matches!(reply, Reply::Written { .. }) && !self.accounts.get(key).replica.has_unwritten_wait() {
            self.commit(key, offer);
        } else {
            for (id, _) in offer {
                self.with_call(id, Self::enqueue);
            }
        }
        self.stir(key);
    }

    fn note_store(&mut self, down: bool) {
        if std::mem::replace(&mut self.store_is_down, down) != down {
            self.outbox.note(if down { Reason::StoreUnavailable } else { Reason::StoreRestored });
        }
    }
}
