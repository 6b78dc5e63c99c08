//! Whether a server's 503s are a limit's refusals, as nginx's are by default. If so, pacing learns from them.
//!
//! The sign is that a server closes again as soon as it has reopened. Only a call that is safe to repeat is sent again
//! after such an answer, since a guess must not do anything twice.

use super::call::Call;
use super::outage::BRIEF_MS;
use crate::pace::NEVER;
use crate::reading::{Reach, Reading, Verdict};

/// A server has reopened if it serves a route after so many in a row, or after so many of its last 32 answers.
const IN_A_ROW: u32 = 4;
const OF_32: u32 = 12;
/// A run of them that lasts longer is an outage.
const LONGEST_CLOSURE_MS: f64 = 12_000.0;
/// It closes again with so many in five answers, within this time or half of that for which it was closed.
const OF_5: u32 = 3;
const SOON_MS: f64 = 1_000.0;
/// The idea is given up at so much doubt. Each new run adds one, and so does a pause this long that cures nothing.
const MOST_DOUBT: f64 = 8.0;
const PAUSE_MS: f64 = 8_000.0;
const RELIEF_BY_SUCCESS: f64 = 0.12;
/// All is forgotten after so long with none.
const MEMORY_MS: f64 = 60_000.0;

#[derive(Default)]
pub struct Shedding {
    /// A bit for each of the last answers, set for a 503.
    recent: u32,
    /// A bit for each route that has had one. A healthy route's answers do not show that another has reopened.
    routes: u64,
    /// The same for those that were taken for refusals. Each route needs one to join the limit, which is no cause for doubt.
    paced_routes: u64,
    /// When the latest run of them began, when the last came, and when any answer did.
    closed_at: f64,
    shed_at: f64,
    heard_at: f64,
    believed_until: f64,
    doubt: f64,
    /// A server that fails the first attempt of every call has no limit, and never sets this.
    pub serves_first_attempts: bool,
}

impl Shedding {
    /// Takes in an answer, and makes it a refusal if it seems to be one.
    pub fn review(&mut self, reading: &mut Reading, call: &Call, now: f64) {
        if now - self.shed_at > MEMORY_MS {
            *self = Self { serves_first_attempts: self.serves_first_attempts, ..Self::default() };
        }
        let (route, pause_ms) = (1 << (call.ask.route % 64), now - std::mem::replace(&mut self.heard_at, now));
        let is_believed = now < self.believed_until && self.doubt < MOST_DOUBT;
        if reading.may_be_shed {
            let is_new_run = self.recent & 1 == 0;
            self.closed_at = if is_new_run { now } else { self.closed_at };
            (self.recent, self.routes, self.shed_at) = (self.recent << 1 | 1, self.routes | route, now);
            if is_believed {
                let was_paced = self.paced_routes == 0 || self.paced_routes & route != 0;
                self.paced_routes |= route;
                self.doubt += f64::from(is_new_run && was_paced) + pause_ms / PAUSE_MS;
                self.take_for_refusal(reading, now);
            }
        } else if reading.verdict == Verdict::Success {
            let closed_ms = now - self.closed_at;
            let was_closed = self.recent.trailing_ones() >= IN_A_ROW && closed_ms >= BRIEF_MS;
            let has_reopened = self.routes & route != 0 && (was_closed || self.recent.count_ones() >= OF_32);
            self.serves_first_attempts |= call.outcome.attempts == 1;
            if has_reopened && self.serves_first_attempts && closed_ms < LONGEST_CLOSURE_MS {
                self.believed_until = self.believed_until.max(now + SOON_MS.max(closed_ms / 2.0));
            }
            self.recent <<= 1;
            if is_believed {
                self.doubt = (self.doubt - RELIEF_BY_SUCCESS).max(0.0);
            }
        }
    }

    fn take_for_refusal(&mut self, reading: &mut Reading, now: f64) {
        if self.doubt >= MOST_DOUBT || now - self.closed_at >= LONGEST_CLOSURE_MS {
            (self.believed_until, reading.disproves_limit) = (now, true);
            return;
        }
        if (self.recent & 0b1_1111).count_ones() >= OF_5 {
            self.believed_until = NEVER;
        }
        reading.verdict = Verdict::Throttled(Reach::Limit);
    }
}
