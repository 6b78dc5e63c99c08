//! Which kind of limit a model's runs and closures show, if any.

use super::closure::Closure;
use super::crowd::Crowd;
use super::model::{Kind, Model, Run};
use super::steady::Steady;
use super::window::Window;

/// A closure that may have been shorter than this is no sign of a window.
const BRIEF_MS: f64 = 200.0;
/// Only a window surely stays closed for this long, or a slow bucket.
const LONG_MS: f64 = 600.0;
/// Pacing that has been refused so often, each time within so many calls, does not help.
const MOST_SHORT_RUNS: u32 = 6;
const SHORT_RUN: f64 = 16.0;

impl Model {
    /// Whether its refusals come at random: calls just after one are served, or going slower does not end them.
    pub fn is_noise(&self) -> bool {
        let is_porous = self.closure.is_porous() && !self.stays_closed && self.closures <= 2;
        self.short_runs >= MOST_SHORT_RUNS
            || match &self.kind {
                Kind::Window(_) => is_porous,
                Kind::Steady(steady) => is_porous || steady.is_noise(),
                Kind::Crowd(_) => false,
            }
    }

    /// Judges a run by its first refusal.
    pub(super) fn close(&mut self, closure: Closure) {
        let (count, now) = (self.run.sent, closure.since);
        let is_brief = !self.stays_closed && closure.sure_length_ms() < BRIEF_MS;
        let at_same_depth = closure.depth > 2 && (closure.depth..=closure.depth + 1).contains(&self.closure.depth);
        let is_bucket = matches!(&self.kind, Kind::Window(window) if self.shows_bucket(window, &closure, is_brief));
        let mut is_short = count < SHORT_RUN;
        match &mut self.kind {
            Kind::Steady(steady) => steady.refused(count, now),
            Kind::Window(window) if is_brief && at_same_depth && self.closures == 1 && !window.is_filled_by(count) => {
                self.kind = Kind::Crowd(Crowd::below(closure.depth, false));
            }
            Kind::Window(window) if is_bucket => {
                self.kind = Kind::Steady(Steady::new(self.closure.since, count, now, window.quota));
            }
            Kind::Window(window) if !self.run.measures => {
                is_short &= !window.was_tested();
                self.run.start = window.refused_while_paced(now);
            }
            Kind::Window(_) | Kind::Crowd(_) => {}
        }
        (self.closure, self.closed, self.suspected_crowd) = (closure, true, None);
        self.closures += 1;
        self.short_runs = if is_short { self.short_runs + 1 } else { 0 };
    }

    /// A window gives its whole quota each time that it reopens, and a bucket only what has dripped in.
    fn shows_bucket(&self, window: &Window, closure: &Closure, is_brief: bool) -> bool {
        if !self.run.measures {
            return is_brief && window.fell_short(closure.since);
        }
        let share = self.run.sent / window.quota;
        let is_short = share < if self.may_have_straddled { 0.62 } else { 0.85 };
        let is_tiny = window.quota < 3.0 && !closure.stated;
        // A bucket that was closed for long drips slowly.
        let could_drip =
            self.run.sent <= 2.0 + 3.0 * (closure.since - self.closure.since) / self.closure.sure_length_ms().max(1.0);
        let never_agrees = self.closures >= 3 && share < 0.9;
        (is_brief && (is_short || is_tiny || never_agrees)) || (self.closures == 1 && share < 0.2 && could_drip)
    }

    /// A call sent at `at` got through, so the closure and the run before it are whole.
    pub(super) fn reopen(&mut self, at: f64) {
        let (closure, mut ended) = (self.closure, self.run);
        let (length_ms, probes) = (closure.sure_length_ms(), closure.probes.map_or(1.0, |probes| probes.1.into()));
        let usual_ms = if let Kind::Steady(steady) = &self.kind { 4.0 / steady.per_ms() } else { 0.0 };
        let is_mistaken = match &self.kind {
            Kind::Window(_) => false,
            Kind::Steady(_) => length_ms > usual_ms.max(LONG_MS),
            Kind::Crowd(crowd) => crowd.is_refuted_by(&closure, length_ms > LONG_MS),
        };
        if is_mistaken {
            self.kind = Kind::Window(Window::new(1.0, closure.since, closure.since));
            (ended.measures, ended.start) = (false, closure.since);
        }
        let second_of = |time: f64| (time / 1_000.0).floor();
        self.may_have_straddled = second_of(ended.start) < second_of(closure.since) && at - closure.since > 500.0;
        self.stays_closed |= length_ms >= BRIEF_MS && length_ms > usual_ms;
        (self.run, self.closed) = (Run { start: at, sent: probes, measures: false }, false);

        let Kind::Window(window) = &mut self.kind else { return };
        let is_first = self.closures == 1;
        let filled_from = if ended.measures {
            window.measured(ended.sent - probes, ended.start, closure.since, is_first)
        } else {
            ended.start
        };
        // The briefer a first closure, the likelier a bucket that holds only a few slots.
        let growth = match (is_first && !self.stays_closed, closure.stated) {
            (false, _) => 0.7,
            (true, true) => 0.25,
            (true, false) => 0.0,
        };
        window.reopened(closure.closed_at - filled_from, at - ended.start, growth, at);
        self.run.measures = window.agreed == 0;
        // Calls in flight rise at the start, so a bound on them shows itself early.
        let is_early = |most: &u32| is_first && ended.sent <= 8.0 * f64::from(*most) + 4.0;
        self.suspected_crowd = Some(closure.depth - 1).filter(|most| *most > 0 && !self.stays_closed && is_early(most));
    }
}
