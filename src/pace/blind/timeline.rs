//! A history as counts over time: when, at the earliest and at the latest, the server counted each call.
//!
//! All times are those of sending. The trip to the server shifts every call alike.

use super::history::{History, Refusal, Run};
use crate::pace::{LONG_AGO, NEVER};

/// A round trip that is slow by more than this was slow in the server, after the call was counted.
const MOST_LAG_MS: f64 = 400.0;

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub from: f64,
    pub to: f64,
    /// The calls before its first, and up to its last.
    pub before: f64,
    pub total: f64,
}

/// How many calls had been counted by each time. It has a span for each run.
#[derive(Clone, Debug)]
pub struct Curve(pub Vec<Span>);

impl Curve {
    /// The runs, each later by `delay`. They stay in order.
    pub fn new(runs: &[Run], delay: &dyn Fn(&Run) -> f64) -> Self {
        let mut last = Span { from: LONG_AGO, to: LONG_AGO, before: 0.0, total: 0.0 };
        let span = |run: &Run| {
            let delay_ms = delay(run);
            let (from, to) = ((run.from + delay_ms).max(last.to), (run.to() + delay_ms).max(last.to));
            last = Span { from, to, before: last.total, total: last.total + f64::from(run.calls) };
            last
        };
        Self(runs.iter().map(span).collect())
    }

    pub fn count(&self, time: f64) -> f64 {
        let Some(span) = self.0[..self.0.partition_point(|span| span.from <= time)].last() else { return 0.0 };
        if time >= span.to {
            return span.total;
        }
        span.before + 1.0 + ((span.total - span.before - 1.0) * (time - span.from) / (span.to - span.from)).floor()
    }

    /// When the count reached `count`.
    pub fn time(&self, count: f64) -> f64 {
        match self.0.get(self.0.partition_point(|span| span.total < count)) {
            _ if count <= 0.0 => LONG_AGO,
            Some(span) => {
                let part = (count - span.before - 1.0).max(0.0) / (span.total - span.before - 1.0).max(1.0);
                span.from + (span.to - span.from) * part
            }
            None => NEVER,
        }
    }

    pub fn total(&self) -> f64 {
        self.0.last().map_or(0.0, |span| span.total)
    }
}

pub struct Timeline {
    pub history: History,
    /// The calls as they were sent.
    pub sent: Curve,
    /// The earliest that the server can have counted them.
    pub early: Curve,
    /// The latest, if slow round trips were slow in the server.
    pub due: Curve,
    /// The latest, if they were slow on the way there.
    pub late: Curve,
    /// The calls that are known not to have been refused.
    pub sure: f64,
    /// The network's round trip, and by how much it varies.
    pub echo_ms: f64,
    pub jitter_ms: f64,
    /// Some round trips were slower than that explains.
    pub has_lag: bool,
}

impl Timeline {
    /// The last `unsure` calls of the history may yet be refused.
    pub fn new(history: History, echo_ms: f64, unsure: f64) -> Self {
        let runs = &history.runs;
        let trips = runs.iter().map(|run| f64::from(run.trip_ms)).filter(|&trip| trip > 0.0);
        let (quickest_ms, jitter_ms) = (trips.fold(NEVER, f64::min), 2.0 + 0.05 * echo_ms);
        let lag = |run: &Run| (f64::from(run.trip_ms) - quickest_ms).clamp(0.0, MOST_LAG_MS);
        let sent = Curve::new(runs, &|_| 0.0);
        let (mut early, mut next) = (sent.clone(), NEVER);
        for (span, run) in early.0.iter_mut().zip(runs).rev() {
            let blur_ms = f64::from(run.blur_ms);
            (span.from, span.to) = ((span.from - blur_ms).min(next), (span.to - blur_ms).min(next));
            next = span.from;
        }
        Self {
            early,
            due: Curve::new(runs, &|run| f64::from(run.blur_ms) + jitter_ms),
            late: Curve::new(runs, &|run| f64::from(run.blur_ms) + jitter_ms + lag(run)),
            sure: sent.total() - unsure,
            sent,
            echo_ms,
            jitter_ms,
            has_lag: runs.iter().any(|run| lag(run) > 2.0 * jitter_ms),
            history,
        }
    }

    /// When a call is sent that reaches the server as its clock, `lead_ms` ahead, shows a whole hour.
    pub fn grid(&self, lead_ms: f64) -> f64 {
        -lead_ms - self.echo_ms / 2.0
    }

    /// The latest that a call can have been sent which the server counted before it refused this one.
    pub fn overtaken_until(&self, refusal: &Refusal) -> f64 {
        refusal.sent + (f64::from(refusal.trip_ms) - self.echo_ms).min(MOST_LAG_MS) + self.jitter_ms
    }
}
