//! A limit that the server does not state, learnt from its refusals.
//!
//! A refusal closes the lane for a while. What gets through after that, before the next refusal, tells the kind of
//! limit: as much as before is a window, much less is a steady rate, and a refusal at the same number in flight is a
//! bound on concurrency.

mod steady;
mod streak;

use serde::{Deserialize, Serialize};

use self::steady::Steady;
pub use self::streak::Streak;
use super::ledger::Ledger;
use super::stated::Traffic;
use super::{Hold, Report, Ticket};
use crate::reading::Reach;
use crate::reason::Reason;

const FIRST_PAUSE_MS: f64 = 300.0;
const LONGEST_PAUSE_MS: f64 = 60_000.0;
/// A limit that has refused nothing for this long, or for ten of its periods, is forgotten.
const MEMORY_MS: f64 = 300_000.0;
/// The most windows that pass between two tries of one call more.
const LONGEST_REST: f64 = 8.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Blind {
    streak: Streak,
    model: Option<Model>,
}

/// The calls between a reopening and the next refusal.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Run {
    start: f64,
    sent: f64,
    served: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Closure {
    since: f64,
    /// When the last refusal of a call that was sent in this closure came.
    refused_at: f64,
    reopens: f64,
    /// The end was stated by the server.
    stated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Kind {
    /// So many calls in each period.
    Window(Window),
    Steady(Steady),
    /// So many in flight, and one more is tried after a number of calls.
    Crowd {
        most: u32,
        try_after: f64,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Window {
    quota: f64,
    period_ms: f64,
    /// In how many runs in a row the quota came out the same.
    agreed: u32,
    ledger: Ledger,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Model {
    kind: Kind,
    run: Run,
    closure: Closure,
    /// No call has been served since the closure.
    closed: bool,
    /// The fewest calls in flight at which the last closure's calls were refused.
    depth: u32,
    /// The first refusal, with the calls served before it, from which a steady rate is measured.
    first: (f64, f64),
    served: f64,
}

impl Blind {
    /// Takes over the answers of a route that joins the lane, and those of all routes if they show more.
    pub fn adopt(&mut self, route: Streak, account: Option<Streak>) {
        match &mut self.model {
            Some(model) if model.closed => model.run.served += route.served,
            Some(_) => {}
            None => self.streak = route.with_evidence_of(account),
        }
    }

    pub fn period_ms(&self) -> f64 {
        match self.model.as_ref().map(|model| &model.kind) {
            Some(Kind::Window(window)) => window.period_ms,
            _ => 0.0,
        }
    }

    /// Calls in a window, in a second, or in flight.
    pub fn allowance(&self) -> Option<f64> {
        Some(match &self.model.as_ref()?.kind {
            Kind::Window(window) => window.quota,
            Kind::Steady(steady) => (steady.per_ms() * 1e5).round() / 100.0,
            Kind::Crowd { most, .. } => f64::from(*most),
        })
    }

    pub fn hold(&self, traffic: &Traffic, now: f64) -> Option<Hold> {
        let model = self.model.as_ref()?;
        let Run { sent, served, .. } = model.run;
        if now < model.closure.reopens {
            return Some(Hold::guess(model.closure.reopens, Reason::RateLimited));
        }
        let in_flight = f64::from(traffic.in_flight);
        let until = match &model.kind {
            Kind::Steady(steady) => return steady.turn(now).map(|at| Hold::guess(at, Reason::Paced)),
            Kind::Crowd { most, try_after } => {
                let most = f64::from(*most) + if model.closed { 0.0 } else { (served / try_after).floor() };
                return (in_flight >= most && traffic.expects_answer(now)).then(|| traffic.await_answer(now));
            }
            Kind::Window(window) => {
                let from = now - window.period_ms;
                let beyond = window.ledger.since(from) + 1.0 - window.quota;
                let rest =
                    if window.agreed == 0 { 0.0 } else { f64::from(1u32 << window.agreed.min(3)).min(LONGEST_REST) };
                if beyond > 0.0 && !model.closed && sent < (rest + 1.0) * window.quota && rest > 0.0 {
                    return Some(Hold::guess(
                        window.ledger.reaches(from, beyond) + window.period_ms + 0.5,
                        Reason::Paced,
                    ));
                }
                // Up to the quota calls go in growing bursts, and beyond it one at a time, at first.
                let most = match (model.closed, beyond > 0.0) {
                    (true, _) => 1.0,
                    (false, true) => 1.0 + (beyond - 1.0) / 4.0,
                    (false, false) if window.agreed > 0 => window.quota,
                    (false, false) => (1.0 + served / 3.0).min((1.0 - beyond + in_flight) / 2.0).max(1.0),
                };
                if in_flight + 1.0 <= most {
                    return None;
                }
                // Slow answers must not keep calls under the rate that the limit is thought to allow.
                let spacing = window.period_ms / window.quota;
                let slow = traffic.round_trip_ms > window.period_ms / 4.0;
                traffic.last_sent + if slow { spacing } else { spacing.max(2.0 * traffic.round_trip_ms + 50.0) }
            }
        };
        (until > now).then(|| Hold::for_answer(until, Reason::Paced))
    }

    pub fn charge(&mut self, now: f64) {
        let memory = MEMORY_MS.max(10.0 * self.period_ms());
        self.model.take_if(|model| {
            now - model.closure.reopens > memory && model.run.served < 1.0 + (now - model.closure.reopens) / memory
        });
        let Some(model) = &mut self.model else { return };
        model.run.sent += 1.0;
        match &mut model.kind {
            Kind::Window(window) => {
                window.ledger.forget_before(now - window.period_ms);
                window.ledger.add(now, 1.0, window.period_ms);
            }
            Kind::Steady(steady) => steady.take(now),
            Kind::Crowd { .. } => {}
        }
    }

    pub fn served(&mut self, _ticket: &Ticket, report: &Report) {
        self.streak.note(false, report);
        let Some(model) = &mut self.model else { return };
        model.served += 1.0;
        if model.closed && report.sent > model.closure.refused_at {
            model.reopen(report.sent);
        } else if report.sent <= model.closure.since && model.first.0 == model.closure.since {
            model.first.1 += 1.0;
        }
        model.run.served += 1.0;
        match &mut model.kind {
            Kind::Steady(steady) => {
                if steady.served() {
                    self.model = None;
                }
            }
            Kind::Window(window) if !model.closed => {
                let counted = super::lane::counted_by(report, Some(0.75 * report.round_trip_ms()), window.period_ms);
                window.ledger.postpone(report.sent, counted, 1.0, window.period_ms);
            }
            _ => {}
        }
    }

    pub fn refused(&mut self, ticket: &Ticket, report: &Report, reach: Reach, wait_stated: bool) {
        if ticket.number > 0 {
            self.streak.note(true, report);
        }
        let now = report.now;
        let closure =
            Closure { since: now, refused_at: now, reopens: now + report.wait_ms.unwrap_or(0.0), stated: wait_stated };
        let Some(model) = &mut self.model else {
            if wait_stated || reach == Reach::Concurrency || self.streak.shows_a_limit() {
                self.model = Some(Model::new(&self.streak, closure, ticket, report, reach));
            }
            return;
        };
        if let Kind::Window(window) = &mut model.kind {
            window.ledger.refund(report.sent, 1.0);
        }
        if report.sent <= model.closure.refused_at {
            model.depth = model.depth.min(ticket.depth);
            return;
        }
        if model.closed {
            model.closure = Closure { since: model.closure.since, ..closure };
        } else {
            model.close(closure, ticket, report);
        }
        if !wait_stated {
            model.closure.reopens = now + model.pause_ms(now);
        }
        if let Kind::Crowd { most, .. } = &mut model.kind {
            *most = (*most).min(ticket.depth - 1).max(1);
        }
    }
}

impl Model {
    fn new(streak: &Streak, mut closure: Closure, ticket: &Ticket, report: &Report, reach: Reach) -> Self {
        let start = streak.start.min(report.sent);
        let kind = if reach == Reach::Concurrency {
            Kind::Crowd { most: (ticket.depth - 1).max(1), try_after: 100.0 }
        } else {
            if !closure.stated {
                closure.reopens += FIRST_PAUSE_MS;
            }
            let window = Window {
                quota: streak.served.max(1.0),
                period_ms: closure.reopens - start,
                agreed: 0,
                ledger: Ledger::default(),
            };
            Kind::Window(window)
        };
        let run = Run { start, sent: 0.0, served: streak.served };
        Self { kind, run, closure, closed: true, depth: ticket.depth, first: (closure.since, 0.0), served: 0.0 }
    }

    /// How long to wait after a refusal that states no wait.
    fn pause_ms(&self, now: f64) -> f64 {
        let closed_for = now - self.closure.since;
        let least = match &self.kind {
            Kind::Steady(steady) => 1.0 / steady.per_ms(),
            Kind::Crowd { .. } => 10.0,
            Kind::Window(window) if window.agreed > 0 => {
                let back = window.ledger.reaches(now - window.period_ms, 1.0) + window.period_ms - now;
                back.min(window.period_ms).max(window.period_ms / 50.0)
            }
            Kind::Window(window) => (self.run.start + window.period_ms - now).max(FIRST_PAUSE_MS),
        };
        least.max(closed_for / 2.0).min(LONGEST_PAUSE_MS)
    }

    /// The first call after a closure got through, so the run before it is whole.
    fn reopen(&mut self, at: f64) {
        let ended = self.run;
        if let Kind::Window(window) = &mut self.kind {
            let length = at - ended.start;
            let rounds = if window.agreed == 0 { 1.0 } else { (ended.served / window.quota).round().max(1.0) };
            let quota = (ended.served / rounds).round().max(1.0);
            let again = self.first.0 != self.closure.since;
            window.agreed =
                if again && (quota - window.quota).abs() <= window.quota / 10.0 { window.agreed + 1 } else { 0 };
            window.quota = if window.agreed > 0 { quota.min(window.quota.max(quota - 1.0)) } else { quota };
            // Windows are whole seconds long, and a wait is rounded up.
            let measured = length / rounds;
            let snapped = if measured >= 1_000.0 { (measured / 1_000.0).floor() * 1_000.0 } else { measured };
            let trusted = window.agreed > 0 && rounds <= 1.0 && ended.sent > window.quota;
            if window.agreed <= 1 {
                window.period_ms =
                    if trusted { snapped.max((window.period_ms / 1_000.0).floor() * 1_000.0) } else { measured };
            }
            window.ledger = Ledger::default();
            window.ledger.add(at, 1.0, window.period_ms);
        }
        self.run = Run { start: at, sent: 1.0, served: 0.0 };
        self.closed = false;
    }

    /// The first refusal of a run tells what kind of limit it is.
    fn close(&mut self, closure: Closure, ticket: &Ticket, report: &Report) {
        let in_flight = f64::from(ticket.depth - 1);
        let mark = (report.now, self.served + in_flight.min(self.run.sent - self.run.served - 1.0).max(0.0));
        let run_total = self.run.served + mark.1 - self.served;
        let same_depth = ticket.depth > 1 && ticket.depth.abs_diff(self.depth) <= 1 && run_total >= 2.0 * in_flight;
        let steady = |burst: f64| Kind::Steady(Steady::new(self.first, mark, burst));
        match &mut self.kind {
            Kind::Steady(steady) => steady.refused(mark),
            Kind::Crowd { most, try_after } if ticket.depth > *most => *try_after = (*try_after * 2.0).min(1_000.0),
            Kind::Crowd { most, .. } if ticket.depth > 1 && 2 * ticket.depth > *most => {}
            Kind::Crowd { .. } => self.kind = steady(1.0),
            Kind::Window(window) if window.agreed == 0 && same_depth && run_total > window.quota => {
                self.kind = Kind::Crowd { most: ticket.depth.min(self.depth) - 1, try_after: 100.0 };
            }
            Kind::Window(window) if run_total < 0.75 * window.quota && window.agreed == 0 => {
                self.kind = steady(window.quota)
            }
            Kind::Window(window) if window.quota < 3.0 && !closure.stated => self.kind = steady(window.quota),
            Kind::Window(window)
                if window.agreed > 0 && window.ledger.since(report.now - window.period_ms) < window.quota =>
            {
                window.period_ms *= 1.03;
            }
            Kind::Window(_) => {}
        }
        (self.closure, self.closed, self.depth) = (closure, true, ticket.depth);
    }
}
