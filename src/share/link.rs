//! When a process talks to the store about one key: how soon after a conflict, a failure, or while it waits.

use fastrand::Rng;

use super::flight::Landing;
use super::unlogged::Unlogged;
use crate::engine::IS_FOR_JS;
use crate::pace::{BRIEF_LEASE_MS, LEASE_MS, NEVER, Record};

/// How often a process renews the reservations of its calls in flight.
pub const RENEWAL_MS: f64 = LEASE_MS / 3.0;
/// A store that has not answered in this time is taken to be down.
const TIMEOUT_MS: f64 = 1_000.0;
/// A process that wakes this late was busy, and has as long again to find an answer that came meanwhile.
const LATE_MS: f64 = 100.0;
/// Every record is kept for longer than this, so one that is gone sooner was lost.
const SURELY_KEPT_MS: f64 = 600_000.0;
/// Losses closer together than this are one fault.
const SAME_LOSS_MS: f64 = 60_000.0;
/// What the store held this lately, it most likely still holds.
const FRESH_MS: f64 = 1.0;
const FIRST_RETRY_MS: f64 = 500.0;
const SLOWEST_RETRY_MS: f64 = 4_000.0;
/// A store that takes no write in this many tries is as good as down.
const MOST_CONFLICTS: u32 = 40;
const CONFLICTS_FOR_PAUSE: u32 = 3;
const LONGEST_CONFLICT_PAUSE_MS: f64 = 128.0;
/// For each other process that waits, a process leaves this long between its exchanges.
const TURN_MS: f64 = 1.5;
const LONGEST_TURN_MS: f64 = 500.0;
/// For each race that its writes lose, and at most, a process waits this long for more answers to report with the first.
const GATHER_MS: (f64, f64) = (10.0, 20.0);
/// Far from every limit, routine answers are kept this long for a later call's write.
const KEEP_MS: f64 = 20.0;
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
    /// Its one call would need no reservation, if the store had all that this process knows.
    pub could_waive: bool,
}

/// What to ask of the store.
pub struct Swap {
    pub expected: Option<String>,
    pub next: Option<String>,
    pub ttl_ms: u64,
    /// The plan that was just made stands only if the store holds `expected`.
    pub binding: bool,
}

/// How an exchange ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    /// The store holds this process's copy. `freed` says that the write dropped the reservations of a silent process.
    Written {
        freed: bool,
    },
    /// Nothing was written, and the record is now the store's.
    Read,
    /// Nothing was written, and the store's value is damaged or has vanished.
    Lost,
    Failed,
}

pub struct Exchange {
    pub number: u64,
    pub started: f64,
    due: f64,
    pub write: Option<Write>,
    /// It only reads, and lets a plan stand if the store's value has not changed.
    pub confirms: bool,
}

impl Exchange {
    pub fn new(number: u64, started: f64, write: Option<Write>) -> Self {
        Self { number, started, due: started + TIMEOUT_MS, write, confirms: false }
    }

    pub fn confirming(number: u64, started: f64) -> Self {
        Self { confirms: true, ..Self::new(number, started, None) }
    }
}

pub struct Write {
    pub record: Record,
    pub text: String,
    /// How many of the unwritten landings it holds.
    pub landings: usize,
    /// And how many of the unlogged calls.
    pub logged: usize,
    /// It drops the reservations of a silent process.
    pub frees: bool,
}

#[derive(Default)]
pub struct Link {
    /// The store has answered, so its clock and its value are known.
    pub met: bool,
    /// What the store held when it last answered.
    pub stored: Option<String>,
    pub unwritten: Vec<Landing>,
    pub unlogged: Unlogged,
    /// What this process learnt while the store was down, until the store has it.
    pub carried: Option<Record>,
    pub exchange: Option<Exchange>,
    /// While the store is down, when to try it again.
    pub retry_at: Option<f64>,
    /// Another process has written since this one was last idle.
    pub has_news: bool,
    /// One had before then, so the store's value has probably changed again.
    expects_news: bool,
    failures: u32,
    conflicts: u32,
    not_before: f64,
    gather_until: f64,
    heard_at: f64,
    written_at: f64,
    /// When the present wait for another process's answer began.
    polling_since: Option<f64>,
    others: usize,
    /// An update was put off until `free_at`.
    put_off: bool,
    /// At its last write, its calls waited for an answer, and other processes waited too.
    owes_a_turn: bool,
    /// How many times a write has lately been overtaken, on average.
    races_lost: f64,
    /// When the last call ended, if that was routine.
    routine_at: Option<f64>,
    /// The one unwritten landing waits for the next call's write.
    is_saving: bool,
    kept_until: f64,
    lost_at: Option<f64>,
}

impl Link {
    pub fn overdue(&mut self, now: f64) -> Option<u64> {
        let exchange = self.exchange.as_mut()?;
        if exchange.due == exchange.started + TIMEOUT_MS && now > exchange.due + LATE_MS {
            exchange.due = now + LATE_MS;
        }
        (now >= exchange.due).then_some(exchange.number)
    }

    /// Whether to report answers without taking the room that they make, which would shut out those who wait for it.
    pub fn gives_way(&self, demand: Demand) -> bool {
        self.owes_a_turn && !self.unwritten.is_empty() && !demand.urgent
    }

    /// Whether the store has all that this process knows, and others' writes do not keep overtaking it.
    pub fn is_settled(&self) -> bool {
        let is_idle = self.exchange.is_none() && self.retry_at.is_none() && self.conflicts < CONFLICTS_FOR_PAUSE;
        is_idle && self.stored.is_some() && self.unwritten.is_empty() && self.carried.is_none()
    }

    /// Whether a value that could not be read is news.
    pub fn notices_loss(&mut self, damaged: bool, now: f64) -> bool {
        (damaged || now < self.kept_until) && self.lost_at.replace(now).is_none_or(|at| now > at + SAME_LOSS_MS)
    }

    /// Keeps a landing for the next write. `more` says that others are to come.
    pub fn note(&mut self, landing: Landing, more: bool) {
        if !more {
            self.gather_until = landing.at;
        } else if self.unwritten.is_empty() {
            self.gather_until = landing.at + (self.races_lost * GATHER_MS.0).min(GATHER_MS.1);
        }
        self.routine_at = (!more && landing.is_routine()).then_some(landing.at);
        if IS_FOR_JS || !self.unlogged.takes(&landing) {
            self.unwritten.push(landing);
        }
    }

    /// Whether calls come so often, and end so plainly, that the next one's write can report this one's end.
    pub fn is_in_routine(&self, now: f64) -> bool {
        self.routine_at.is_some_and(|at| now - at < BRIEF_LEASE_MS / 2.0)
    }

    /// Whether the next exchange can wait. `is_brief` says that this process's reservation expires soon by itself, and
    /// `is_ample` that no call waits and every limit is far off.
    pub fn can_wait(
        &mut self,
        now: f64,
        demand: Demand,
        is_brief: impl Fn() -> bool,
        is_ample: impl Fn() -> bool,
    ) -> bool {
        self.exchange.is_some()
            || (demand.calls == 0 && (self.unwritten.is_empty() || (is_brief() && self.saves_landing(now))))
            || self.puts_off(now, demand)
            || (self.can_keep_landings(now) && is_ample())
    }

    /// Leaves a lone routine landing for the next write, if there is one.
    fn saves_landing(&mut self, now: f64) -> bool {
        self.is_saving = self.unwritten.len() == 1 && self.carried.is_none() && self.is_in_routine(now);
        self.is_saving
    }

    /// Whether the unwritten landings are routine and fresh, so that the calls which follow them can report them.
    fn can_keep_landings(&self, now: f64) -> bool {
        self.unwritten.first().is_some_and(|first| now - first.at < KEEP_MS)
            && self.unwritten.iter().all(Landing::is_routine)
    }

    /// Drops a saved landing whose reservation has expired, since its count is no news any more.
    pub fn drop_stale_landing(&mut self, now: f64) {
        if std::mem::take(&mut self.is_saving) {
            self.unwritten.retain(|landing| now - landing.flight.sent < BRIEF_LEASE_MS);
        }
    }

    /// Whether to gather more before the next exchange. A process with no calls may never be stepped again.
    fn puts_off(&mut self, now: f64, demand: Demand) -> bool {
        let pressed = demand.calls == 0 || demand.urgent || self.unwritten.iter().any(Landing::is_urgent);
        self.put_off = now < self.free_at() && !pressed;
        self.put_off
    }

    /// Whether a write would be wasted, since the store's value is unknown, or has changed during a pause.
    pub fn must_read(&mut self, now: f64, demand: Demand) -> bool {
        let has_paused = self.conflicts > 0 && self.not_before > self.heard_at && now >= self.not_before;
        let expects_news = demand.calls > 0 && std::mem::take(&mut self.expects_news);
        !self.met || has_paused || (expects_news && now - self.heard_at > FRESH_MS)
    }

    /// The process has no calls. Web workers take turns, so each usually finds that another has written meanwhile.
    pub fn rest(&mut self) {
        self.expects_news |= std::mem::take(&mut self.has_news);
    }

    /// Whether this process's reservations would soon expire.
    pub fn lease_is_due(&self, now: f64) -> bool {
        now >= self.written_at + RENEWAL_MS
    }

    /// Notes whether calls wait for an answer that may come to another process.
    pub fn set_polling(&mut self, polling: bool, now: f64) {
        self.polling_since = polling.then(|| self.polling_since.unwrap_or(now));
    }

    /// When to read the store again while calls wait.
    pub fn poll_at(&self) -> f64 {
        let pause_ms = self.polling_since.map_or(NEVER, |since| (self.heard_at - since) / 32.0 + self.turn_ms());
        self.heard_at + pause_ms.clamp(POLL_MS.0, POLL_MS.1)
    }

    /// When the account needs attention, if its queue wants it at `wanted`.
    pub fn wake_at(&self, wanted: f64, waiting: bool, flying: bool) -> f64 {
        let timeout = self.exchange.as_ref().map(|exchange| exchange.due);
        match (self.retry_at, timeout) {
            (Some(retry_at), _) => wanted.min(timeout.unwrap_or(if waiting { retry_at } else { NEVER })),
            (None, Some(timeout)) => timeout,
            (None, None) if self.put_off => self.free_at(),
            (None, None) => {
                let lease = if flying { self.written_at + RENEWAL_MS } else { NEVER };
                wanted.min(lease).min(if waiting { self.poll_at() } else { NEVER })
            }
        }
    }

    pub fn written(&mut self, others: usize, now: f64, rng: &mut Rng) {
        (self.others, self.heard_at, self.written_at) = (others, now, now);
        (self.owes_a_turn, self.kept_until) = (others > 0 && self.polling_since.is_some(), now + SURELY_KEPT_MS);
        self.not_before = now + self.turn_ms() * (0.5 + rng.f64());
        self.races_lost += (f64::from(self.conflicts.saturating_sub(1)) - self.races_lost) / 8.0;
        (self.failures, self.conflicts, self.polling_since) = (0, 0, None);
    }

    /// The store answered with its value. Returns false if it has refused too many writes.
    pub fn read(&mut self, conflict: bool, trip_ms: f64, now: f64, rng: &mut Rng) -> bool {
        self.conflicts += u32::from(conflict);
        (self.heard_at, self.retry_at) = (now, None);
        // The first write starts from an old value and is expected to fail, and a second try soon after a read is best.
        let pause_ms = trip_ms.max(1.0) * f64::from(1u32 << self.conflicts.saturating_sub(2).min(8));
        let pauses = conflict && self.conflicts >= CONFLICTS_FOR_PAUSE;
        self.not_before = if pauses { now + pause_ms.min(LONGEST_CONFLICT_PAUSE_MS) * rng.f64() } else { now };
        self.conflicts < MOST_CONFLICTS
    }

    pub fn failed(&mut self, now: f64) {
        self.retry_at = Some(now + (FIRST_RETRY_MS * f64::from(1u32 << self.failures.min(8))).min(SLOWEST_RETRY_MS));
        self.failures += 1;
        self.conflicts = 0;
    }

    fn free_at(&self) -> f64 {
        self.not_before.max(self.gather_until)
    }

    fn turn_ms(&self) -> f64 {
        (self.others as f64 * TURN_MS).min(LONGEST_TURN_MS)
    }
}
