//! Which kind of limit the refusals show, and how long each closes it.

use serde::{Deserialize, Serialize};

use super::Streak;
use super::steady::Steady;
use super::window::Window;
use crate::pace::traffic::Traffic;
use crate::pace::{Hold, Report, Ticket};
use crate::reading::Reach;
use crate::reason::Reason;

/// Long enough for most buckets to have a slot, and too short for a window.
const FIRST_PAUSE_MS: f64 = 280.0;
/// A closure that may have been shorter than this is no sign of a window.
const BRIEF_MS: f64 = 200.0;
/// The least time that a probe is given to be refused.
const PROBE_MS: f64 = 350.0;
const LONGEST_PAUSE_MS: f64 = 60_000.0;
/// A limit that has refused nothing for this long, or for ten of its periods, is forgotten.
const MEMORY_MS: f64 = 300_000.0;
/// Pacing that has been refused so often, each time within so many calls, does not help.
const MOST_SHORT_RUNS: u32 = 6;
const SHORT_RUN: f64 = 16.0;
/// How long a call waits for an answer to free a place, before it tries whether it needs one.
const CROWD_TEST_MS: f64 = 1_000.0;
/// After how many calls one more in flight is tried, at first and at most.
const CROWD_TRY: (f64, f64) = (30.0, 2_000.0);

/// The calls between a reopening and the next refusal.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Run {
    /// When the calls that filled the limit began.
    start: f64,
    /// Its calls that were not refused.
    sent: f64,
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
    /// How long a refusal takes to come back, with a margin.
    echo_ms: f64,
    /// When the call went that tries whether it is over.
    probe: Option<f64>,
    probes: f64,
    refusals: u32,
    /// When its first refused call was sent, and how many that were sent after that one were served.
    first_sent: f64,
    passed: u32,
}

impl Closure {
    fn new(ticket: &Ticket, report: &Report, stated: bool) -> Self {
        let (now, wait_ms) = (report.now, report.wait_ms.filter(|_| stated).unwrap_or(0.0));
        // A wait in whole seconds was rounded up.
        let closed_at = report.sent + wait_ms - if wait_ms % 1_000.0 == 0.0 { wait_ms.min(1_000.0) } else { 10.0 };
        Self {
            since: now,
            refused_at: now,
            closed_at,
            reopens: now + wait_ms,
            stated,
            depth: ticket.depth,
            echo_ms: 1.5 * report.round_trip_ms() + 15.0,
            probe: None,
            probes: 0.0,
            refusals: 1,
            first_sent: report.sent,
            passed: 0,
        }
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
    /// Closures in a row that came after only a few calls.
    short_runs: u32,
    /// When the last closure began, from which a steady rate is measured.
    mark: f64,
    /// While a bound on calls in flight could explain the last closure, that bound.
    crowd: Option<u32>,
    /// A run with less than this share of the quota shows a bucket.
    least_share: f64,
    /// A closure has surely been too long for a bucket.
    stays_closed: bool,
}

impl Model {
    pub fn new(streak: &Streak, ticket: &Ticket, report: &Report, reach: Reach, stated: bool, in_flight: u32) -> Self {
        let (count, start) = (streak.served + f64::from(in_flight), streak.start.min(report.sent));
        let kind = match reach {
            Reach::Concurrency => Kind::Crowd { most: (ticket.depth - 1).max(1), try_after: CROWD_TRY.0 },
            _ => Kind::Window(Window::new(count, start, report.sent)),
        };
        let run = Run { start, sent: count, measures: true };
        let closure = Closure::new(ticket, report, stated);
        let mut model = Self {
            kind,
            run,
            closure,
            closed: true,
            closures: 1,
            short_runs: 0,
            mark: report.now,
            crowd: None,
            least_share: 0.0,
            stays_closed: false,
        };
        model.pause(report);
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
        let is_unused = quiet_ms > memory_ms && self.run.sent < 1.0 + quiet_ms / memory_ms;
        is_unused || matches!(&self.kind, Kind::Steady(steady) if steady.is_gone())
    }

    /// Whether its refusals come at random: calls just after one are served, or going slower does not end them.
    pub fn is_noise(&self) -> bool {
        let is_porous =
            self.closure.passed >= 2 * self.closure.refusals + 2 && !self.stays_closed && self.closures <= 2;
        let is_useless = self.short_runs >= MOST_SHORT_RUNS;
        match &self.kind {
            Kind::Window(_) => is_porous || is_useless,
            Kind::Steady(steady) => is_porous || is_useless || steady.is_noise(),
            Kind::Crowd { .. } => is_useless,
        }
    }

    /// Calls that a route was served before it was known to be under this limit.
    pub fn add_served(&mut self, served: f64) {
        self.run.sent += if self.closed && self.closures == 1 { served } else { 0.0 };
    }

    pub fn hold(&self, traffic: &Traffic, now: f64) -> Option<Hold> {
        if now < self.closure.reopens {
            return Some(Hold::guess(self.closure.reopens, Reason::RateLimited));
        }
        let crowded = |most: f64| f64::from(traffic.in_flight) >= most && traffic.expects_answer(now);
        match &self.kind {
            Kind::Steady(steady) => steady.turn(now).map(|at| Hold::guess(at, Reason::Paced)),
            Kind::Crowd { most, try_after } => {
                let tried =
                    if self.closed { 0.0 } else { (self.run.sent * self.run.sent / (try_after * try_after)).floor() };
                crowded(f64::from(*most) + tried).then(|| traffic.await_answer(now))
            }
            Kind::Window(_) if self.closed => {
                let until = self.closure.probe.map_or(now, |sent| sent + self.closure.echo_ms.max(PROBE_MS));
                (until > now).then(|| Hold::for_answer(until, Reason::Paced))
            }
            Kind::Window(_) if self.is_at_crowd(traffic) && now < traffic.last_sent + CROWD_TEST_MS => {
                Some(Hold::for_answer(traffic.last_sent + CROWD_TEST_MS, Reason::Paced))
            }
            Kind::Window(window) => window.hold(self.run.sent, self.closure.echo_ms, traffic, now),
        }
    }

    fn is_at_crowd(&self, traffic: &Traffic) -> bool {
        self.crowd.is_some_and(|most| traffic.in_flight >= most)
    }

    pub fn charge(&mut self, traffic: &Traffic, now: f64) {
        if matches!(self.kind, Kind::Window(_)) && !self.closed && self.is_at_crowd(traffic) {
            self.crowd = None;
        }
        // A probe that is still out was served.
        if let Some(sent) =
            self.closure.probe.filter(|sent| self.closed && now >= sent + self.closure.echo_ms.max(PROBE_MS))
        {
            self.reopen(sent);
        }
        match (&mut self.kind, self.crowd) {
            (Kind::Window(window), Some(most)) if !self.closed && window.is_overrun(most.into()) => {
                (self.kind, self.run.sent) = (Kind::Crowd { most, try_after: CROWD_TRY.0 }, 0.0);
            }
            (Kind::Window(window), _) => window.charge(self.run.sent, now),
            (Kind::Steady(steady), _) => steady.take(now),
            (Kind::Crowd { .. }, _) => {}
        }
        self.run.sent += 1.0;
        if self.closed {
            self.closure.probe.get_or_insert(now);
            self.closure.probes += 1.0;
        }
    }

    pub fn served(&mut self, report: &Report) {
        if self.closed && report.sent > self.closure.refused_at {
            self.reopen(report.sent);
        } else if self.closed && report.sent > self.closure.first_sent {
            self.closure.passed += 1;
        }
        if let Kind::Window(window) = &mut self.kind {
            window.served(report);
        }
    }

    pub fn refused(&mut self, ticket: &Ticket, report: &Report, reach: Reach, stated: bool) {
        let closure = Closure::new(ticket, report, stated);
        if let Kind::Window(window) = &mut self.kind {
            window.refund(report);
        }
        if report.sent <= self.closure.refused_at {
            self.closure.depth = self.closure.depth.min(ticket.depth);
            self.closure.refusals += 1;
            self.closure.closed_at = self.closure.closed_at.max(closure.closed_at);
            self.run.sent -= f64::from(self.closed);
            if let Kind::Steady(steady) = &mut self.kind {
                steady.recount();
            }
            return;
        }
        self.run.sent -= 1.0;
        if self.closed {
            self.closure = Closure {
                since: self.closure.since,
                depth: self.closure.depth,
                refusals: self.closure.refusals + 1,
                ..closure
            };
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
        self.pause(report);
    }

    /// Sets how long to wait after a refusal that states no wait.
    fn pause(&mut self, report: &Report) {
        let (probed, now) = (report.sent, report.now);
        let closed_for = now - self.closure.since;
        let soonest = now + (closed_for / 2.0).min(LONGEST_PAUSE_MS);
        // A window ends on a whole second, counted by the clock or from the run's first call.
        let whole_from = |origin: f64, after: f64| origin + ((after - origin) / 1_000.0).ceil() * 1_000.0 + 5.0;
        let after = if closed_for < 2_500.0 { probed + 10.0 } else { soonest };
        let on_the_second = whole_from(self.run.start, after).min(whole_from(0.0, soonest)).max(now);
        self.closure.reopens = match &self.kind {
            _ if self.closure.stated => return,
            Kind::Steady(steady) => soonest.max(now + 1.0 / steady.per_ms()),
            Kind::Crowd { .. } => soonest.max(now + 10.0),
            Kind::Window(_) if self.closures == 1 && closed_for == 0.0 => now + FIRST_PAUSE_MS,
            Kind::Window(window)
                if self.closures > 1
                    && (window.agreed > 0 || (window.is_filled_by(self.run.sent) && window.period_ms >= 5_000.0)) =>
            {
                on_the_second.max((self.run.start + window.period_ms + 5.0).min(now + window.period_ms))
            }
            Kind::Window(_) => on_the_second,
        };
    }

    /// The first refusal of a run tells what kind of limit it is.
    fn close(&mut self, closure: Closure, report: &Report) {
        let (count, now) = (self.run.sent, report.now);
        let was_brief = !self.stays_closed && closure.sure_length_ms() < BRIEF_MS;
        let is_at_bound = was_brief
            && self.closures == 1
            && closure.depth > 2
            && (closure.depth..=closure.depth + 1).contains(&self.closure.depth);
        match &mut self.kind {
            Kind::Steady(steady) => steady.refused(count, now),
            Kind::Crowd { most, try_after } if closure.depth > *most => {
                *most = closure.depth - 1;
                *try_after = (*try_after * 8.0).min(CROWD_TRY.1);
            }
            Kind::Crowd { .. } => {}
            Kind::Window(window) if is_at_bound && !window.is_filled_by(count) => {
                self.crowd = Some(closure.depth - 1);
                self.kind = Kind::Crowd { most: closure.depth - 1, try_after: CROWD_TRY.0 };
            }
            Kind::Window(window) => {
                let is_bucket = if self.run.measures {
                    let is_short = count < self.least_share * window.quota || (window.quota < 3.0 && !closure.stated);
                    let never_agrees = self.closures >= 3 && !window.is_filled_by(count) && count < window.quota;
                    (was_brief && (is_short || never_agrees)) || (self.closures == 1 && count < 0.2 * window.quota)
                } else {
                    was_brief && window.fell_short(now)
                };
                if is_bucket {
                    self.kind = Kind::Steady(Steady::new(self.mark, count, now, window.quota));
                } else if !self.run.measures {
                    self.run.start = window.refused_while_paced(now);
                }
            }
        }
        (self.closure, self.closed, self.mark) = (closure, true, now);
        self.closures += 1;
        self.short_runs = if count < SHORT_RUN { self.short_runs + 1 } else { 0 };
    }

    /// The first call after a closure got through, so the run before it is whole.
    fn reopen(&mut self, at: f64) {
        let (length_ms, mut ended, probes) = (self.closure.sure_length_ms(), self.run, self.closure.probes.max(1.0));
        let usual_ms = if let Kind::Steady(steady) = &self.kind { 4.0 / steady.per_ms() } else { 0.0 };
        // Only a window stays closed for long, and a bound on calls in flight refuses only those above it.
        let is_mistaken = match self.kind {
            Kind::Window(_) => false,
            Kind::Steady(_) => length_ms > usual_ms.max(600.0),
            Kind::Crowd { most, .. } => {
                self.crowd.is_some()
                    && (length_ms > 600.0
                        || self.closure.refusals > 2 + most / 4
                        || self.closure.depth <= most.div_ceil(2))
            }
        };
        if is_mistaken {
            self.kind = Kind::Window(Window::new(1.0, self.mark, self.mark));
            (ended.measures, ended.start, self.crowd) = (false, self.closure.since, None);
        }
        // Windows end on whole seconds, and a run across the end of one counts up to two quotas.
        let crossed =
            (ended.start / 1_000.0).floor() < (self.closure.since / 1_000.0).floor() && at - self.closure.since > 500.0;
        self.least_share = if crossed { 0.62 } else { 0.85 };
        self.stays_closed |= length_ms >= BRIEF_MS && length_ms > usual_ms;
        let mut measures = false;
        if let Kind::Window(window) = &mut self.kind {
            let filled_from = if ended.measures {
                window.measured(ended.sent - probes, ended.start, self.closure.since, self.closures == 1)
            } else {
                ended.start
            };
            // The briefer the closure, the likelier a bucket that holds only a few slots.
            let growth = if self.stays_closed || self.closures > 1 {
                0.7
            } else if self.closure.stated {
                0.25
            } else {
                0.08
            };
            window.reopened(self.closure.closed_at - filled_from, at - ended.start, growth, at);
            measures = window.agreed == 0;
        }
        self.run = Run { start: at, sent: probes, measures };
        if !matches!(self.kind, Kind::Crowd { .. }) {
            // Calls in flight rise at the start, so such a bound shows itself early.
            let is_early = |most: &u32| self.closures == 1 && ended.sent <= 8.0 * f64::from(*most) + 4.0;
            self.crowd = Some(self.closure.depth - 1).filter(|most| *most > 0 && !self.stays_closed && is_early(most));
        }
        self.closed = false;
    }
}
