//! A web worker's calls that were neither reserved nor reported, and that no server's count will show.
//!
//! An unstated limit is learnt from a log of every call, so the record hears of them later, many at a time.

use super::flight::{Landing, Now};
use crate::pace::Record;

const MOST_CALLS: usize = 64;
const LONGEST_MS: f64 = 5_000.0;

/// When each was sent, in this process's time.
#[derive(Default)]
pub struct Unlogged(Vec<f64>);

impl Unlogged {
    /// Takes a landing's call, unless the store must hear more of it, or it is time to write.
    pub fn takes(&mut self, landing: &Landing) -> bool {
        let has_room = self.0.len() < MOST_CALLS && self.0.first().is_none_or(|sent| landing.at - sent < LONGEST_MS);
        let takes = has_room && landing.can_be_logged_later();
        self.0.extend(takes.then_some(landing.flight.sent));
        takes
    }

    /// Returns how many they are.
    pub fn log_in(&self, record: &mut Record, now: Now) -> usize {
        self.0.iter().for_each(|sent| record.log_late(sent + now.shift()));
        self.0.len()
    }

    pub fn forget_first(&mut self, calls: usize) {
        self.0.drain(..calls);
    }
}
