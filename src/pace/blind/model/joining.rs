//! A route with no lane that turns out to be under an unstated limit which is known already.

use super::{MOST_RUNS, Model};
use crate::pace::blind::Newcomer;
use crate::pace::blind::meter::Meter;
use crate::pace::blind::outlook::quota;
use crate::pace::blind::timeline::{Curve, Timeline};
use crate::pace::{LONG_AGO, Report};

/// A limit that has served less of its quota than this is not full, and more than this takes a second limit.
const FULL: (f64, f64) = (0.5, 1.6);
/// So many of a route's last calls are logged as it joins.
const MOST_LATE_CALLS: f64 = 1_000.0;

impl Model {
    /// Whether it was about full when a route's call was refused, if that route's calls count too.
    pub fn explains(&self, report: &Report, route: &Newcomer) -> bool {
        let Some(guess) = self.likeliest() else { return false };
        let (period, timeline) = (self.period_ms(), Timeline::new(self.history.clone(), self.echo_ms, 0.0));
        let mut meter = Meter::new(guess.shape, &timeline);
        meter.pour(timeline.sent.0.len());
        let since = (report.sent - period).max(meter.edge(report.sent).unwrap_or(LONG_AGO)).max(self.began);
        let others = (route.laneless.history.calls_after(since) - route.unserved).max(0.0) / route.step();
        let load = meter.load(timeline.sent.count(report.sent), report.sent, &timeline.sent);
        // A bucket gives what it held a period ago, and as much again.
        let most = FULL.1 + f64::from(!guess.shape.is_window());
        self.history.calls_after(report.sent - period) + others >= FULL.0 * quota(guess)
            && load + others < most * quota(guess)
            && report.wait_ms <= Some(period + 1_000.0)
    }

    /// Adds a route's calls to the history.
    pub fn join(&mut self, newcomer: &Newcomer, now: f64) {
        let Newcomer { streak: route, laneless, unserved } = *newcomer;
        // The search has dropped the shapes that fit only with these calls.
        self.fit = None;
        let is_fresh = self.history.runs.last().is_none_or(|run| run.from <= self.began);
        if is_fresh || route.start < self.began {
            self.share = (self.share + route.served / laneless.streak.served.max(1.0)).min(1.0);
        }
        if is_fresh {
            self.history.runs.clone_from(&laneless.history.runs);
            self.began = now;
            return;
        }
        let calls = Curve::new(&laneless.history.runs, &|_| 0.0);
        let step = newcomer.step();
        for nth in (0..route.served.min(MOST_LATE_CALLS) as u32).rev() {
            let sent = calls.time(calls.total() - unserved - f64::from(nth) * step);
            if sent > self.began {
                self.history.sent(sent, 1, MOST_RUNS);
            }
        }
    }
}
