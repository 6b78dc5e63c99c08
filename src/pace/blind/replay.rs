//! Playing a history against one shape of limiter: the load at which each call was served or refused.

use libm::log;

use super::guess::{Guess, Trial};
use super::history::{History, Refusal, Run};
use super::meter::Meter;
use super::shape::Shape;
use super::timeline::{Curve, Span, Timeline};
use crate::pace::{LONG_AGO, past_multiple};

/// The guess that a timeline makes of a shape. None once its cost is above `most_cost`.
pub fn replay(shape: Shape, timeline: &Timeline, most_cost: f64) -> Option<Guess> {
    let history = &timeline.history;
    let mut trial = Trial::new(Guess::new(shape, history.refusals.first().map_or(LONG_AGO, |first| first.sent)));
    let mut meter = Meter::new(shape, timeline);
    let mut refusals = history.refusals.iter().peekable();
    let mut last = Span { from: LONG_AGO, to: LONG_AGO, before: 0.0, total: 0.0 };
    for place in 0..=history.runs.len() {
        // Calls that were sent just after a refused one may have overtaken it.
        let next = history.runs.get(place);
        let is_due = |refusal: &&Refusal| next.is_none_or(|run| refusal.sent + timeline.jitter_ms < run.from);
        let mut weight = 1.0;
        while let Some(refusal) = refusals.next_if(is_due) {
            let (load, most) = meter.refused_loads(refusal, last);
            trial.refused(load, most.max(load), refusal);
            if refusal.wait_ms > 0.0 {
                trial.told(
                    refusal.wait_ms.into(),
                    meter.excess_ms(refusal, &trial.guess, load),
                    std::mem::replace(&mut weight, 0.5),
                );
            }
        }
        let Some((run, &span)) = next.zip(timeline.sent.0.get(place)) else { break };
        if timeline.sure > span.before {
            last = span;
            meter.pour(place + 1);
            let load = meter.served_load(run, place);
            if load > trial.surely.0 {
                trial.reached(load, meter.least_load(load, place).min(load), span.to);
            }
            trial.served(span.total.min(timeline.sure) - span.before);
        }
        if trial.guess.cost > most_cost {
            return None;
        }
    }
    trial.guess.cost += luck(&trial.guess, history);
    Some(trial.finish(history.is_bare()))
}

/// A bound on calls in flight, or a bucket of one, refuses at a load that the log is too coarse to show. This is the
/// cost of its having spared so many such calls before the first refusal.
fn luck(guess: &Guess, history: &History) -> f64 {
    let Some(first) = history.refusals.first().filter(|_| !history.is_cut()) else { return 0.0 };
    let was_at_risk = |run: &Run| match guess.shape {
        Shape::Crowd => run.depth >= first.depth,
        Shape::Bucket { spacing } => guess.served < 2.0 && run.depth > 1 && f64::from(run.blur_ms) > spacing,
        _ => false,
    };
    log(1.0 + history.calls(|run| run.to() < first.sent - f64::from(first.trip_ms) && was_at_risk(run)))
}

impl Meter<'_> {
    /// The likeliest load of a refused call, and the most that it can have been. `last` is the span before it.
    fn refused_loads(&self, refusal: &Refusal, last: Span) -> (f64, f64) {
        let Timeline { sent, early, late, jitter_ms, sure, .. } = self.timeline;
        let (time, depth) = (refusal.sent, f64::from(refusal.depth));
        let (calls, most_calls) = (self.calls_before(refusal), early.count(self.timeline.overtaken_until(refusal)));
        let (others, most) = match self.shape {
            Shape::Crowd => (depth - 1.0, 1.3 * (depth - 1.0)),
            Shape::Bucket { .. } => {
                let (time, lag_ms) = (time.max(last.to), (late.time(calls) - sent.time(calls)).max(0.0));
                (self.load(calls.max(sure.min(last.total)), time, sent), self.load(most_calls, time - lag_ms, sent))
            }
            _ => (self.load(calls, time, self.likely_curve()), self.load(most_calls, time - jitter_ms, late)),
        };
        (1.0 + others, 1.0 + most)
    }

    fn calls_before(&self, refusal: &Refusal) -> f64 {
        self.timeline.sent.count(refusal.sent + self.timeline.jitter_ms).min(self.timeline.sure)
    }

    /// By how much a stated wait is longer than the guess stays closed. It is 0 if rounding explains the difference.
    fn excess_ms(&self, refusal: &Refusal, guess: &Guess, load: f64) -> f64 {
        let quota = guess.served.max(guess.refused.min(load) - 1.0);
        let opens = self.opens(quota, self.calls_before(refusal), refusal.sent).max(guess.closed_until);
        let excess_ms = f64::from(refusal.wait_ms) - (opens - refusal.sent);
        let slack_ms = 3.0 * self.timeline.jitter_ms + f64::from(refusal.trip_ms) / 2.0 + 20.0;
        let grain_ms = if past_multiple(refusal.wait_ms.into(), 1_000.0) == 0.0 { 1_000.0 } else { 0.0 };
        excess_ms - excess_ms.clamp(-slack_ms, grain_ms + slack_ms)
    }

    /// The likeliest load at the peak of a run.
    fn served_load(&self, run: &Run, place: usize) -> f64 {
        let Timeline { history, sent, sure, echo_ms, jitter_ms, .. } = self.timeline;
        let span = sent.0[place];
        match self.shape {
            // Of the calls in flight, some were refused, and some were on their way there or back.
            Shape::Crowd => {
                let is_near = |refusal: &&Refusal| (span.from - echo_ms..span.to + jitter_ms).contains(&refusal.sent);
                let refused: f64 = history.refusals.iter().filter(is_near).map(|near| f64::from(near.count)).sum();
                let at_work =
                    if run.trip_ms == 0 { 0.97 } else { 1.0 - echo_ms / f64::from(run.trip_ms).max(*echo_ms) };
                // A short burst may have reached its depth only for a moment.
                let is_burst = refused > 0.0 || (2..run.depth.saturating_mul(2)).contains(&run.calls);
                let held = if is_burst { 0.7 } else { 1.0 };
                1.0 + held * (f64::from(run.depth) - 1.0 - refused).max(0.0) * at_work
            }
            Shape::Bucket { .. } => self.load(span.total, span.to, sent) - (span.total - sure).max(0.0),
            _ => self.peak(place, self.likely_curve(), self.likely_curve()),
        }
    }

    /// The least that it can have been.
    fn least_load(&self, load: f64, place: usize) -> f64 {
        let Timeline { sent, early, late, .. } = self.timeline;
        match self.shape {
            Shape::Crowd => 0.7 * load,
            Shape::Bucket { spacing } => load - (late.0[place].to - sent.0[place].to) / spacing,
            _ => self.peak(place, late, early),
        }
    }

    /// A window's load at the end of a run, or at an edge within it. Calls enter by one curve and leave by another.
    fn peak(&self, place: usize, enter: &Curve, leave: &Curve) -> f64 {
        let span = self.timeline.sent.0[place];
        let calls = span.total.min(self.timeline.sure);
        let time = if calls < span.total { enter.time(calls) } else { enter.0[place].to };
        let before_edge = self.edge(time).filter(|&edge| edge > span.from).map(|edge| edge - 0.01);
        before_edge.map_or(0.0, |time| self.load(enter.count(time), time, leave)).max(self.load(calls, time, leave))
    }
}
