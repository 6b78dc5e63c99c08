//! Which lane a route is in: how lanes are made, joined, left and forgotten.

use super::blind::Newcomer;
use super::block::Block;
use super::flights::Berth;
use super::lane::Lane;
use super::record::{MEMORY_MS, Record};
use super::stated::{Answer, Gauge};
use super::{Ask, Ticket};
use crate::reading::Verdict;

const MOST_LANES: usize = 48;
const MOST_JOINED: usize = 16;
/// Routes that are refused this close together are taken to be under one limit.
const TOGETHER_MS: f64 = 1_000.0;

impl Record {
    /// The lane that an answer speaks of. An answer can put its route into a lane, or take it out of one.
    #[inline(never)]
    pub(super) fn find_lane(&mut self, answer: &Answer, ticket: &Ticket, block: Option<Block>) -> Option<usize> {
        let Answer { ask, report, reading, refused, .. } = *answer;
        let states_limits = answer.limits.iter().any(Gauge::can_follow);
        if let Some(place) = self.place_of(self.routes.berth_of(ask)) {
            let lane = &self.lanes[place];
            let presumed = self.routes.get(ask.key()).is_none_or(|route| route.berth != lane.berth());
            let unlimited = if lane.gauges.is_empty() { ticket.checks_block } else { !states_limits };
            let leaves = if presumed && unlimited && reading.verdict == Verdict::Success {
                true
            } else {
                (presumed || self.is_shared(lane)) && contradicts(lane, answer, ticket)
            };
            if !leaves {
                return Some(place);
            }
            self.lanes[place]
                .gauges
                .iter_mut()
                .for_each(|gauge| gauge.part(&ticket.charges, report.sent, states_limits));
            let route = self.routes.entry(ask, report.now);
            (route.berth, route.apart) = (Berth::Free, states_limits && !presumed);
        }
        if reading.verdict.is_fault() && !states_limits {
            return None;
        }
        let route = self.routes.entry(ask, report.now);
        route.berth = Berth::Free;
        route.streak.note(refused, report);
        self.laneless.streak.note(refused, report);
        if !refused {
            route.last_served = route.last_served.max(report.sent);
            return states_limits.then(|| self.lane_for(ask, report.now));
        }
        let (streak, apart, unserved) = (route.streak, route.apart, f64::from(route.unplaced + 1));
        let believed =
            states_limits || block.is_some() || streak.shows_a_limit() || self.laneless.streak.shows_a_limit();
        let newcomer = Newcomer { streak, laneless: &self.laneless, unserved };
        let together = self.lanes.iter().position(|lane| {
            let same_refusal = match (lane.block, block) {
                (Some(theirs), Some(ours)) => theirs.resembles(&ours),
                (_, None) => report.now - lane.last_refused < TOGETHER_MS,
                (None, Some(_)) => false,
            };
            let is_explained = || lane.gauges.is_empty() && lane.blind.explains(answer, &newcomer);
            !lane.closed && !apart && !states_limits && (same_refusal || believed && is_explained())
        });
        let place = together.or_else(|| believed.then(|| self.lane_for(ask, report.now)))?;
        self.routes.entry(ask, report.now).berth = self.lanes[place].berth();
        let newcomer = Newcomer { streak, laneless: &self.laneless, unserved };
        self.lanes[place].blind.adopt(&newcomer, together.is_none(), report.now);
        Some(place)
    }

    /// Joins lanes whose limits look alike, once one of them shows spending that is not its own.
    #[inline(never)]
    pub(super) fn join_alike(&mut self, mut place: usize, now: f64) -> usize {
        let suspect = |lane: &Lane| lane.gauges.iter().any(|gauge| gauge.may_cover_more(now));
        while let Some(other) = (0..self.lanes.len()).find(|&other| {
            let (ours, theirs) = (&self.lanes[place], &self.lanes[other]);
            other != place
                && (suspect(ours) || suspect(theirs) || self.is_shared(theirs))
                && ours.resembles(theirs, now)
        }) {
            // The older lane knows more.
            let gone = self.lanes.remove(place.max(other));
            place = place.min(other);
            let (from, to) = (gone.berth(), self.lanes[place].berth());
            if self.joined.len() >= MOST_JOINED {
                self.joined.remove(0);
            }
            self.joined.push((gone.id, self.lanes[place].id));
            self.routes.rename(from, to);
            self.flights.rename(from, to);
            self.lanes[place].absorb(gone);
        }
        place
    }

    fn is_shared(&self, lane: &Lane) -> bool {
        self.routes.under(lane.berth()).nth(1).is_some()
    }

    /// The lane of a call's own route, made if it has none.
    pub(super) fn lane_for(&mut self, ask: &Ask, now: f64) -> usize {
        let route = self.routes.entry(ask, now);
        let (berth, closed) = (route.berth, route.apart);
        if let Some(place) = self.place_of(berth) {
            return place;
        }
        self.make_room_for_lane(now);
        self.last_id = self.last_id.wrapping_add(1);
        let lane = Lane::new(self.last_id, closed, now);
        self.routes.entry(ask, now).berth = lane.berth();
        self.lanes.push(lane);
        self.lanes.len() - 1
    }

    fn make_room_for_lane(&mut self, now: f64) {
        let matters_until = |lane: &Lane| lane.block.map_or(lane.last_sent, |block| block.until.max(lane.last_sent));
        while let Some(place) = (0..self.lanes.len()).min_by_key(|&place| matters_until(&self.lanes[place]) as i64) {
            let lane = &self.lanes[place];
            if self.lanes.len() < MOST_LANES && now - matters_until(lane) < MEMORY_MS.max(lane.window_ms()) {
                break;
            }
            self.routes.rename(self.lanes.remove(place).berth(), Berth::Unknown);
        }
    }

    pub(super) fn current(&self, berth: Berth) -> Berth {
        self.joined
            .iter()
            .fold(berth, |berth, &(old, new)| if berth == Berth::Lane(old) { Berth::Lane(new) } else { berth })
    }
}

/// Whether the counters behind a lane could not have given this answer to one of its routes.
fn contradicts(lane: &Lane, answer: &Answer, ticket: &Ticket) -> bool {
    let Answer { ask, reading, .. } = *answer;
    if lane.closed || lane.last_route == ask.key() {
        return false;
    }
    let renamed = lane.counter.zip(reading.counter).is_some_and(|(ours, theirs)| ours != theirs);
    renamed
        || answer
            .limits
            .iter()
            .any(|stated| lane.gauge_for(stated).is_some_and(|gauge| gauge.rules_out(stated, answer, &ticket.charges)))
}
