//! Limits that refuse everything for minutes. Their queues do not move, so nobody should wait in them.

use crate::decide::LONGEST_WAIT_MS;

/// A limit has stalled after this many refusals, each of a call sent after the one before, in over two minutes.
const ROUNDS: u32 = 10;
const MOST_KEYS: usize = 64;

struct Stall {
    key: u64,
    first: f64,
    last: f64,
    rounds: u32,
}

#[derive(Default)]
pub struct Stalls(Vec<Stall>);

impl Stalls {
    pub fn refused(&mut self, key: u64, sent: f64, now: f64) {
        self.0.retain(|stall| now - stall.last < 2.0 * LONGEST_WAIT_MS);
        if let Some(stall) = self.0.iter_mut().find(|stall| stall.key == key) {
            stall.rounds += u32::from(sent > stall.last);
            stall.last = now;
        } else if self.0.len() < MOST_KEYS {
            self.0.push(Stall { key, first: now, last: now, rounds: 1 });
        }
    }

    pub fn served(&mut self, key: u64) {
        self.0.retain(|stall| stall.key != key);
    }

    pub fn has(&self, key: u64, now: f64) -> bool {
        let stalled = |stall: &Stall| stall.rounds >= ROUNDS && stall.last - stall.first > LONGEST_WAIT_MS;
        self.0.iter().any(|stall| stall.key == key && stalled(stall) && now - stall.last < LONGEST_WAIT_MS)
    }
}
