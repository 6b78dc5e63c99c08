//! Showing what the engine knows, and forgetting it.

use super::Engine;
use super::account::Local;
use super::protocol::{Output, Stored};
use super::timers::Timers;
use crate::pace::{Ask, NEVER, Record};
use crate::share::{account_of, decode, encode};

/// A blank record outlives any wait that a process could still write back from memory.
const BLANK_TTL_MS: u64 = 32 * 86_400_000;

impl Engine {
    #[inline(never)]
    pub(super) fn show_limits(&mut self, stored: &[Stored]) {
        let mut limits = Vec::new();
        let mut shown = Vec::new();
        for Stored { key, value, now } in stored {
            let (Ok(record), Some(key)) = (decode(value), account_of(key)) else { continue };
            let account = self.accounts.by_key.get(&key);
            if account.is_none_or(|account| account.replica.is_sharing()) {
                let queues = account.map(|account| queues(&account.local)).unwrap_or_default();
                limits.extend(record.limits(&queues, (now + record.clock_lead).max(record.time)));
                shown.push(key);
            }
        }
        for key in self.accounts.keys().into_iter().filter(|key| !shown.contains(key)) {
            let account = self.accounts.get(key);
            limits.extend(
                account.replica.record().limits(&queues(&account.local), account.replica.now(self.time.now).record),
            );
        }
        self.outbox.push(Output::Limits { sharing: self.shared && !self.store_is_down, limits });
    }

    #[inline(never)]
    pub(super) fn reset(&mut self) {
        for key in self.accounts.keys() {
            let account = self.accounts.get(key);
            account.replica.forget();
            let local = &mut account.local;
            (local.outages, local.shedding, local.stalls, local.budget) = Default::default();
            self.stir(key);
        }
        self.outbox.push(Output::Blank { value: encode(&Record::default()), ttl_ms: BLANK_TTL_MS });
    }

    /// Drops the clients and calls of an earlier PHP request, and keeps what was learnt.
    #[inline(never)]
    pub(super) fn drop_callers(&mut self) {
        self.blocking = false;
        self.clients.clear();
        self.calls.clear();
        self.timers = Timers::default();
        for (_, key) in self.exchanges.drain() {
            self.accounts.get(key).replica.assume_written();
        }
        for key in self.stirred.drain(..) {
            self.accounts.get(key).stirred = false;
        }
        for account in self.accounts.by_key.values_mut().filter(|account| account.calls > 0) {
            (account.calls, account.timer) = (0, NEVER);
            (account.local.queue, account.local.peeking, account.offer) = Default::default();
            account.replica.abandon_flights();
        }
    }
}

fn queues(local: &Local) -> Vec<(&Ask, usize)> {
    local.queue.classes.iter().map(|class| (&*class.ask, class.calls.len())).collect()
}
