//! Limits that refuse everything for minutes. Their queues do not move, so nobody should wait in them.

use crate::decide::LONGEST_WAIT_MS;

/// A limit has stalled after this many refusals, each of a call sent after the one before, in over two minutes.
const ROUNDS: u32 = 10;
/// One that has lately closed and opened again gets longer, since others may be taking each slot as it comes back.
const REOPENING_MS: f64 = 600_000.0;
const MOST_KEYS: usize = 64;

struct Stall {
    key: u64,
    first: f64,
    last: f64,
    rounds: u32,
    /// The wait that its last refusal stated, or 0.
    wait_ms: f64,
    has_reopened: bool,
}

#[derive(Default)]
pub struct Stalls(Vec<Stall>);

impl Stalls {
    pub fn refused(&mut self, key: u64, sent: f64, now: f64, wait_ms: f64) {
        self.0.retain(|stall| now - stall.last < 2.0 * LONGEST_WAIT_MS);
        if let Some(stall) = self.0.iter_mut().find(|stall| stall.key == key) {
            stall.first = if stall.rounds == 0 { now } else { stall.first };
            stall.rounds += u32::from(sent > stall.last || stall.rounds == 0);
            // A longer wait than the last is that of a new window, so the limit was open in between.
            stall.has_reopened |= wait_ms > stall.wait_ms;
            (stall.last, stall.wait_ms) = (now, wait_ms);
        } else if self.0.len() < MOST_KEYS {
            self.0.push(Stall { key, first: now, last: now, rounds: 1, wait_ms, has_reopened: false });
        }
    }

    pub fn served(&mut self, key: u64) {
        self.0.retain_mut(|stall| {
            stall.has_reopened |= stall.key == key && std::mem::take(&mut stall.rounds) > 1;
            stall.key != key || stall.has_reopened
        });
    }

    /// How many calls it has refused one after another, since it last served one.
    pub fn rounds(&self, key: u64) -> u32 {
        self.0.iter().find(|stall| stall.key == key).map_or(0, |stall| stall.rounds)
    }

    pub fn has(&self, key: u64, now: f64) -> bool {
        let stalled = |stall: &Stall| {
            let patience_ms = if stall.has_reopened { REOPENING_MS } else { LONGEST_WAIT_MS };
            stall.rounds >= ROUNDS && stall.last - stall.first > patience_ms
        };
        self.0.iter().any(|stall| stall.key == key && stalled(stall) && now - stall.last < LONGEST_WAIT_MS)
    }
}
