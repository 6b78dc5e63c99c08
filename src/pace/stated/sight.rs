//! One answer's count of one limit, in the record's time.

use serde::{Deserialize, Serialize};

use super::Answer;
use crate::reading::StatedLimit;

/// A round trip above which `Date` may have been written long after the reset was worked out.
const SLOW_MS: f64 = 500.0;

/// Between which times a stated reset falls, given its rounding and the round trip.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Reset {
    pub earliest: f64,
    pub latest: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sight {
    pub remaining: f64,
    pub reset: Option<Reset>,
    /// How far off the reset was when the server stated it.
    pub span_ms: f64,
    /// The reset was a date in whole seconds.
    pub rounded: bool,
    /// When the server counted the call.
    pub counted: f64,
    pub answered: f64,
    /// The gauge's total spending when the call was sent.
    pub mark: f64,
}

impl Sight {
    pub fn new(stated: &StatedLimit, answer: &Answer, counted: f64, mark: f64) -> Self {
        let report = answer.report;
        let mut sight = Self {
            remaining: stated.remaining.unwrap_or(0.0),
            reset: None,
            span_ms: 0.0,
            rounded: false,
            counted,
            answered: report.now,
            mark,
        };
        let Some(moment) = stated.reset else { return sight };
        let grain = moment.grain_ms;
        if moment.absolute {
            let latest = moment.ms - answer.lead;
            let span = match answer.reading.date_ms {
                Some(date) if grain > 1.0 && report.round_trip_ms() < SLOW_MS => moment.ms - date,
                _ if grain > 1.0 => latest - counted - 50.0,
                _ => latest - report.sent,
            };
            sight.reset = Some(Reset { earliest: latest - grain, latest: latest + 3.0 });
            sight.span_ms = (span.max(0.0) / grain).ceil() * grain;
            sight.rounded = grain > 1.0;
        } else {
            sight.reset =
                Some(Reset { earliest: report.sent + moment.ms - grain, latest: report.now + moment.ms + 1.0 });
            sight.span_ms = moment.ms;
        }
        sight
    }

    /// Whether this sight's reset is surely later than the other's.
    pub fn resets_after(&self, other: &Sight) -> bool {
        self.reset
            .zip(other.reset)
            .is_some_and(|(ours, theirs)| ours.earliest + 10.0 >= theirs.latest && ours.latest > theirs.latest + 10.0)
    }

    /// Whether this sight's reset was surely still to come at `time`.
    pub fn pending_at(&self, time: f64) -> bool {
        self.reset.is_some_and(|reset| time < reset.earliest)
    }
}
