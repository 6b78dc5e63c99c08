//! Web requests' calls that go with no reservation, because the server's limits are far off, or it has shown none.
//!
//! Most of their answers are never reported. If the server counts calls, one that is shows how many went since the last.
//! If not, each worker logs its calls later: see `share::unlogged`.

use super::flights::Berth;
use super::lane::Lane;
use super::record::Record;
use super::stated::{Answer, Gauge};
use super::{Ask, LONG_AGO, Ticket};

/// A count is relied on for this long, and a limit that has refused a call needs every answer for as long.
const RECENT_MS: f64 = 60_000.0;
/// An answer is reported if its limits' counts are older than this.
const REPORT_EVERY_MS: f64 = 1_000.0;
/// Until this share of a limit is spent beyond "far off", calls that went with no reservation may be in flight.
const JUST_PAST: f64 = 0.2;

impl Record {
    /// The ticket of a call that needs no reservation. `comes_back` says that its worker will soon make another.
    pub fn waive(&self, ask: &Ask, comes_back: bool, now: f64) -> Option<Ticket> {
        if !ask.is_web || ask.limit.or(ask.presumed_limit).is_some() || self.is_blocked(now) || !self.is_ample(now) {
            return None;
        }
        let berth = self.routes.berth_of(ask);
        let lane = self.lane(berth);
        let is_calm = match lane {
            Some(lane) => {
                counts_only_calls(lane, ask)
                    && now - counted_at(lane) < RECENT_MS
                    && now - lane.last_refused > RECENT_MS
            }
            None => berth == Berth::Free && comes_back && self.laneless.streak.refusals_in(32) == 0,
        };
        let number = lane.map_or(0, |lane| lane.sent);
        is_calm.then(|| Ticket { berth, number, is_waived: true, ..Ticket::default() })
    }

    /// Logs a call that went with no reservation and no lane.
    pub fn log_late(&mut self, sent: f64) {
        self.laneless.sent_earlier(sent);
        self.lanes.iter_mut().filter(|lane| lane.gauges.is_empty()).for_each(|lane| lane.blind.sent_earlier(sent));
    }

    /// Whether a routine answer to the call with this ticket would tell it nothing new.
    pub fn can_do_without(&self, ticket: &Ticket, now: f64) -> bool {
        let since = now - REPORT_EVERY_MS;
        // Reserved calls that the server has yet to count would hide unreported ones.
        ticket.is_waived
            && self.flights.count(ticket.berth, since) == 0
            && self.lane(ticket.berth).is_some_and(|lane| counted_at(lane) > since)
    }

    /// Takes what an answer shows as spent for our own, if calls may have gone unreported.
    pub(super) fn claim_unreported(&mut self, place: usize, answer: &Answer, ticket: &Ticket) {
        if ticket.is_waived || self.may_skip(&self.lanes[place], answer.ask, answer.report.now) {
            let lane = &mut self.lanes[place];
            let claims = lane.gauges.iter_mut().map(|gauge| gauge.claim_unreported(answer, &ticket.charges));
            lane.blind.count_served(claims.reduce(f64::min).unwrap_or(0.0));
        }
    }

    /// Whether a lane's calls may be going unreported, or were a moment ago.
    fn may_skip(&self, lane: &Lane, ask: &Ask, now: f64) -> bool {
        // The start must show which routes share a limit, by spending that is not their own.
        if !ask.is_web || !self.ramp.is_ample(0) || !counts_only_calls(lane, ask) {
            return false;
        }
        let traffic = self.traffic(lane, now);
        lane.gauges.iter().all(|gauge| gauge.is_ample(&traffic, now, JUST_PAST))
    }
}

fn counts_only_calls(lane: &Lane, ask: &Ask) -> bool {
    lane.gauges.iter().all(|gauge| gauge.counts_only_calls(ask))
}

/// When an answer last showed all of a lane's counts.
fn counted_at(lane: &Lane) -> f64 {
    lane.gauges.iter().map(Gauge::counted_at).reduce(f64::min).unwrap_or(LONG_AGO)
}
