//! Pacing: what is known of one account's limits, and when a call may go. `docs/pacing.md` gives the rules.
//!
//! A [`Record`] is plain data with two operations, [`Record::admit`] and [`Record::settle`]. It knows nothing of
//! queues or stores, so both can be run again on another copy after a conflict.

mod admit;
mod blind;
mod block;
mod far_off;
mod flights;
mod lane;
mod ledger;
mod placing;
mod ramp;
mod ration;
mod record;
mod routes;
mod server_clock;
mod settle;
mod stated;
mod traffic;
pub(crate) mod version_1;
mod view;

pub use flights::{BRIEF_LEASE_MS, LEASE_MS};
pub use record::Record;
pub use view::LimitView;

use crate::profile::Limit;
use crate::reading::Reading;
use crate::reason::Reason;

/// A time that does not come.
pub const NEVER: f64 = f64::INFINITY;
const LONG_AGO: f64 = f64::NEG_INFINITY;

/// Whether a limit is far off: half of it is left, and that is two hundred calls.
pub fn is_ample(left: f64, size: f64, cost: f64) -> bool {
    left >= (size / 2.0).max(200.0 * cost)
}

/// What pacing needs to know of a call.
#[derive(Clone, Debug, Default)]
pub struct Ask {
    /// Its method and path, ids collapsed.
    pub route: u64,
    /// The group of paths that its route is in.
    pub family: u64,
    /// The limit that it falls under, where the caller or the profile names one.
    pub scope: Option<u64>,
    /// Whether the caller named the scope, so that `limit` holds for that scope alone.
    pub own_scope: bool,
    /// The route as text, safe to store.
    pub label: String,
    /// What it uses of each unit, where the caller says.
    pub cost: Vec<(String, f64)>,
    /// The caller's own bound.
    pub limit: Option<Limit>,
    /// The profile's figures, which hold until the server states its own.
    pub presumed_limit: Option<Limit>,
    /// The profile says that the API's limits are token buckets.
    pub refills_evenly: bool,
    /// It is a web request's, whose worker makes few calls and shares with many.
    pub is_web: bool,
}

impl Ask {
    /// Calls with one key are always under the same limits.
    pub fn key(&self) -> u64 {
        self.scope.unwrap_or(self.route)
    }
}

/// The circumstances in which a call asks for its turn.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    /// The record's time.
    pub now: f64,
    /// The process that asks.
    pub owner: u32,
    /// The longest that the call can still wait for this turn.
    pub patience_ms: f64,
    /// The longest that it waits for a turn that is only an estimate.
    pub guessing_ms: f64,
    /// How long it has waited for it.
    pub waited_ms: f64,
    /// How many calls wait behind it.
    pub behind: usize,
    /// How many calls ahead of it were let go in this same instant.
    pub just_let_go: usize,
    /// How often it has been sent before.
    pub earlier: u32,
}

/// The answer to [`Record::admit`].
#[derive(Debug)]
pub enum Admission {
    /// Send it, and hand the ticket back with what happened.
    Go(Ticket),
    /// Ask again later.
    Wait(Hold),
    /// It cannot go within its patience.
    Refuse(Hold),
}

/// Why a call cannot go now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hold {
    /// When to ask again.
    pub until: f64,
    /// The reason to give.
    pub reason: Reason,
    /// It rests on the server's word or the caller's own bound. Any other hold never fails a call.
    pub firm: bool,
    /// An answer to another call may end it sooner.
    pub awaits_answer: bool,
}

impl Hold {
    fn firm(until: f64, reason: Reason) -> Self {
        Self { until, reason, firm: true, awaits_answer: false }
    }

    fn guess(until: f64, reason: Reason) -> Self {
        Self { firm: false, ..Self::firm(until, reason) }
    }

    /// A guess that lasts until the next answer, or until `until` if none comes.
    pub(crate) fn for_answer(until: f64, reason: Reason) -> Self {
        Self { awaits_answer: true, ..Self::guess(until, reason) }
    }

    fn outlasts(&self, turn: &Turn) -> bool {
        let patience_ms = if self.firm { turn.patience_ms } else { turn.guessing_ms };
        patience_ms <= 0.0 || (!self.awaits_answer && self.until - turn.now > patience_ms)
    }
}

/// A call's reservation, kept by its process until the call is settled.
#[derive(Clone, Debug, Default)]
pub struct Ticket {
    /// Where it is counted as in flight.
    berth: flights::Berth,
    /// Its place among its lane's calls, from 1; 0 if it had no lane.
    number: u64,
    /// How often it had been sent before.
    earlier: u32,
    charges: Vec<stated::Charge>,
    ration: Option<u64>,
    /// It went through a block, to see whether that still stands.
    checks_block: bool,
    /// Nothing was reserved for it.
    is_waived: bool,
    /// It went before any answer had come, so it had to open a connection, and its round trip is not the usual one.
    is_among_first: bool,
}

impl Ticket {
    /// Whether neither the record nor the server has counted its call.
    pub fn is_unlogged(&self) -> bool {
        self.is_waived && self.berth == flights::Berth::Free
    }
}

/// What became of an admitted call.
#[derive(Clone, Copy, Debug)]
pub struct Report<'a> {
    /// The process that sent it.
    pub owner: u32,
    /// When it was sent, in the record's time.
    pub sent: f64,
    /// When it ended.
    pub now: f64,
    /// This machine's idea of the date at `now`, in epoch milliseconds.
    pub wall: f64,
    /// What the server said, if it answered.
    pub reading: Option<&'a Reading>,
    /// The wait that the server stated or implied.
    pub wait_ms: Option<f64>,
    /// Added to that wait, so that processes do not all come back at once.
    pub jitter_ms: f64,
}

impl Report<'_> {
    fn round_trip_ms(&self) -> f64 {
        self.now - self.sent
    }
}

/// How far a time is past the last multiple of `step`. `%` would add a kilobyte to the wasm, which has no such operation.
pub(crate) fn past_multiple(ms: f64, step: f64) -> f64 {
    ms - (ms / step).floor() * step
}
