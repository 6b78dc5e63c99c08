//! A lane: the routes that share their limits, and all that is known of those limits.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::blind::Blind;
use super::block::Block;
use super::flights::Berth;
use super::stated::{Answer, Gauge};
use super::traffic::Traffic;
use super::{Ask, Hold, LONG_AGO, Report, Ticket, Turn};
use crate::reading::{StatedLimit, Unit};

const MOST_GAUGES: usize = 8;

/// Is shown each limit's hold on a call, until it breaks off at one.
pub type TakeHold<'a> = &'a mut dyn FnMut(Option<Hold>) -> ControlFlow<Hold>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lane<B = Blind> {
    pub id: u32,
    /// The server's own name for its counter.
    pub counter: Option<u64>,
    /// Its routes were named by a scope, or shown to be on their own, so no other joins them.
    pub closed: bool,
    pub block: Option<Block>,
    /// The limits that the server states.
    pub gauges: Vec<Gauge>,
    /// The limit that it does not state. Its type is another in a record of version 1.
    pub blind: B,
    /// Its stated bound on calls in flight.
    pub concurrency: Option<u32>,
    /// How many calls it has admitted.
    pub sent: u64,
    pub last_sent: f64,
    pub last_route: u64,
    pub last_refused: f64,
    pub round_trip_ms: f64,
    pub quickest_ms: Option<f64>,
}

impl Lane {
    pub fn new(id: u32, closed: bool, now: f64) -> Self {
        Self {
            id,
            counter: None,
            closed,
            block: None,
            gauges: Vec::new(),
            blind: Blind::default(),
            concurrency: None,
            sent: 0,
            last_sent: now,
            last_route: 0,
            last_refused: LONG_AGO,
            round_trip_ms: 0.0,
            quickest_ms: None,
        }
    }

    pub fn berth(&self) -> Berth {
        Berth::Lane(self.id)
    }

    pub fn traffic(&self, in_flight: u32) -> Traffic {
        Traffic {
            in_flight,
            strangers: 0,
            own_strangers: 0,
            stranger_sent: LONG_AGO,
            unanswered_ms: 0.0,
            last_sent: self.last_sent,
            round_trip_ms: self.round_trip_ms,
            quickest_ms: self.quickest_ms,
        }
    }

    /// The longest window of its limits that could still matter.
    pub fn window_ms(&self) -> f64 {
        self.gauges.iter().filter_map(Gauge::window_ms).fold(self.blind.period_ms(), f64::max)
    }

    pub fn each_hold(&self, ask: &Ask, traffic: &Traffic, turn: &Turn, take: TakeHold) -> ControlFlow<Hold> {
        let block = self.block.and_then(|block| block.hold(turn));
        take(block)?;
        // A call that checks a block must not be held by what the same refusal taught.
        if block.is_none() && self.block.is_some_and(|block| turn.now < block.until) {
            return ControlFlow::Continue(());
        }
        // A count with no reset holds calls for answers, which is no use if they come after the window has ended.
        let is_slow = || traffic.is_slow(self.blind.is_known().then(|| self.blind.period_ms()));
        for gauge in self.gauges.iter().filter(|gauge| gauge.is_dated() || !is_slow()) {
            take(gauge.hold(ask, traffic, turn))?;
        }
        take(self.blind.hold(traffic, turn))?;
        let crowd = self.concurrency.filter(|&most| traffic.in_flight >= most.max(1));
        take(crowd.map(|_| traffic.await_answer(turn.now)))
    }

    #[inline(never)]
    pub fn charge(&mut self, ask: &Ask, traffic: &Traffic, now: f64, ticket: &mut Ticket) {
        self.sent += 1;
        self.last_sent = now;
        ticket.number = self.sent;
        ticket.checks_block |= self.block.as_mut().is_some_and(|block| block.passed_by(now));
        ticket.charges.extend(self.gauges.iter_mut().map(|gauge| gauge.charge(ask, traffic, now)));
        self.blind.charge(traffic, now);
    }

    /// Takes over what is not stored from an earlier copy.
    pub fn inherit(&mut self, earlier: &Lane) {
        self.blind.inherit(&earlier.blind);
        self.gauges.iter_mut().zip(&earlier.gauges).for_each(|(gauge, earlier)| gauge.inherit(earlier));
    }

    /// A call was served before its block was to end, so what that refusal taught is wrong too.
    pub fn unblock(&mut self) {
        (self.block, self.blind) = (None, Blind::default());
    }

    pub fn time_answer(&mut self, ticket: &Ticket, report: &Report) {
        let sample = report.round_trip_ms();
        self.round_trip_ms = if self.round_trip_ms == 0.0 { sample } else { 0.8 * self.round_trip_ms + 0.2 * sample };
        if !ticket.is_among_first {
            self.quickest_ms = Some(self.quickest_ms.map_or(sample, |quickest| (quickest * 1.01).min(sample)));
        }
    }

    /// Makes a gauge for each limit that is stated for the first time.
    pub fn meet(&mut self, answer: &Answer, last_id: &mut u32) {
        self.counter = answer.reading.counter.or(self.counter);
        for stated in answer.limits {
            if stated.unit == Unit::Concurrency {
                self.concurrency = stated.limit.map(|most| most as u32).or(self.concurrency);
            } else if Gauge::can_follow(stated) && self.gauge_for(stated).is_none() && self.gauges.len() < MOST_GAUGES {
                *last_id = last_id.wrapping_add(1);
                self.gauges.push(Gauge::new(*last_id, stated));
            }
        }
    }

    pub fn gauge_for(&self, stated: &StatedLimit) -> Option<&Gauge> {
        self.gauges.iter().find(|gauge| gauge.follows(stated))
    }

    /// Whether one set of counters could be behind both lanes' answers.
    pub fn resembles(&self, other: &Lane, now: f64) -> bool {
        let alike = |(ours, theirs): (&Gauge, &Gauge)| ours.resembles(theirs, now);
        !self.closed
            && !other.closed
            && self.counter == other.counter
            && !self.gauges.is_empty()
            && self.gauges.len() == other.gauges.len()
            && self.gauges.iter().zip(&other.gauges).all(alike)
    }

    #[inline(never)]
    pub fn absorb(&mut self, other: Lane) {
        for (ours, theirs) in self.gauges.iter_mut().zip(&other.gauges) {
            ours.absorb(theirs);
        }
        if let Some(block) = other.block {
            block.impose(&mut self.block);
        }
        // Numbers on the other lane's tickets must not pass for this lane's latest.
        self.sent += other.sent + 1;
        self.last_sent = self.last_sent.max(other.last_sent);
    }
}
