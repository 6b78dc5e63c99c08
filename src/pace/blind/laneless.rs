//! The calls of all routes that have no lane, in case they turn out to have a limit.

use serde::{Deserialize, Serialize};

use super::history::{History, Refusal};
use super::streak::Streak;
use crate::pace::Report;

/// Coarser than a limit's own history, since most accounts never need it.
const MOST_RUNS: usize = 32;
/// A refusal that no limit has claimed in this time was a stray.
const REFUSALS_MS: f64 = 5_000.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Laneless {
    pub streak: Streak,
    pub history: History,
}

/// A route with no lane that has just been refused. Its calls are logged only together with those of all such routes.
#[derive(Clone, Copy)]
pub struct Newcomer<'a> {
    pub streak: Streak,
    pub laneless: &'a Laneless,
    /// The refused call, and the route's others in flight.
    pub unserved: f64,
}

impl Newcomer<'_> {
    /// How many calls are logged for each that it served.
    pub(super) fn step(&self) -> f64 {
        let calls = self.laneless.history.calls_after(self.streak.start - 1.0) - self.unserved;
        (calls / self.streak.served).max(1.0)
    }
}

impl Laneless {
    /// `in_flight` is how many other calls are, here and below.
    pub fn sent(&mut self, now: f64, in_flight: u32) {
        self.history.refusals.retain(|refusal| now - refusal.sent < REFUSALS_MS);
        self.streak.sent(now, self.history.refusals.last().map_or(0.0, |last| last.trip_ms.into()));
        self.history.sent(now, in_flight + 1, MOST_RUNS);
    }

    pub fn sent_earlier(&mut self, sent: f64) {
        self.history.sent(sent, 1, MOST_RUNS);
    }

    pub fn refused(&mut self, report: &Report, in_flight: u32) {
        self.history.take_back(report.sent);
        self.history.refused(Refusal::new(report, 0.0, in_flight));
    }
}
