//! The last few answers, by which a limit is told from a stray refusal.

use serde::{Deserialize, Serialize};

use crate::pace::{Hold, Report};
use crate::reason::Reason;

/// A pause this long starts the count of served calls anew.
const IDLE_MS: f64 = 10_000.0;
/// Past so many refusals in 32 answers, each is followed by a rest this long.
const MOST_NOISE: u32 = 9;
const REST_MS: f64 = 1_000.0;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Streak {
    /// A bit for each of the last answers, set for a refusal.
    refusals: u32,
    /// How often this server has shown that it refuses calls for no limit. Each time raises the bar.
    strays: u8,
    /// When the calls counted in `served` began.
    pub start: f64,
    last: f64,
    doubt_until: f64,
    pub served: f64,
}

impl Streak {
    /// What is left once a limit has turned out to be noise.
    pub fn after_noise(self) -> Self {
        Self { strays: self.strays.saturating_add(1), ..Self::default() }
    }

    pub fn has_strays(&self) -> bool {
        self.strays > 0
    }

    pub fn note(&mut self, refused: bool, report: &Report) {
        if report.sent - self.last > IDLE_MS && !refused || self.last == 0.0 {
            (self.start, self.served) = (report.sent, 0.0);
        }
        self.last = report.now;
        if refused {
            self.doubt_until = report.now + doubt_ms(report.round_trip_ms());
        }
        // Two calls were served before it, and seven since.
        let was_alone = self.refusals & 0b11_1111_1111 == 0b00_1000_0000;
        self.strays = self.strays.max(was_alone.into());
        self.refusals = self.refusals << 1 | u32::from(refused);
        self.served += f64::from(!refused);
    }

    /// Whether three of the last five answers were refusals, four of ten or five of 32, or more if the server has strays.
    pub fn shows_a_limit(&self) -> bool {
        match self.strays {
            0 => self.refusals_in(5) >= 3 || self.refusals_in(10) >= 4 || self.refusals_in(32) >= 5,
            1 => self.refusals_in(8) >= 5,
            _ => self.refusals_in(8) == 8 || self.refusals_in(32) >= 20,
        }
    }

    /// How many of so many last answers were refusals.
    pub fn refusals_in(&self, answers: u32) -> u32 {
        (self.refusals << (u32::BITS - answers)).count_ones()
    }

    /// A call was sent. While one more refusal would show a limit, the next waits for its answer, `trip_ms` away.
    pub fn sent(&mut self, now: f64, trip_ms: f64) {
        if self.refusals_in(4) >= 2 {
            self.doubt_until = now + doubt_ms(trip_ms);
        }
    }

    /// Until when to wait for more answers, after a refusal that may be a stray.
    pub fn in_doubt_until(&self) -> f64 {
        let is_recent = self.refusals_in(3) >= 1 || self.refusals_in(5) >= 2;
        if is_recent && !self.has_strays() { self.doubt_until } else { 0.0 }
    }

    /// The pause after a refusal that passes for noise, if so many do that others may be spending a quick bucket.
    pub fn rest(&self, now: f64) -> Option<Hold> {
        let until = self.doubt_until + REST_MS;
        (until > now && self.refusals_in(32) > MOST_NOISE).then(|| Hold::guess(until, Reason::RateLimited))
    }

    /// A route's streak with the account's refusals. One that was never served has only the account's count to go by.
    pub fn with_evidence_of(self, account: Option<Streak>) -> Self {
        let Some(account) = account else { return self };
        Self { refusals: self.refusals | account.refusals, ..if self.served > 0.0 { self } else { account } }
    }
}

fn doubt_ms(trip_ms: f64) -> f64 {
    (1.1 * trip_ms).min(150.0)
}
