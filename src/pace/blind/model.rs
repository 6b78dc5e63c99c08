//! What is believed of an unstated limit, and when that lets a call go.

use serde::{Deserialize, Serialize};

use super::Streak;
use super::closure::Closure;
use super::crowd::Crowd;
use super::steady::Steady;
use super::window::Window;
use crate::pace::traffic::Traffic;
use crate::pace::{Hold, Report};
use crate::reason::Reason;

/// Long enough for most buckets to have a slot, and too short for a window.
const FIRST_PAUSE_MS: f64 = 280.0;
/// A limit that has refused nothing for this long, or for ten of its periods, is forgotten.
const MEMORY_MS: f64 = 300_000.0;
/// How long a call waits for an answer to free a place, before it tries whether it needs one.
const CROWD_TEST_MS: f64 = 1_000.0;

/// The calls between a reopening and the next refusal.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Run {
    /// When the calls that filled the limit began.
    pub start: f64,
    /// Its calls that were not refused.
    pub sent: f64,
    /// Its count is a measure of the quota.
    pub measures: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Kind {
    Window(Window),
    Steady(Steady),
    Crowd(Crowd),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Model {
    pub(super) kind: Kind,
    pub(super) run: Run,
    pub(super) closure: Closure,
    /// No call has been served since the closure.
    pub(super) closed: bool,
    pub(super) closures: u32,
    /// Closures in a row that came after only a few calls.
    pub(super) short_runs: u32,
    /// While a bound on calls in flight could explain the first closure, that bound.
    pub(super) suspected_crowd: Option<u32>,
    /// The last run may have crossed the end of a window, and so counted up to two quotas.
    pub(super) may_have_straddled: bool,
    /// A closure has surely been too long for a bucket.
    pub(super) stays_closed: bool,
}

impl Model {
    /// The model for a first closure. `is_crowd` says that the server named a bound on calls in flight.
    pub fn new(streak: &Streak, closure: Closure, report: &Report, is_crowd: bool, in_flight: u32) -> Self {
        let sent = streak.served + f64::from(in_flight);
        let start = if streak.served > 0.0 { streak.start.min(report.sent) } else { report.sent };
        let mut model = Self {
            kind: if is_crowd {
                Kind::Crowd(Crowd::below(closure.depth, true))
            } else {
                Kind::Window(Window::new(sent, start, report.sent))
            },
            run: Run { start, sent, measures: true },
            closure,
            closed: true,
            closures: 1,
            short_runs: 0,
            suspected_crowd: None,
            may_have_straddled: false,
            stays_closed: false,
        };
        model.pause();
        model
    }

    pub fn period_ms(&self) -> f64 {
        if let Kind::Window(window) = &self.kind { window.period_ms } else { 0.0 }
    }

    /// Calls in a window, in a second, or in flight.
    pub fn allowance(&self) -> f64 {
        match &self.kind {
            Kind::Window(window) => window.quota,
            Kind::Steady(steady) => (steady.per_ms() * 1e5).round() / 100.0,
            Kind::Crowd(crowd) => crowd.most.into(),
        }
    }

    /// Whether the limit seems to be gone, or has been out of use for long.
    pub fn is_obsolete(&self, now: f64) -> bool {
        let (quiet_ms, memory_ms) = (now - self.closure.reopens, MEMORY_MS.max(10.0 * self.period_ms()));
        let is_unused = quiet_ms > memory_ms && self.run.sent < 1.0 + quiet_ms / memory_ms;
        is_unused || matches!(&self.kind, Kind::Steady(steady) if steady.is_gone())
    }

    /// Calls that a route was served before it was known to be under this limit.
    pub fn add_served(&mut self, served: f64) {
        self.run.sent += if self.closed && self.closures == 1 { served } else { 0.0 };
    }

    #[inline(never)]
    pub fn hold(&self, traffic: &Traffic, now: f64) -> Option<Hold> {
        if now < self.closure.reopens {
            return Some(Hold::guess(self.closure.reopens, Reason::RateLimited));
        }
        let for_answer = |until: f64| (until > now).then(|| Hold::for_answer(until, Reason::Paced));
        match &self.kind {
            Kind::Steady(steady) => steady.turn(now).map(|at| Hold::guess(at, Reason::Paced)),
            Kind::Crowd(crowd) => {
                let is_full =
                    f64::from(traffic.in_flight) >= crowd.allowed(if self.closed { 0.0 } else { self.run.sent });
                (is_full && traffic.expects_answer(now)).then(|| traffic.await_answer(now))
            }
            Kind::Window(_) if self.closed => for_answer(self.closure.probe_passes_at()?),
            Kind::Window(window) => for_answer(traffic.last_sent + CROWD_TEST_MS)
                .filter(|_| self.suspected_crowd.is_some_and(|most| traffic.in_flight >= most))
                .or_else(|| window.hold(self.run.sent, self.closure.echo_ms, traffic, now)),
        }
    }

    #[inline(never)]
    pub fn charge(&mut self, traffic: &Traffic, now: f64) {
        self.suspected_crowd.take_if(|most| traffic.in_flight >= *most);
        if let Some((sent, _)) =
            self.closure.probes.filter(|_| self.closed && self.closure.probe_passes_at() <= Some(now))
        {
            self.reopen(sent);
        }
        match (&mut self.kind, self.suspected_crowd) {
            (Kind::Window(window), Some(most)) if window.is_overrun(most.into()) => {
                (self.kind, self.run.sent) = (Kind::Crowd(Crowd::below(most + 1, false)), 0.0);
            }
            (Kind::Window(window), _) => window.charge(self.run.sent, now),
            (Kind::Steady(steady), _) => steady.take(now),
            (Kind::Crowd(_), _) => {}
        }
        self.run.sent += 1.0;
        if self.closed {
            self.closure.probe(now);
        }
    }

    #[inline(never)]
    pub fn served(&mut self, report: &Report) {
        if self.closed && report.sent > self.closure.refused_at {
            self.reopen(report.sent);
        } else if self.closed {
            self.closure.note_served(report.sent);
        }
        if let Kind::Window(window) = &mut self.kind {
            window.served(report);
        }
    }

    pub fn refused(&mut self, closure: Closure, report: &Report, is_crowd: bool) {
        let was_on_its_way = report.sent <= self.closure.refused_at;
        match &mut self.kind {
            Kind::Window(window) => window.refund(report),
            Kind::Steady(steady) if was_on_its_way => steady.recount(),
            Kind::Crowd(crowd) if !was_on_its_way => crowd.refused(closure.depth),
            _ => {}
        }
        self.run.sent -= f64::from(self.closed || !was_on_its_way);
        if was_on_its_way {
            return self.closure.widen(&closure);
        }
        if self.closed {
            self.closure.prolong(closure);
        } else {
            self.close(closure);
        }
        if is_crowd && !matches!(self.kind, Kind::Crowd(_)) {
            self.kind = Kind::Crowd(Crowd::below(closure.depth, true));
        }
        self.pause();
    }

    /// Sets how long to wait after a refusal that states no wait.
    fn pause(&mut self) {
        let (closure, now) = (&self.closure, self.closure.refused_at);
        self.closure.reopens = match &self.kind {
            _ if closure.stated => return,
            Kind::Steady(steady) => closure.soonest_probe().max(now + 1.0 / steady.per_ms()),
            Kind::Crowd(_) => closure.soonest_probe().max(now + 10.0),
            Kind::Window(_) if self.closures == 1 && now == closure.since => now + FIRST_PAUSE_MS,
            Kind::Window(window) if self.closures > 1 && window.foretells_end(self.run.sent) => {
                let ends = (self.run.start + 5.0).min(now) + window.period_ms;
                closure.next_whole_second(self.run.start).max(ends)
            }
            Kind::Window(_) => closure.next_whole_second(self.run.start),
        };
    }
}
