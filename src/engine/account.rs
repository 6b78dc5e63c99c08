//! What a process keeps for one account at one origin.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::budget::Budget;
use super::call::Call;
use super::order::{Order, rank};
use super::outage::Outages;
use super::plan::Plan;
use super::queue::Queue;
use super::shedding::Shedding;
use super::stall::Stalls;
use super::warnings::Warnings;
use crate::pace::{Ask, NEVER};
use crate::share::Replica;

/// How many accounts with no calls are remembered after a sweep, and how many more may come before the next.
const MOST_IDLE: usize = 4_096;

/// What is never shared.
#[derive(Default)]
pub struct Local {
    pub queue: Queue,
    pub outages: Outages,
    pub shedding: Shedding,
    pub stalls: Stalls,
    pub budget: Budget,
    /// How long its last served call took.
    pub served_in_ms: Option<f64>,
    /// Calls whose answers look like refusals, and whose bodies are still to come.
    pub peeking: Vec<(u64, Rc<Ask>)>,
}

impl Local {
    /// Whether a call is under a limit that has stalled. A caller who set a bound has said how long to wait.
    pub fn has_stalled(&self, call: &Call, now: f64) -> bool {
        call.options.max_wait_ms.is_none() && self.stalls.has(call.ask.key(), now)
    }
}

pub struct Account {
    pub local: Local,
    pub replica: Replica,
    /// The plan that waits for the store's answer.
    pub offer: Plan,
    pub warnings: Warnings,
    /// Its calls, at any stage.
    pub calls: usize,
    pub timer: f64,
    /// Something has happened that may let its calls go.
    pub stirred: bool,
    pub last_used: f64,
}

impl Account {
    fn is_idle(&self) -> bool {
        self.calls == 0 && !self.stirred && self.timer == NEVER && !self.replica.is_exchanging()
    }
}

#[derive(Default)]
pub struct Accounts {
    pub by_key: FxHashMap<u64, Box<Account>>,
    swept_to: usize,
}

impl Accounts {
    pub fn get(&mut self, key: u64) -> &mut Account {
        self.by_key.get_mut(&key).expect("an account outlives its calls, timers and exchanges")
    }

    pub fn entry(&mut self, key: u64, now: f64, replica: impl FnOnce() -> Replica) -> &mut Account {
        if self.by_key.len() >= self.swept_to + MOST_IDLE {
            self.sweep(key, now);
        }
        self.by_key.entry(key).or_insert_with(|| {
            Box::new(Account {
                local: Local::default(),
                replica: replica(),
                offer: Plan::new(),
                warnings: Warnings::default(),
                calls: 0,
                timer: NEVER,
                stirred: false,
                last_used: now,
            })
        })
    }

    /// The keys, in an order that is the same on every platform.
    pub fn keys(&self) -> Vec<u64> {
        let mut order = Order::new();
        order.extend(self.by_key.keys().map(|&key| (0, 0, key)));
        order.iter().map(|place| place.2).collect()
    }

    /// Forgets the idle accounts that were used longest ago, and last of all those that the server has blocked.
    #[inline(never)]
    fn sweep(&mut self, spared: u64, now: f64) {
        let mut idle = Order::new();
        for (&key, account) in self.by_key.iter().filter(|(key, account)| **key != spared && account.is_idle()) {
            idle.insert((account.replica.is_blocked(now).into(), rank(account.last_used) as u64, key));
        }
        for place in idle.iter().take(idle.len().saturating_sub(MOST_IDLE)) {
            self.by_key.remove(&place.2);
        }
        self.swept_to = self.by_key.len();
    }
}
