//! Which kind of limit the refusals show, and how long each closes it.

use serde::{Deserialize, Serialize};

use super::Streak;
use super::steady::{Mark, Steady};
use super::window::Window;
use crate::pace::traffic::Traffic;
use crate::pace::{Hold, Report, Ticket};
use crate::reading::Reach;
use crate::reason::Reason;

/// Long enough for most buckets to have a slot, and too short for a window.
const FIRST_PAUSE_MS: f64 = 280.0;
const LONGEST_PAUSE_MS: f64 = 60_000.0;
/// A limit that has refused nothing for this long, or for ten of its periods, is forgotten.
const MEMORY_MS: f64 = 300_000.0;
/// After how many calls one more in flight is tried, at first and at most.
const CROWD_TRY: (f64, f64) = (150.0, 2_000.0);

/// The calls between a reopening and the next refusal.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Run {
    /// When the calls that filled the limit began.
    start: f64,
    sent: f64,
    served: f64,
    /// Its count is a measure of the quota.
    measures: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Closure {
    since: f64,
    /// When the last refusal of a call that was sent in this closure came.
    refused_at: f64,
    /// The limit was surely still closed at this time.
    closed_at: f64,
    reopens: f64,
    /// The end was stated by the server.
    stated: bool,
    /// The fewest calls in flight at which its calls were refused.
    depth: u32,
}

impl Closure {
    fn new(ticket: &Ticket, report: &Report, stated: bool) -> Self {
        let (now, wait_ms) = (report.now, report.wait_ms.filter(|_| stated).unwrap_or(0.0));
        // A wait in whole seconds was rounded up.
        let closed_at = report.sent + wait_ms - if wait_ms % 1_000.0 == 0.0 { wait_ms.min(1_000.0) } else { 10.0 };
        Self { since: now, refused_at: now, closed_at, reopens: now + wait_ms, stated, depth: ticket.depth }
    }

    fn sure_length_ms(&self) -> f64 {
        self.closed_at - self.since
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Kind {
    Window(Window),
    Steady(Steady),
    /// So many in flight, and one more is tried after a number of calls.
    Crowd {
        most: u32,
        try_after: f64,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Model {
    kind: Kind,
    run: Run,
    closure: Closure,
    /// No call has been served since the closure.
    closed: bool,
    closures: u32,
    /// The closure before this one, from which a steady rate is measured.
    mark: Mark,
    served: f64,
}

impl Model {
    pub fn new(streak: &Streak, ticket: &Ticket, report: &Report, reach: Reach, stated: bool) -> Self {
        let kind = match reach {
            Reach::Concurrency => Kind::Crowd { most: (ticket.depth - 1).max(1), try_after: CROWD_TRY.0 },
            _ => Kind::Window(Window::new(streak.served)),
        };
        let run = Run { start: streak.start.min(report.sent), sent: 0.0, served: streak.served, measures: true };
        let closure = Closure::new(ticket, report, stated);
        let mut model = Self { kind, run, closure, closed: true, closures: 1, mark: (report.now, 0.0), served: 0.0 };
        model.pause(report.now);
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
            Kind::Crowd { most, .. } => f64::from(*most),
        }
    }

    /// Whether the limit seems to be gone, or has been out of use for long.
    pub fn is_obsolete(&self, now: f64) -> bool {
        let (quiet_ms, memory_ms) = (now - self.closure.reopens, MEMORY_MS.max(10.0 * self.period_ms()));
        let is_unused = quiet_ms > memory_ms && self.run.served < 1.0 + quiet_ms / memory_ms;
        is_unused || matches!(&self.kind, Kind::Steady(steady) if steady.is_gone())
    }

    /// Calls that a route was served before it was known to be under this limit.
    pub fn add_served(&mut self, served: f64) {
        self.run.served += if self.closed && self.closures == 1 { served } else { 0.0 };
    }

    pub fn hold(&self, traffic: &Traffic, now: f64) -> Option<Hold> {
        if now < self.closure.reopens {
            return Some(Hold::guess(self.closure.reopens, Reason::RateLimited));
        }
        let crowded = |most: f64| f64::from(traffic.in_flight) >= most && traffic.expects_answer(now);
        match &self.kind {
            Kind::Steady(steady) => steady.turn(now).map(|at| Hold::guess(at, Reason::Paced)),
            Kind::Crowd { most, try_after } => {
                let tried = if self.closed {
                    0.0
                } else {
                    (self.run.served * self.run.served / (try_after * try_after)).floor()
                };
                crowded(f64::from(*most) + tried).then(|| traffic.await_answer(now))
            }
            // A refusal comes back at once, so a probe that is still out was served.
            Kind::Window(_) if self.closed => {
                let until = traffic.last_sent + (2.0 * traffic.round_trip_ms).clamp(50.0, 250.0);
                (traffic.in_flight > 0 && until > now).then(|| Hold::for_answer(until, Reason::Paced))
            }
            Kind::Window(window) => window.hold(self.run.sent, self.run.served, traffic, now),
        }
    }

    pub fn charge(&mut self, now: f64) {
        match &mut self.kind {
            Kind::Window(window) => window.charge(self.run.sent, now),
            Kind::Steady(steady) => steady.take(now),
            Kind::Crowd { .. } => {}
        }
        self.run.sent += 1.0;
    }

    pub fn served(&mut self, report: &Report, in_flight: u32) {
        self.served += 1.0;
        if report.sent <= self.closure.since {
            self.mark.1 += 1.0;
            if !self.closed {
                return;
            }
        } else if self.closed && report.sent > self.closure.refused_at {
            self.reopen(report.sent, in_flight);
        }
        self.run.served += 1.0;
        match &mut self.kind {
            Kind::Steady(steady) => steady.served(),
            Kind::Window(window) => window.served(report),
            Kind::Crowd { .. } => {}
        }
    }

    pub fn refused(&mut self, ticket: &Ticket, report: &Report, reach: Reach, stated: bool) {
        let closure = Closure::new(ticket, report, stated);
        if let Kind::Window(window) = &mut self.kind {
            window.refund(report);
        }
        if report.sent <= self.closure.refused_at {
            self.closure.depth = self.closure.depth.min(ticket.depth);
            self.closure.closed_at = self.closure.closed_at.max(closure.closed_at);
            return;
        }
        if self.closed {
            self.closure = Closure { since: self.closure.since, depth: self.closure.depth, ..closure };
        } else {
            self.close(closure, report);
        }
        match &mut self.kind {
            Kind::Crowd { most, .. } => *most = (*most).min(ticket.depth - 1).max(1),
            kind if reach == Reach::Concurrency => {
                *kind = Kind::Crowd { most: (ticket.depth - 1).max(1), try_after: CROWD_TRY.0 }
            }
            _ => {}
        }
        self.pause(report.now);
    }

    /// Sets how long to wait after a refusal that states no wait.
    fn pause(&mut self, now: f64) {
        let closed_for = now - self.closure.since;
        let soonest = now + (closed_for / 2.0).min(LONGEST_PAUSE_MS);
        // A window that opened with the run's first call ends a whole number of seconds after it.
        let on_the_second = self.run.start + ((soonest - self.run.start) / 1_000.0).ceil() * 1_000.0 + 5.0;
        self.closure.reopens = match &self.kind {
            _ if self.closure.stated => return,
            Kind::Steady(steady) => soonest.max(now + 1.0 / steady.per_ms()),
            Kind::Crowd { .. } => soonest.max(now + 10.0),
            Kind::Window(_) if self.closures == 1 && closed_for == 0.0 => now + FIRST_PAUSE_MS,
            Kind::Window(window) if self.closures > 1 => {
                on_the_second.max((self.run.start + window.period_ms + 5.0).min(now + window.period_ms))
            }
            Kind::Window(_) => on_the_second,
        };
    }

    /// The first refusal of a run tells what kind of limit it is.
    fn close(&mut self, closure: Closure, report: &Report) {
        let unanswered = f64::from(closure.depth - 1).min(self.run.sent - self.run.served - 1.0).max(0.0);
        let (count, mark) = (self.run.served + unanswered, (report.now, self.served + unanswered));
        let same_depth = closure.depth > 1 && closure.depth.abs_diff(self.closure.depth) <= 1 + closure.depth / 8;
        let was_brief = self.closure.sure_length_ms().max(closure.sure_length_ms()) < 200.0;
        match &mut self.kind {
            Kind::Steady(steady) => steady.refused(mark),
            Kind::Crowd { most, try_after } if closure.depth > *most => {
                *try_after = (*try_after * 2.0).min(CROWD_TRY.1)
            }
            Kind::Crowd { most, .. } if closure.depth > 1 && 2 * closure.depth > *most => {}
            Kind::Crowd { .. } => self.kind = Kind::Steady(Steady::new(self.mark, mark, 1.0)),
            Kind::Window(window) if !self.run.measures => self.run.start = window.refused_while_paced(report.now),
            Kind::Window(window) if was_brief && same_depth && count > window.quota + 2.0 * unanswered => {
                self.kind = Kind::Crowd { most: closure.depth.min(self.closure.depth) - 1, try_after: CROWD_TRY.0 };
            }
            Kind::Window(window)
                if was_brief && (count < 0.8 * window.quota || (window.quota < 3.0 && !closure.stated)) =>
            {
                self.kind = Kind::Steady(Steady::new(self.mark, mark, window.quota));
            }
            Kind::Window(_) => {}
        }
        (self.closure, self.closed, self.mark) = (closure, true, (report.now, self.served));
        self.closures += 1;
    }

    /// The first call after a closure got through, so the run before it is whole.
    fn reopen(&mut self, at: f64, in_flight: u32) {
        let (length_ms, mut ended) = (self.closure.sure_length_ms(), self.run);
        let usual_ms = if let Kind::Steady(steady) = &self.kind { 4.0 / steady.per_ms() } else { 0.0 };
        // Only a window stays closed for long.
        if !matches!(self.kind, Kind::Window(_)) && length_ms > usual_ms.max(600.0) {
            self.kind = Kind::Window(Window::new(1.0));
            (ended.measures, ended.start) = (false, self.closure.since);
        }
        let mut measures = false;
        if let Kind::Window(window) = &mut self.kind {
            if ended.measures {
                window.measured(ended.served, self.closures == 1);
            }
            // The briefer the closure, the likelier a bucket that holds only a few slots.
            let growth = if length_ms >= 200.0 {
                0.7
            } else if self.closure.stated {
                0.25
            } else {
                0.08
            };
            window.reopened(self.closure.closed_at - ended.start, at - ended.start, growth, at);
            measures = window.agreed == 0;
        }
        self.run = Run { start: at, sent: 1.0 + f64::from(in_flight), served: 0.0, measures };
        self.closed = false;
    }
}
