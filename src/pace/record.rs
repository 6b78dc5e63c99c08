//! All that is known of one account at one origin, and the admission of a call.

use serde::{Deserialize, Serialize};

use super::blind::Streak;
use super::block::Block;
use super::flights::{Berth, Flights};
use super::lane::Lane;
use super::ramp::Ramp;
use super::ration::Ration;
use super::routes::Routes;
use super::server_clock::ServerClock;
use super::traffic::Traffic;
use super::{Admission, Ask, Hold, LONG_AGO, Ticket, Turn};
use crate::profile::Limit;
use crate::reason::Reason;
use crate::target::fingerprint;

const MOST_RATIONS: usize = 16;
/// How long knowledge is kept after its last use, unless a window or a block lasts longer.
pub(super) const MEMORY_MS: f64 = 900_000.0;
const LONGEST_MEMORY_MS: f64 = 32.0 * 86_400_000.0;
/// How long an untried route waits for its first answer before it sends another call.
const SCOUT_PATIENCE_MS: f64 = 200.0;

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
    /// The last answers of all routes that have no lane.
    pub(super) streak: Streak,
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

    /// This record, with the name of `other`. One that `reset()` left has none.
    pub fn named_as(self, other: &Record) -> Self {
        Self { origin: other.origin.clone(), account: other.account, ..self }
    }

    /// Forgets the flights of a process beyond the number that it really has.
    pub fn limit_flights(&mut self, owner: u32, most: usize) {
        self.flights.limit(owner, most as u32);
    }

    /// Reserves all of a call's limits at once, or says why it must wait.
    pub fn admit(&mut self, ask: &Ask, turn: &Turn) -> Admission {
        let berth = self.routes.berth_of(ask);
        let limit = self.limit_of(ask, berth);
        let ration = limit.and_then(|limit| self.ration_for(ask, limit));
        let mut longest: Option<Hold> = None;
        for hold in self.holds(ask, berth, limit, ration, turn) {
            let ends_call = hold.reason == Reason::QuotaSpent || hold.outlasts(turn);
            if ends_call && hold.firm {
                return Admission::Refuse(hold);
            }
            if !ends_call && longest.is_none_or(|longest| hold.until > longest.until) {
                longest = Some(hold);
            }
        }
        // A caller who gave the limit needs no careful start.
        if longest.is_none() && ask.limit.is_none() && turn.guessing_ms > 0.0 {
            longest = self.ramp.hold(self.flights.total(), turn);
        }
        match longest {
            Some(hold) => Admission::Wait(hold),
            None => Admission::Go(self.reserve(ask, berth, ration, turn)),
        }
    }

    /// The earliest that a call could go with `ahead` others before it, on the server's word or the caller's bounds.
    pub fn forecast(&self, ask: &Ask, ahead: usize, now: f64) -> f64 {
        let ahead = ahead as f64;
        let own = ask.limit.and_then(|limit| ration_key(ask, limit));
        let rationed = self.rations.iter().filter(|ration| Some(ration.key) == own);
        let lane = self.lane(self.routes.berth_of(ask));
        let stated = lane.into_iter().flat_map(|lane| {
            let traffic = self.traffic(lane, now);
            lane.gauges.iter().map(move |gauge| gauge.turn_of(ask, ahead, &traffic, now))
        });
        rationed.map(|ration| ration.turn_of(ahead, now)).chain(stated).fold(now, f64::max)
    }

    /// Whether two calls are known to queue for the same limit.
    pub fn share_a_limit(&self, one: &Ask, other: &Ask) -> bool {
        let berth = self.routes.berth_of(one);
        let rationed = |ask: &Ask| ask.limit.and_then(|limit| ration_key(ask, limit));
        one.key() == other.key()
            || (matches!(berth, Berth::Lane(_)) && berth == self.routes.berth_of(other))
            || (rationed(one).is_some() && rationed(one) == rationed(other))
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
        let now = self.time;
        let blocked = self.blocks().map(|block| block.until - now);
        let rationed = self.rations.iter().map(|ration| ration.per_ms);
        blocked.chain(rationed).fold(MEMORY_MS, f64::max).min(LONGEST_MEMORY_MS)
    }

    /// Whether it holds a wait that the server stated.
    pub fn is_blocked(&self, now: f64) -> bool {
        self.blocks().any(|block| block.until > now)
    }

    /// Takes over the waits that were learnt in another copy, while the store was out of reach.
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

    fn blocks(&self) -> impl Iterator<Item = Block> {
        let paused = self.pauses.iter().map(|pause| pause.1);
        self.lanes.iter().filter_map(|lane| lane.block).chain(self.block).chain(paused)
    }

    pub(super) fn place_of(&self, berth: Berth) -> Option<usize> {
        self.lanes.iter().position(|lane| lane.berth() == berth)
    }

    fn lane(&self, berth: Berth) -> Option<&Lane> {
        self.place_of(berth).map(|place| &self.lanes[place])
    }

    pub(super) fn traffic(&self, lane: &Lane, now: f64) -> Traffic {
        let strangers =
            if lane.closed { 0 } else { self.flights.count(Berth::Unknown, now - lane.window_ms().max(1_000.0)) };
        // Calls of its own routes that went before it was known are still counted under no limit.
        let astray = self.flights.count(Berth::Unknown, LONG_AGO) + self.flights.count(Berth::Free, LONG_AGO);
        let own = if astray == 0 {
            0
        } else {
            self.routes.under(lane.berth()).map(|route| route.unplaced).sum::<u32>().min(astray)
        };
        let others = if strangers == 0 {
            0
        } else {
            self.routes.under(Berth::Unknown).map(|route| route.unplaced).sum::<u32>().min(strangers)
        };
        Traffic {
            strangers: own + others,
            own_strangers: own,
            ..lane.traffic(self.flights.count(lane.berth(), LONG_AGO))
        }
    }

    fn limit_of(&self, ask: &Ask, berth: Berth) -> Option<Limit> {
        let unstated = || self.lane(berth).is_none_or(|lane| lane.gauges.is_empty());
        ask.limit.or(ask.presumed_limit.filter(|_| unstated()))
    }

    fn ration_for(&mut self, ask: &Ask, limit: Limit) -> Option<usize> {
        let (key, requests, per_ms) = (ration_key(ask, limit)?, limit.requests?, limit.per_ms?);
        self.rations.iter().position(|ration| ration.key == key).or_else(|| {
            if self.rations.len() >= MOST_RATIONS {
                let now = self.time;
                self.rations.retain(|ration| ration.remaining(now) < ration.requests);
            }
            if self.rations.len() >= 16 * MOST_RATIONS {
                self.rations.remove(0);
            }
            self.rations.push(Ration::new(key, requests, per_ms));
            Some(self.rations.len() - 1)
        })
    }

    fn holds(
        &self,
        ask: &Ask,
        berth: Berth,
        limit: Option<Limit>,
        ration: Option<usize>,
        turn: &Turn,
    ) -> impl Iterator<Item = Hold> {
        let paused = self.pauses.iter().filter(|pause| pause.0 == ask.route).map(|pause| &pause.1);
        let blocks = self.block.iter().chain(paused).filter_map(|block| block.hold(turn));
        let lane = self.lane(berth);
        let learnt = lane.into_iter().flat_map(move |lane| lane.holds(ask, self.traffic(lane, turn.now), turn));
        let in_flight = if ask.own_scope { self.flights.count(berth, LONG_AGO) } else { self.flights.total() };
        let crowded = limit.and_then(|limit| limit.concurrency).filter(|&most| in_flight >= most);
        let given = ration
            .and_then(|place| self.rations[place].hold(turn.now))
            .into_iter()
            .chain(crowded.map(|_| Hold::for_answer(turn.now + 1_000.0, Reason::Paced)))
            .map(|hold| Hold { firm: ask.limit.is_some(), ..hold });
        let scouting = lane.is_none().then(|| self.scout_hold(ask, berth, turn)).flatten();
        blocks.chain(learnt).chain(given).chain(scouting)
    }

    /// A route that has no lane waits for answers while it may be under a limit that is spent.
    fn scout_hold(&self, ask: &Ask, berth: Berth, turn: &Turn) -> Option<Hold> {
        let route = self.routes.get(ask.key())?;
        if route.streak.in_doubt_until() > turn.now {
            return Some(Hold::for_answer(route.streak.in_doubt_until(), Reason::RateLimited));
        }
        if route.last_sent <= route.last_answered || route.apart {
            return None;
        }
        let in_doubt = self.lanes.iter().filter(|lane| !lane.closed).any(|lane| {
            let spent = || lane.holds(ask, self.traffic(lane, turn.now), turn).next().is_some();
            (berth == Berth::Unknown || route.last_served < lane.last_refused) && spent()
        });
        let until = route.last_sent + SCOUT_PATIENCE_MS;
        (in_doubt && until > turn.now).then(|| Hold::for_answer(until, Reason::WarmingUp))
    }

    fn reserve(&mut self, ask: &Ask, mut berth: Berth, ration: Option<usize>, turn: &Turn) -> Ticket {
        let now = turn.now;
        if ask.scope.is_some() && self.place_of(berth).is_none() {
            let place = self.lane_for(ask, now);
            berth = self.lanes[place].berth();
        }
        let mut ticket = Ticket { berth, depth: self.flights.total() + 1, ..Ticket::default() };
        let paused = self.pauses.iter_mut().filter(|pause| pause.0 == ask.route).map(|pause| &mut pause.1);
        for block in self.block.iter_mut().chain(paused) {
            ticket.checks_block |= block.passed_by(now);
        }
        if let Some(place) = self.place_of(berth) {
            let traffic = self.traffic(&self.lanes[place], now);
            self.lanes[place].charge(ask, &traffic, now, &mut ticket);
        } else {
            let route = self.routes.entry(ask, now);
            (route.last_sent, route.unplaced) = (now, route.unplaced + 1);
        }
        if let Some(place) = ration {
            self.rations[place].charge(now);
            ticket.ration = Some(self.rations[place].key);
        }
        self.flights.take_off(turn.owner, berth, now);
        ticket
    }
}

fn ration_key(ask: &Ask, limit: Limit) -> Option<u64> {
    let scope = ask.scope.filter(|_| ask.own_scope).unwrap_or(0);
    Some(fingerprint(&[&limit.requests?.to_le_bytes(), &limit.per_ms?.to_le_bytes(), &scope.to_le_bytes()]))
}
