//! When a process talks to the store about one key: how soon after a conflict, a failure, or while it waits.

use fastrand::Rng;

use super::flight::Landing;
use crate::pace::{LEASE_MS, NEVER, Record};

/// A store that has not answered in this time is taken to be down.
const TIMEOUT_MS: f64 = 1_000.0;
const FIRST_RETRY_MS: f64 = 500.0;
const SLOWEST_RETRY_MS: f64 = 4_000.0;
/// A store that takes no write in this many tries is as good as down.
const MOST_CONFLICTS: u32 = 40;
const LONGEST_CONFLICT_PAUSE_MS: f64 = 64.0;
/// For each other process that waits, a process leaves this long between its exchanges.
const TURN_MS: f64 = 1.5;
const LONGEST_TURN_MS: f64 = 500.0;
/// How often a process looks, at least and at most, whether the answer that it waits for came to another.
const POLL_MS: (f64, f64) = (4.0, 1_000.0);

/// What an account's calls need.
#[derive(Clone, Copy)]
pub struct Demand {
    /// Its calls, at any stage.
    pub calls: usize,
    pub waiting: usize,
    /// Some call has no time to wait.
    pub urgent: bool,
}

/// What to ask of the store.
pub struct Swap {
    pub expected: Option<String>,
    pub next: Option<String>,
    pub ttl_ms: u64,
    /// The plan that was just made stands only if this is written.
    pub binding: bool,
}

/// How an exchange ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    Written,
    /// Nothing was written, and the record is now the store's.
    Read,
    Failed,
}

pub struct Exchange {
    pub number: u64,
    pub started: f64,
    pub write: Option<Write>,
}

pub struct Write {
    pub record: Record,
    pub text: String,
    /// How many of the unwritten landings it holds.
    pub landings: usize,
}

#[derive(Default)]
pub struct Link {
    /// The store has answered, so its clock and its value are known.
    pub met: bool,
    /// What the store held when it last answered.
    pub stored: Option<String>,
    pub unwritten: Vec<Landing>,
    /// What this process learnt while the store was down, until the store has it.
    pub carried: Option<Record>,
    pub exchange: Option<Exchange>,
    /// While the store is down, when to try it again.
    pub retry_at: Option<f64>,
    failures: u32,
    conflicts: u32,
    not_before: f64,
    heard_at: f64,
    written_at: f64,
    /// When the present wait for another process's answer began.
    polling_since: Option<f64>,
    others: usize,
    /// An update was put off until `not_before`.
    put_off: bool,
}

impl Link {
    pub fn overdue(&self, now: f64) -> Option<u64> {
        self.exchange.as_ref().filter(|exchange| now >= exchange.started + TIMEOUT_MS).map(|exchange| exchange.number)
    }

    /// Whether to gather more before the next exchange. A process with no calls may never be stepped again.
    pub fn puts_off(&mut self, now: f64, demand: Demand) -> bool {
        let pressed = demand.calls == 0 || demand.urgent || self.unwritten.iter().any(Landing::is_urgent);
        self.put_off = now < self.not_before && !pressed;
        self.put_off
    }

    /// Whether this process's reservations would soon expire.
    pub fn lease_is_due(&self, now: f64) -> bool {
        now >= self.written_at + LEASE_MS / 3.0
    }

    /// Notes whether calls wait for an answer that may come to another process.
    pub fn set_polling(&mut self, polling: bool, now: f64) {
        self.polling_since = polling.then(|| self.polling_since.unwrap_or(now));
    }

    /// When to read the store again while calls wait.
    pub fn poll_at(&self) -> f64 {
        let pause_ms = self.polling_since.map_or(NEVER, |since| (self.heard_at - since) / 8.0 + self.turn_ms());
        self.heard_at + pause_ms.clamp(POLL_MS.0, POLL_MS.1)
    }

    /// When the account needs attention, if its queue wants it at `wanted`.
    pub fn wake_at(&self, wanted: f64, waiting: bool, flying: bool) -> f64 {
        let timeout = self.exchange.as_ref().map(|exchange| exchange.started + TIMEOUT_MS);
        match (self.retry_at, timeout) {
            (Some(retry_at), _) => wanted.min(timeout.unwrap_or(if waiting { retry_at } else { NEVER })),
            (None, Some(timeout)) => timeout,
            (None, None) if self.put_off => self.not_before,
            (None, None) => {
                let lease = if flying { self.written_at + LEASE_MS / 3.0 } else { NEVER };
                wanted.min(lease).min(if waiting { self.poll_at() } else { NEVER })
            }
        }
    }

    pub fn written(&mut self, others: usize, now: f64, rng: &mut Rng) {
        (self.others, self.heard_at, self.written_at) = (others, now, now);
        self.not_before = now + self.turn_ms() * (0.5 + rng.f64());
        (self.failures, self.conflicts, self.polling_since) = (0, 0, None);
    }

    /// The store answered with its value. Returns false if it has refused too many writes.
    pub fn read(&mut self, conflict: bool, now: f64, rng: &mut Rng) -> bool {
        self.conflicts += u32::from(conflict);
        (self.heard_at, self.retry_at) = (now, None);
        // The first write starts from an old value and is expected to fail, and a second try soon after a read is best.
        let pause_ms = (f64::from(1u32 << (self.conflicts / 2).min(8))).min(LONGEST_CONFLICT_PAUSE_MS) * rng.f64();
        self.not_before = if conflict && self.conflicts >= 3 && self.conflicts % 2 == 1 { now + pause_ms } else { now };
        self.conflicts < MOST_CONFLICTS
    }

    pub fn failed(&mut self, now: f64) {
        self.retry_at = Some(now + (FIRST_RETRY_MS * f64::from(1u32 << self.failures.min(8))).min(SLOWEST_RETRY_MS));
        self.failures += 1;
        self.conflicts = 0;
    }

    fn turn_ms(&self) -> f64 {
        (self.others as f64 * TURN_MS).min(LONGEST_TURN_MS)
    }
}
