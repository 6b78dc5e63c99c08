//! A route with no lane that turns out to be under an unstated limit which is known already.

use super::{MOST_RUNS, Model};
use crate::pace::blind::meter::Meter;
use crate::pace::blind::outlook::quota;
use crate::pace::blind::timeline::{Curve, Timeline};
use crate::pace::blind::{Laneless, Streak};
use crate::pace::{LONG_AGO, Report};

/// A limit that has served less of its quota than this is not full, and more than this takes a second limit.
const FULL: (f64, f64) = (0.5, 1.6);
/// So many of a route's last calls are logged as it joins.
const MOST_LATE_CALLS: f64 = 1_000.0;

impl Model {
    /// Whether it was about full when a call was refused, if calls with no lane count too. `unserved` of those are that
    /// call, and its route's others in flight.
    pub fn explains(&self, report: &Report, laneless: &Laneless, unserved: f64) -> bool {
        let Some(guess) = self.likeliest() else { return false };
        let (period, timeline) = (self.period_ms(), Timeline::new(self.history.clone(), self.echo_ms, 0.0));
        let mut meter = Meter::new(guess.shape, &timeline);
        meter.pour(timeline.sent.0.len());
        let since = (report.sent - period).max(meter.edge(report.sent).unwrap_or(LONG_AGO)).max(self.began);
        let others = (laneless.history.calls_after(since) - unserved).max(0.0);
        let load = meter.load(timeline.sent.count(report.sent), report.sent, &timeline.sent);
        // A bucket gives what it held a period ago, and as much again.
        let most = FULL.1 + f64::from(!guess.shape.is_window());
        self.history.calls_after(report.sent - period) + others >= FULL.0 * quota(guess)
            && load + others < most * quota(guess)
            && report.wait_ms <= Some(period + 1_000.0)
    }

    /// Adds a route's calls to the history. They are logged only together with those of all routes that have no lane.
    pub fn join(&mut self, route: &Streak, laneless: &Laneless, unserved: f64, now: f64) {
        // The search has dropped the shapes that fit only with these calls.
        self.fit = None;
        if self.history.runs.last().is_none_or(|run| run.from <= self.began) {
            self.history.runs.clone_from(&laneless.history.runs);
            let share = route.served / laneless.streak.served.max(1.0);
            (self.share, self.began) = ((self.share + share).min(1.0), now);
            return;
        }
        let calls = Curve::new(&laneless.history.runs, &|_| 0.0);
        let served = calls.total() - unserved;
        let step = ((served - calls.count(route.start - 1.0)) / route.served).max(1.0);
        for nth in (0..route.served.min(MOST_LATE_CALLS) as u32).rev() {
            let sent = calls.time(served - f64::from(nth) * step);
            if sent > self.began {
                self.history.sent(sent, 1, MOST_RUNS);
            }
        }
    }
}
