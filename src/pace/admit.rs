//! The admission of a call by all the limits that cover it.

use std::ops::ControlFlow::{self, Break, Continue};

use super::flights::Berth;
use super::lane::TakeHold;
use super::ration::Ration;
use super::record::Record;
use super::{Admission, Ask, Hold, LONG_AGO, Ticket, Turn};
use crate::profile::Limit;
use crate::reason::Reason;
use crate::target::fingerprint;

/// Past this many given limits the unused ones are forgotten, and past sixteen times as many, the oldest.
const MOST_RATIONS: usize = 16;
/// How long an untried route waits for its first answer before it sends another call, and the longest that a call of a
/// tried one is held.
const SCOUT_PATIENCE_MS: f64 = 200.0;
/// Beside an unstated limit that is in use, a route that has served fewer calls than this keeps so many in flight.
const NEW_ROUTE: (f64, u32) = (30.0, 3);

impl Record {
    /// Reserves all of a call's limits at once, or says why it must wait.
    #[inline(never)]
    pub fn admit(&mut self, ask: &Ask, turn: &Turn) -> Admission {
        let berth = self.routes.berth_of(ask);
        if let Some(place) = self.place_of(berth).filter(|&place| self.lanes[place].blind.is_known()) {
            let traffic = self.traffic(&self.lanes[place], turn.now);
            self.lanes[place].blind.refresh(&traffic, turn.now);
        }
        let limit = self.limit_of(ask, berth);
        let ration = limit.and_then(|limit| self.ration_for(ask, limit));
        let mut longest = None::<Hold>;
        let ending = self.each_hold(ask, berth, limit, ration, turn, &mut |hold| {
            let Some(hold) = hold else { return Continue(()) };
            let cannot_wait = hold.reason == Reason::QuotaSpent || hold.outlasts(turn);
            if !cannot_wait && longest.is_none_or(|longest| hold.until > longest.until) {
                longest = Some(hold);
            }
            if cannot_wait && hold.firm { Break(hold) } else { Continue(()) }
        });
        if let Break(hold) = ending {
            return Admission::Refuse(hold);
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
    #[inline(never)]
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

    fn limit_of(&self, ask: &Ask, berth: Berth) -> Option<Limit> {
        let unstated = || self.lane(berth).is_none_or(|lane| lane.gauges.is_empty());
        ask.limit.or(ask.presumed_limit.filter(|_| unstated()))
    }

    #[inline(never)]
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

    fn each_hold(
        &self,
        ask: &Ask,
        berth: Berth,
        limit: Option<Limit>,
        ration: Option<usize>,
        turn: &Turn,
        take: TakeHold,
    ) -> ControlFlow<Hold> {
        take(self.block.and_then(|block| block.hold(turn)))?;
        self.pauses.iter().filter(|pause| pause.0 == ask.route).try_for_each(|pause| take(pause.1.hold(turn)))?;
        let lane = self.lane(berth);
        if let Some(lane) = lane {
            lane.each_hold(ask, &self.traffic(lane, turn.now), turn, take)?;
        }
        let as_given = |hold: Hold| Hold { firm: ask.limit.is_some(), ..hold };
        take(ration.and_then(|place| self.rations[place].hold(turn.now)).map(as_given))?;
        let in_flight = if ask.own_scope { self.flights.count(berth, LONG_AGO) } else { self.flights.total() };
        let crowded = limit.and_then(|limit| limit.concurrency).filter(|&most| in_flight >= most);
        take(crowded.map(|_| as_given(Hold::for_answer(turn.now + 1_000.0, Reason::Paced))))?;
        if lane.is_none() { take(self.scout_hold(ask, berth, turn)) } else { Continue(()) }
    }

    /// A route that has no lane waits for answers while it may be under a limit that is spent, or nearly.
    fn scout_hold(&self, ask: &Ask, berth: Berth, turn: &Turn) -> Option<Hold> {
        if self.laneless.streak.in_doubt_until() > turn.now {
            return Some(Hold::for_answer(self.laneless.streak.in_doubt_until(), Reason::RateLimited));
        }
        let route = self.routes.get(ask.key())?;
        if route.last_sent < route.last_answered || route.apart {
            return None;
        }
        let is_rushing = route.streak.served < NEW_ROUTE.0 && self.flights.count(berth, LONG_AGO) >= NEW_ROUTE.1;
        let lane = self.lanes.iter().filter(|lane| !lane.closed).find(|lane| {
            let first = &mut |hold: Option<Hold>| hold.map_or(Continue(()), Break);
            (is_rushing && turn.now - lane.last_sent < lane.blind.period_ms())
                || ((berth == Berth::Unknown || route.last_served < lane.last_refused)
                    && lane.each_hold(ask, &self.traffic(lane, turn.now), turn, first).is_break())
        })?;
        // An answer that takes longer than a refusal does is a slow route's, so all calls that waited for it go together.
        let until = match berth {
            Berth::Unknown if route.unplaced > 1 && route.last_sent == turn.now => return None,
            Berth::Unknown => {
                route.last_sent + SCOUT_PATIENCE_MS.max(1.2 * lane.round_trip_ms.min(lane.blind.echo_ms()))
            }
            _ => turn.now - turn.waited_ms + SCOUT_PATIENCE_MS,
        };
        (until > turn.now + 0.01).then(|| Hold::for_answer(until, Reason::WarmingUp))
    }

    #[inline(never)]
    fn reserve(&mut self, ask: &Ask, mut berth: Berth, ration: Option<usize>, turn: &Turn) -> Ticket {
        let now = turn.now;
        if ask.scope.is_some() && self.place_of(berth).is_none() {
            let place = self.lane_for(ask, now);
            berth = self.lanes[place].berth();
        }
        let mut ticket =
            Ticket { berth, earlier: turn.earlier, is_among_first: !self.ramp.has_answers(), ..Ticket::default() };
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
            self.laneless.sent(now, self.flights.total());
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
