//! All that is known of one account at one origin.

use serde::{Deserialize, Serialize};

use super::LONG_AGO;
use super::blind::Laneless;
use super::block::Block;
use super::flights::{Berth, Flights};
use super::lane::Lane;
use super::ramp::Ramp;
use super::ration::Ration;
use super::routes::Routes;
use super::server_clock::ServerClock;
use super::traffic::Traffic;

/// How long knowledge is kept after its last use, unless a window or a block lasts longer.
pub(super) const MEMORY_MS: f64 = 900_000.0;
const LONGEST_MEMORY_MS: f64 = 32.0 * 86_400_000.0;

/// What is known of one account at one origin. Every list in it is bounded.
///
/// This struct and all that it holds are the stored format: see `share::codec` before changing a field.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    /// The origin, for `limits()`.
    pub(super) origin: String,
    /// A digest of the account, for `limits()`.
    pub(super) account: u32,
    /// The latest time that it has seen.
    pub time: f64,
    /// What to add to the store's clock to get the record's, which never runs backwards.
    pub clock_lead: f64,
    pub(super) server_clock: ServerClock,
    pub(super) ramp: Ramp,
    pub(super) flights: Flights,
    pub(super) routes: Routes,
    pub(super) lanes: Vec<Lane>,
    /// Lanes that were joined to others while they had calls in flight: old id, new id.
    pub(super) joined: Vec<(u32, u32)>,
    pub(super) last_id: u32,
    /// A block on the whole account.
    pub(super) block: Option<Block>,
    /// Routes that said they are down, and for how long.
    pub(super) pauses: Vec<(u64, Block)>,
    pub(super) rations: Vec<Ration>,
    pub(super) laneless: Laneless,
}

impl Record {
    /// A record of an account that nothing is known of.
    pub fn new(origin: &str, account: u64) -> Self {
        Self { origin: origin.to_owned(), account: account as u32, ..Self::default() }
    }

    /// Brings the record to `now`, on behalf of a process that is alive.
    pub fn advance(&mut self, owner: u32, now: f64) {
        self.time = self.time.max(now);
        self.flights.renew(owner, now);
    }

    /// Whether [`Record::advance`] would forget another process's calls.
    pub fn has_silent_peer(&self, owner: u32, now: f64) -> bool {
        self.flights.has_silent_peer(owner, now)
    }

    /// Whether every limit is so far off that no call will soon wait for another's answer.
    pub fn is_ample(&self, now: f64) -> bool {
        let is_ample = |lane: &Lane| {
            let traffic = self.traffic(lane, now);
            !lane.blind.is_known()
                && lane.concurrency.is_none()
                && lane.gauges.iter().all(|gauge| gauge.is_ample(&traffic, now, 0.0))
        };
        self.ramp.is_ample(self.flights.total()) && self.rations.is_empty() && self.lanes.iter().all(is_ample)
    }

    /// Lets a process's calls in flight expire soon, so that it need not report their end.
    pub fn make_lease_brief(&mut self, owner: u32, now: f64) {
        self.flights.make_brief(owner, now);
    }

    /// Whether a process has such a call.
    pub fn has_brief_lease(&self, owner: u32) -> bool {
        self.flights.are_brief(owner)
    }

    /// This record in the place of `earlier`, with what is not stored: its beliefs, and after `reset()` its name.
    pub fn succeeding(mut self, earlier: &Record) -> Self {
        for lane in &mut self.lanes {
            earlier.lane(lane.berth()).into_iter().for_each(|earlier| lane.inherit(earlier));
        }
        Self { origin: earlier.origin.clone(), account: earlier.account, ..self }
    }

    /// Appends how many faults each logged run of calls met, if any did.
    pub fn write_faults(&self, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        for runs in self.lanes.iter().map(|lane| lane.blind.runs()).chain([&self.laneless.history.runs[..]]) {
            bytes.extend(runs.iter().map(|run| run.faults));
        }
        while bytes.len() > start && bytes.pop_if(|faults| *faults == 0).is_some() {}
    }

    /// Takes in what [`Record::write_faults`] wrote.
    pub fn read_faults(&mut self, bytes: &[u8]) {
        let mut counts = bytes.iter();
        for runs in self.lanes.iter_mut().map(|lane| lane.blind.runs_mut()).chain([&mut self.laneless.history.runs[..]])
        {
            runs.iter_mut().zip(&mut counts).for_each(|(run, &faults)| run.faults = faults);
        }
    }

    /// Forgets the flights of a process beyond the number that it really has.
    pub fn limit_flights(&mut self, owner: u32, most: usize) {
        self.flights.limit(owner, most as u32);
    }

    /// Notes whether a process has calls that wait. Returns whether the store needs to hear of it.
    pub fn set_waiting(&mut self, owner: u32, waiting: bool, now: f64) -> bool {
        self.flights.set_waiting(owner, waiting, now)
    }

    /// How many other processes have calls that wait.
    pub fn other_waiters(&self, owner: u32) -> usize {
        self.flights.other_waiters(owner)
    }

    /// How many calls one process may take at once while others wait.
    pub fn fair_batch(&self, owner: u32) -> usize {
        let others = self.other_waiters(owner);
        let stated = self.lanes.iter().flat_map(|lane| &lane.gauges).map(|gauge| gauge.calls_in_window());
        let smallest = stated.chain(self.rations.iter().map(|ration| ration.requests)).fold(f64::MAX, f64::min);
        if others == 0 { usize::MAX } else { ((smallest / (others + 1) as f64).ceil() as usize).max(1) }
    }

    /// How long the record is worth keeping.
    pub fn worth_keeping_ms(&self) -> f64 {
        let rationed_ms = self.rations.iter().map(|ration| ration.per_ms).fold(MEMORY_MS, f64::max);
        rationed_ms.max(self.blocked_until() - self.time).min(LONGEST_MEMORY_MS)
    }

    /// Whether it holds a wait that the server stated.
    pub fn is_blocked(&self, now: f64) -> bool {
        self.blocked_until() > now
    }

    /// Takes over the waits that were learnt in another copy, while the store was out of reach.
    #[inline(never)]
    pub fn keep_blocks_of(&mut self, other: &Record) {
        let shift = self.clock_lead - other.clock_lead;
        if let Some(block) = other.block {
            block.shifted(shift).impose(&mut self.block);
        }
        for lane in &other.lanes {
            let Some(block) = lane.block.filter(|block| block.until > other.time) else { continue };
            for route in other.routes.under(lane.berth()) {
                let place = self.lane_for(&route.ask(), other.time + shift);
                block.shifted(shift).impose(&mut self.lanes[place].block);
            }
        }
    }

    fn blocked_until(&self) -> f64 {
        let end = |block: Option<Block>| block.map_or(LONG_AGO, |block| block.until);
        let paused = self.pauses.iter().map(|pause| pause.1.until).fold(end(self.block), f64::max);
        self.lanes.iter().map(|lane| end(lane.block)).fold(paused, f64::max)
    }

    pub(super) fn place_of(&self, berth: Berth) -> Option<usize> {
        self.lanes.iter().position(|lane| lane.berth() == berth)
    }

    pub(super) fn lane(&self, berth: Berth) -> Option<&Lane> {
        self.place_of(berth).map(|place| &self.lanes[place])
    }

    pub(super) fn traffic(&self, lane: &Lane, now: f64) -> Traffic {
        let strangers =
            if lane.closed { 0 } else { self.flights.count(Berth::Unknown, now - lane.window_ms().max(1_000.0)) };
        // Calls of its own routes that went before it was known are still counted under no limit.
        let astray = self.flights.count(Berth::Unknown, LONG_AGO) + self.flights.count(Berth::Free, LONG_AGO);
        let (mut own, mut stranger_sent) = (0, LONG_AGO);
        if astray > 0 {
            for route in self.routes.under(lane.berth()).filter(|route| route.unplaced > 0) {
                (own, stranger_sent) = ((own + route.unplaced).min(astray), stranger_sent.max(route.last_sent));
            }
        }
        let others = if strangers == 0 {
            0
        } else {
            self.routes.under(Berth::Unknown).map(|route| route.unplaced).sum::<u32>().min(strangers)
        };
        Traffic {
            strangers: own + others,
            own_strangers: own,
            stranger_sent,
            unanswered_ms: if own > 0 && lane.round_trip_ms == 0.0 { now - stranger_sent } else { 0.0 },
            ..lane.traffic(self.flights.count(lane.berth(), LONG_AGO))
        }
    }
}
