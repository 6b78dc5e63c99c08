//! Who has calls in flight, and who waits. All of it expires, so a killed process blocks nobody.

use serde::{Deserialize, Serialize};

/// How long a silent process's calls count as in flight.
pub const LEASE_MS: f64 = 15_000.0;
/// The same for a call whose end may go unreported.
pub const BRIEF_LEASE_MS: f64 = 2_000.0;
/// How long a silent process counts as waiting.
const WAITER_MS: f64 = 2_000.0;
const MOST_ENTRIES: usize = 512;

/// Under which limit a call is counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Berth {
    /// Its route has not answered yet, so it may fall under any limit.
    #[default]
    Unknown,
    /// Its route has shown no limit.
    Free,
    /// The lane with this id.
    Lane(u32),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Flight {
    owner: u32,
    berth: Berth,
    count: u32,
    last_sent: f64,
    expires: f64,
}

impl Flight {
    fn is_brief(&self) -> bool {
        self.expires - self.last_sent < LEASE_MS / 2.0
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Flights {
    flights: Vec<Flight>,
    waiters: Vec<(u32, f64)>,
}

impl Flights {
    /// Notes that `owner` is alive, and forgets those who are not.
    pub fn renew(&mut self, owner: u32, now: f64) {
        self.flights.retain_mut(|flight| {
            if flight.owner == owner && (!flight.is_brief() || flight.expires <= now) {
                flight.expires = now + LEASE_MS;
            }
            flight.expires > now
        });
        self.waiters.retain(|waiter| waiter.1 > now);
    }

    /// Lets the calls of `owner` expire soon, and unremarked.
    pub fn make_brief(&mut self, owner: u32, now: f64) {
        for flight in self.flights.iter_mut().filter(|flight| flight.owner == owner) {
            flight.expires = now + BRIEF_LEASE_MS;
        }
    }

    pub fn are_brief(&self, owner: u32) -> bool {
        self.flights.iter().any(|flight| flight.owner == owner && flight.is_brief())
    }

    /// Whether the full lease of another process than `owner` has run out.
    pub fn has_silent_peer(&self, owner: u32, now: f64) -> bool {
        self.flights.iter().any(|flight| flight.owner != owner && flight.expires <= now && !flight.is_brief())
    }

    pub fn take_off(&mut self, owner: u32, berth: Berth, now: f64) {
        if let Some(flight) = self.flights.iter_mut().find(|flight| flight.owner == owner && flight.berth == berth) {
            (flight.count, flight.last_sent, flight.expires) = (flight.count + 1, now, now + LEASE_MS);
        } else if self.flights.len() < MOST_ENTRIES {
            self.flights.push(Flight { owner, berth, count: 1, last_sent: now, expires: now + LEASE_MS });
        }
    }

    pub fn land(&mut self, owner: u32, berth: Berth) {
        if let Some(place) = self.flights.iter().position(|flight| flight.owner == owner && flight.berth == berth) {
            self.flights[place].count -= 1;
            if self.flights[place].count == 0 {
                self.flights.swap_remove(place);
            }
        }
    }

    pub fn limit(&mut self, owner: u32, mut most: u32) {
        self.flights.retain_mut(|flight| {
            if flight.owner == owner {
                flight.count = flight.count.min(most);
                most -= flight.count;
            }
            flight.count > 0
        });
    }

    pub fn rename(&mut self, from: Berth, to: Berth) {
        for flight in self.flights.iter_mut().filter(|flight| flight.berth == from) {
            flight.berth = to;
        }
    }

    pub fn total(&self) -> u32 {
        self.flights.iter().map(|flight| flight.count).sum()
    }

    /// The calls in flight in a berth, of the processes that sent one there after `since`.
    pub fn count(&self, berth: Berth, since: f64) -> u32 {
        self.flights
            .iter()
            .filter(|flight| flight.berth == berth && flight.last_sent > since)
            .map(|flight| flight.count)
            .sum()
    }

    /// Notes whether `owner` has calls that wait. Returns whether other processes need to hear of it.
    pub fn set_waiting(&mut self, owner: u32, waiting: bool, now: f64) -> bool {
        let known = self.waiters.iter().position(|waiter| waiter.0 == owner);
        let expires = known.map(|place| self.waiters.swap_remove(place).1);
        if waiting && self.waiters.len() < MOST_ENTRIES {
            self.waiters.push((owner, now + WAITER_MS));
        }
        waiting && expires.is_none_or(|expires| expires - now < WAITER_MS / 2.0)
    }

    pub fn other_waiters(&self, owner: u32) -> usize {
        self.waiters.iter().filter(|waiter| waiter.0 != owner).count()
    }
}
