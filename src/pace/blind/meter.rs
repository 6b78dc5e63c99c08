//! What a limiter of one shape would have counted of a timeline.

use super::shape::{Shape, edge};
use super::timeline::{Curve, Timeline};
use crate::pace::{LONG_AGO, NEVER};

/// Of a run that lasts many windows, only so many are followed.
const MOST_WINDOWS: f64 = 50.0;

pub struct Meter<'a> {
    pub shape: Shape,
    pub timeline: &'a Timeline,
    /// How many spans it has taken in.
    poured: usize,
    /// When the last window opened. For a bucket, when it began to drain, as if it had never been idle since.
    origin: f64,
    /// The calls before the last window that was opened, and before the one before it.
    before: (f64, f64),
}

impl<'a> Meter<'a> {
    pub fn new(shape: Shape, timeline: &'a Timeline) -> Self {
        Self { shape, timeline, poured: 0, origin: LONG_AGO, before: (0.0, 0.0) }
    }

    /// Takes in the timeline's first spans. A load can be read only at about the end of the last.
    pub fn pour(&mut self, spans: usize) {
        if let Shape::Bucket { spacing } = self.shape {
            for span in &self.timeline.sent.0[self.poured.min(spans)..spans] {
                self.origin =
                    self.origin.max(span.from - span.before * spacing).max(span.to - (span.total - 1.0) * spacing);
            }
        }
        if let (Shape::Opened { period, .. }, Some(last)) = (self.shape, self.timeline.sent.0[..spans].last()) {
            let sent = &self.timeline.sent;
            while last.to >= self.origin + period - self.timeline.jitter_ms {
                let ended =
                    (self.origin + period - self.timeline.jitter_ms - 1e-3).max(last.to - MOST_WINDOWS * period);
                let before = if self.origin == LONG_AGO { 0.0 } else { sent.count(ended).max(self.before.0 + 1.0) };
                (self.origin, self.before) = (sent.time(before + 1.0), (before, self.before.0));
            }
        }
        self.poured = self.poured.max(spans);
    }

    /// The load at `time` of the first `calls` calls, if they were counted when `curve` says.
    pub fn load(&self, calls: f64, time: f64, curve: &Curve) -> f64 {
        let gone = match self.shape {
            Shape::Opened { period, .. } => {
                let before = if time < self.origin { self.before.1 } else { self.before.0 };
                let ends = curve.time(before + 1.0) + period;
                if time < ends { before } else { curve.count(ends) }
            }
            Shape::Sliding { period, .. } => curve.count(time - period),
            Shape::Fixed { period, phase } => curve.count(edge(time, period, phase)),
            Shape::Weighted { period, phase, .. } => {
                let edge = edge(time, period, phase);
                let older = self.count(curve, edge - period);
                older + (self.count(curve, edge) - older) * (time - edge) / period - self.refusals_before(time)
            }
            Shape::Bucket { spacing } => (time - self.origin) / spacing,
            Shape::Crowd => calls,
        };
        (calls - gone).max(0.0)
    }

    /// The edge before `time`, if it has edges.
    pub fn edge(&self, time: f64) -> Option<f64> {
        match self.shape {
            Shape::Opened { .. } => Some(self.origin),
            Shape::Fixed { period, phase } => Some(edge(time, period, phase)),
            _ => None,
        }
    }

    /// When calls were most likely counted.
    pub fn likely_curve(&self) -> &'a Curve {
        if self.shape.is_delayed() { &self.timeline.late } else { &self.timeline.sent }
    }

    /// When they had been counted, as far as this shape believes.
    pub fn safe_curve(&self) -> &'a Curve {
        if self.shape.is_delayed() { &self.timeline.late } else { &self.timeline.due }
    }

    /// The first time from `from` at which one more than `sent` calls is within `quota`.
    pub fn opens(&self, quota: f64, sent: f64, from: f64) -> f64 {
        let (counted, excess) = (self.safe_curve(), sent + 1.0 - quota);
        let at = match self.shape {
            Shape::Opened { .. } if excess <= self.before.0 => from,
            Shape::Opened { period, .. } => counted.time((self.before.0 + 1.0).min(sent)) + period,
            Shape::Sliding { period, .. } => counted.time(excess.ceil().min(sent)) + period,
            Shape::Fixed { period, phase } => {
                let last = counted.time(excess.ceil().min(sent)).max(from - 2.0 * period);
                edge(last, period, phase) + period + 2.0 * self.timeline.jitter_ms
            }
            Shape::Weighted { period, phase, .. } => {
                let edge = edge(from.max(counted.time(excess.ceil().min(sent)) - period), period, phase);
                let refused = self.refusals_before(from + 1.0);
                let (excess, total) = (excess + refused, sent + refused);
                let within = |edge: f64| {
                    let (start, end) = (self.count(counted, edge - period), self.count(counted, edge).min(total));
                    (end >= excess).then(|| edge + period * ((excess - start) / (end - start).max(1e-9)).max(0.0))
                };
                within(edge).or(within(edge + period)).or(within(edge + 2.0 * period)).unwrap_or(NEVER)
            }
            Shape::Bucket { spacing } => self.origin + excess * spacing + self.timeline.jitter_ms,
            Shape::Crowd => from,
        };
        at.max(from)
    }

    /// How many calls it had counted by `time`, served or not.
    fn count(&self, curve: &Curve, time: f64) -> f64 {
        curve.count(time) + self.refusals_before(time)
    }

    /// How many refused calls it had counted by `time`.
    fn refusals_before(&self, time: f64) -> f64 {
        let Shape::Weighted { counts_refusals: true, .. } = self.shape else { return 0.0 };
        let mut count = 0.0;
        for refusal in &self.timeline.history.refusals {
            count += f64::from(refusal.count);
            // The others that it stands for mostly came soon after the one before it.
            if refusal.sent >= time {
                return count - 1.0;
            }
        }
        count
    }
}
