//! What a record learns from the end of an attempt.

use super::block::Block;
use super::lane::Lane;
use super::record::Record;
use super::stated::Answer;
use super::{Ask, LONG_AGO, Report, Ticket};
use crate::engine::IS_FOR_JS;
use crate::reading::{Reach, Reading, Verdict};

const MOST_PAUSES: usize = 16;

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
        if let Some(reading) = report.reading {
            self.learn(ask, ticket, report, reading);
        }
        if report.reading.is_none_or(|reading| reading.verdict.is_fault()) {
            self.note_fault(ask, ticket, report);
        }
    }

    /// A call that met a fault must not pass for one that a limit let through.
    fn note_fault(&mut self, ask: &Ask, ticket: &Ticket, report: &Report) {
        self.ramp.faulted();
        if ticket.number == 0 {
            self.laneless.history.faulted(report.sent);
        }
        if let Some(place) = self.place_of(self.routes.berth_of(ask)) {
            self.lanes[place].blind.faulted(ticket, report);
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
            0 if !reading.verdict.is_fault() => self.laneless.history.served(report),
            _ => {}
        }
        let lane_block = place.map(|place| &mut self.lanes[place].block);
        match (block, reach, lane_block) {
            (Some(block), None, _) => self.pause(ask.route, block, report.now),
            (Some(block), Some(Reach::Account), _) => block.impose(&mut self.block),
            (Some(block), _, Some(slot)) => block.impose(slot),
            (None, None, _) if ticket.checks_block && !reading.verdict.is_fault() => {
                place.into_iter().for_each(|place| self.lanes[place].unblock());
                self.block = None;
                self.pauses.retain(|pause| pause.0 != ask.route);
            }
            _ => {}
        }
        if refused {
            self.ramp.refused(report.now);
        } else if reading.ends_outage {
            self.ramp.restart(report.now);
        } else if !reading.verdict.is_fault() {
            let roomy = |lane: &Lane| {
                !lane.gauges.is_empty() && lane.gauges.iter().all(|gauge| !gauge.shows_others(report.now))
            };
            self.ramp.answered(place.is_some_and(|place| roomy(&self.lanes[place])), report.round_trip_ms());
        }
    }

    /// A count that only refusals show is always zero, and says no more than their wait.
    fn states_limits_only_to_refuse(&self, ask: &Ask, reading: &Reading) -> bool {
        matches!(reading.verdict, Verdict::Throttled(_)) && {
            let lane = self.lane(self.routes.berth_of(ask));
            let was_served = lane.is_some_and(|lane| lane.round_trip_ms > 0.0)
                || self.routes.get(ask.key()).is_some_and(|route| route.last_served > LONG_AGO);
            was_served && lane.is_none_or(|lane| lane.gauges.is_empty())
        }
    }

    #[inline(never)]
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

    fn pause(&mut self, route: u64, block: Block, now: f64) {
        self.pauses.retain(|pause| pause.1.until > now && (pause.0 != route || pause.1.until > block.until));
        if self.pauses.len() < MOST_PAUSES && self.pauses.iter().all(|pause| pause.0 != route) {
            self.pauses.push((route, block));
        }
    }
}
