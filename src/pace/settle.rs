//! What a record learns from the end of an attempt, and how routes come to share a lane.

use super::block::Block;
use super::flights::Berth;
use super::lane::Lane;
use super::record::{MEMORY_MS, Record};
use super::stated::{Answer, Gauge};
use super::{Ask, LONG_AGO, Report, Ticket};
use crate::engine::IS_FOR_JS;
use crate::reading::{Reach, Reading, Verdict};

const MOST_LANES: usize = 48;
const MOST_JOINED: usize = 16;
const MOST_PAUSES: usize = 16;
/// Routes that are refused this close together are taken to be under one limit.
const TOGETHER_MS: f64 = 1_000.0;

impl Record {
    /// Frees a call's reservation, and learns from its answer.
    pub fn settle(&mut self, ask: &Ask, ticket: &Ticket, report: &Report) {
        let berth = self.current(ticket.berth);
        if !ticket.is_waived {
            self.flights.land(report.owner, berth);
        } else if !IS_FOR_JS && ticket.is_unlogged() {
            self.log_late(report.sent);
        }
        if let Some(ration) = self.rations.iter_mut().find(|ration| Some(ration.key) == ticket.ration) {
            ration.settle(ticket, report);
        }
        let charged = self.place_of(berth);
        if let Some(place) = charged {
            let in_flight = self.traffic(&self.lanes[place], report.now).in_flight;
            let counted = report.reading.is_some_and(|reading| reading.verdict == Verdict::Success);
            self.lanes[place].gauges.iter_mut().for_each(|gauge| gauge.land(&ticket.charges, in_flight, counted));
        }
        if charged.is_none() && self.routes.get(ask.key()).is_some() {
            let route = self.routes.entry(ask, report.now);
            route.last_answered = report.now;
            route.unplaced = route.unplaced.saturating_sub(u32::from(!ticket.is_waived));
        }
        match report.reading {
            Some(reading) => self.learn(ask, ticket, report, reading),
            None => self.ramp.faulted(),
        }
    }

    fn learn(&mut self, ask: &Ask, ticket: &Ticket, report: &Report, reading: &Reading) {
        let reach = reading.verdict.refusal();
        let refused = reach.is_some_and(|reach| reach != Reach::Call);
        let lead = self.server_clock.lead(report, refused);
        let block = Block::from_report(report).filter(|_| reach != Some(Reach::Call));
        let limits = if self.states_limits_only_to_refuse(ask, reading) { &[][..] } else { &reading.limits };
        let answer = Answer { ask, report, reading, limits, lead, refused };
        let mut place = self.find_lane(&answer, ticket, block);
        if let Some(found) = place {
            if !IS_FOR_JS {
                self.claim_unreported(found, &answer, ticket);
            }
            self.feed(found, &answer, ticket, block.is_some());
            place = Some(self.join_alike(found, report.now));
        }
        match ticket.number {
            0 if refused => self.laneless.refused(report, self.flights.total()),
            0 => self.laneless.history.served(report),
            _ => {}
        }
        let lane_block = place.map(|place| &mut self.lanes[place].block);
        match (block, reach, lane_block) {
            (Some(block), None, _) => self.pause(ask.route, block, report.now),
            (Some(block), Some(Reach::Account), _) => block.impose(&mut self.block),
            (Some(block), _, Some(slot)) => block.impose(slot),
            (None, None, _) if ticket.checks_block && !matches!(reading.verdict, Verdict::Fault { .. }) => {
                place.into_iter().for_each(|place| self.lanes[place].unblock());
                self.block = None;
                self.pauses.retain(|pause| pause.0 != ask.route);
            }
            _ => {}
        }
        if refused {
            self.ramp.refused(report.now);
        } else if matches!(reading.verdict, Verdict::Fault { .. }) {
            self.ramp.faulted();
        } else {
            let roomy = |lane: &Lane| {
                !lane.gauges.is_empty() && lane.gauges.iter().all(|gauge| !gauge.shows_others(report.now))
            };
            self.ramp.answered(place.is_some_and(|place| roomy(&self.lanes[place])), report.round_trip_ms());
        }
    }

    /// A count that only refusals show is always zero, and says no more than their wait.
    fn states_limits_only_to_refuse(&self, ask: &Ask, reading: &Reading) -> bool {
        let was_served_without = || match self.lane(self.routes.berth_of(ask)) {
            Some(lane) => lane.gauges.is_empty(),
            None => self.routes.get(ask.key()).is_some_and(|route| route.last_served > LONG_AGO),
        };
        matches!(reading.verdict, Verdict::Throttled(_)) && was_served_without()
    }

    /// The lane that an answer speaks of. An answer can put its route into a lane, or take it out of one.
    fn find_lane(&mut self, answer: &Answer, ticket: &Ticket, block: Option<Block>) -> Option<usize> {
        let Answer { ask, report, reading, refused, .. } = *answer;
        let states_limits = answer.limits.iter().any(Gauge::can_follow);
        if let Some(place) = self.place_of(self.routes.berth_of(ask)) {
            let lane = &self.lanes[place];
            let presumed = self.routes.get(ask.key()).is_none_or(|route| route.berth != lane.berth());
            let unlimited = if lane.gauges.is_empty() { ticket.checks_block } else { !states_limits };
            let leaves = if presumed && unlimited && reading.verdict == Verdict::Success {
                true
            } else {
                let shared = presumed || self.routes.under(lane.berth()).nth(1).is_some();
                shared && contradicts(lane, answer, ticket)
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
        if matches!(reading.verdict, Verdict::Fault { .. }) && !states_limits {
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
        let (streak, apart) = (route.streak, route.apart);
        let together = self.lanes.iter().position(|lane| {
            let same_refusal = match (lane.block, block) {
                (Some(theirs), Some(ours)) => theirs.resembles(&ours),
                (_, None) => report.now - lane.last_refused < TOGETHER_MS,
                (None, Some(_)) => false,
            };
            same_refusal && !lane.closed && !apart && !states_limits
        });
        let believed =
            states_limits || block.is_some() || streak.shows_a_limit() || self.laneless.streak.shows_a_limit();
        let place = together.or_else(|| believed.then(|| self.lane_for(ask, report.now)))?;
        self.routes.entry(ask, report.now).berth = self.lanes[place].berth();
        self.lanes[place].blind.adopt(streak, &self.laneless, together.is_none(), report.now);
        Some(place)
    }

    fn feed(&mut self, place: usize, answer: &Answer, ticket: &Ticket, wait_stated: bool) {
        let Answer { report, reading, refused, .. } = *answer;
        let traffic = self.traffic(&self.lanes[place], report.now);
        let lane = &mut self.lanes[place];
        // Only refusals have come so far, and only they state a limit.
        if reading.verdict == Verdict::Success && lane.round_trip_ms == 0.0 && answer.limits.is_empty() {
            lane.gauges.clear();
        }
        lane.meet(answer, &mut self.last_id);

        let mut explained = false;
        for gauge in &mut lane.gauges {
            explained |= gauge.settle(answer, &ticket.charges, &traffic);
        }
        if ticket.number == 0 {
            lane.sent += 1;
        }
        lane.last_route = answer.ask.key();
        if refused {
            lane.last_refused = report.now;
        } else {
            lane.time_answer(ticket, report);
        }
        match reading.verdict {
            Verdict::Throttled(_) if refused && !explained => {
                let wait_ms = report.wait_ms.filter(|_| wait_stated).unwrap_or(0.0);
                lane.blind.refused(ticket, answer, wait_ms, &self.laneless, &traffic)
            }
            Verdict::Throttled(_) | Verdict::Spent(_) => lane.blind.take_back(ticket, report),
            Verdict::Success | Verdict::Rejected { .. } => lane.blind.served(ticket, report),
            Verdict::Fault { .. } if reading.disproves_limit => lane.blind = Default::default(),
            Verdict::Fault { .. } => {}
        }
    }

    /// Joins lanes whose limits look alike, once one of them shows spending that is not its own.
    fn join_alike(&mut self, mut place: usize, now: f64) -> usize {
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

    fn pause(&mut self, route: u64, block: Block, now: f64) {
        self.pauses.retain(|pause| pause.1.until > now && (pause.0 != route || pause.1.until > block.until));
        if self.pauses.len() < MOST_PAUSES && self.pauses.iter().all(|pause| pause.0 != route) {
            self.pauses.push((route, block));
        }
    }

    fn current(&self, berth: Berth) -> Berth {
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
