//! One answer's count of one limit, in the record's time.

use serde::{Deserialize, Serialize};

use super::Answer;
use crate::pace::past_multiple;
use crate::reading::StatedLimit;

/// A round trip above which the server counted the call long before it wrote `Date` or answered.
pub const SLOW_MS: f64 = 500.0;
/// How long such a call is taken to have been on its way there, which its round trip does not show.
pub const JOURNEY_MS: f64 = 120.0;

/// Between which times a stated reset falls, given its rounding and the round trip.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Reset {
    pub earliest: f64,
    pub latest: f64,
    /// On the server's clock, if it was stated so.
    date: Option<f64>,
    grain_ms: f32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sight {
    pub remaining: f64,
    pub reset: Option<Reset>,
    /// How far off the reset was when the server stated it.
    pub span_ms: f64,
    pub sent: f64,
    /// When the server had surely counted the call.
    pub counted: f64,
    pub answered: f64,
    /// The gauge's total spending when the call was sent.
    pub mark: f64,
}

/// When a call was counted, against an earlier answer's reset.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Timing {
    /// Before the reset, however it was rounded.
    Early,
    /// Before the reset as it was stated.
    WithinRounding,
    Late,
}

impl Sight {
    /// `truncates` says that the server rounds its resets down.
    pub fn new(stated: &StatedLimit, answer: &Answer, counted: f64, mark: f64, truncates: bool) -> Self {
        let (sent, answered) = (answer.report.sent, answer.report.now);
        let remaining = stated.remaining.unwrap_or(0.0);
        let mut sight = Self { remaining, reset: None, span_ms: 0.0, sent, counted, answered, mark };
        let Some(moment) = stated.reset else { return sight };
        let grain = moment.grain_ms;
        let ms = moment.ms + if truncates { grain } else { 0.0 };
        let (earliest, latest) = if moment.absolute {
            (ms - grain - answer.lead.1, ms - answer.lead.0 + 3.0)
        } else {
            (sent + ms - grain, if is_slow(answer) { counted } else { answered } + ms + 1.0)
        };
        sight.reset = Some(Reset { earliest, latest, date: moment.absolute.then_some(ms), grain_ms: grain as f32 });
        let span = match date_of(answer) {
            _ if !moment.absolute => ms,
            Some(date) if grain > 1.0 => ms - date,
            // The reset was still to come when the call was counted, however long the answer then took.
            _ if grain > 1.0 && is_slow(answer) => (latest - counted - JOURNEY_MS).max(1.0),
            _ if grain > 1.0 => latest - answered - 10.0,
            _ => latest - sent,
        };
        sight.span_ms = (span.max(0.0) / grain).ceil() * grain;
        sight
    }

    pub fn grain_ms(&self) -> f64 {
        self.reset.map_or(0.0, |reset| reset.grain_ms.into())
    }

    /// Whether the reset is a date in whole seconds.
    pub fn is_rounded_date(&self) -> bool {
        self.reset.is_some_and(|reset| reset.date.is_some() && reset.grain_ms > 1.0)
    }

    /// How much later than the true one such a date can be. It is 0 for any other reset.
    pub fn rounding_ms(&self) -> f64 {
        1_000.0 * f64::from(self.is_rounded_date())
    }

    /// Whether the reset is a date on the grid of windows this long.
    pub fn is_on_grid(&self, window_ms: f64) -> bool {
        self.reset.and_then(|reset| reset.date).is_some_and(|date| past_multiple(date, window_ms) == 0.0)
    }

    /// How far its reset is after the other's, if both are dates. A refusal's wait can move `latest`, but not these.
    pub fn dated_after_ms(&self, other: &Sight) -> Option<f64> {
        Some(self.reset?.date? - other.reset?.date?)
    }

    /// Whether this sight's reset is surely later than the other's.
    pub fn resets_after(&self, other: &Sight) -> bool {
        self.reset.zip(other.reset).is_some_and(|(ours, theirs)| match self.dated_after_ms(other) {
            Some(ms) => ms > 10.0,
            None => ours.earliest + 10.0 >= theirs.latest && ours.latest > theirs.latest + 10.0,
        })
    }

    /// Whether its reset is less than so long after its call.
    pub fn resets_within(&self, ms: f64) -> bool {
        self.reset.is_some_and(|reset| reset.latest < self.sent + ms)
    }

    /// Whether this sight's reset was surely still to come at `time`.
    pub fn pending_at(&self, time: f64) -> bool {
        self.reset.is_some_and(|reset| time < reset.earliest)
    }

    /// When the call behind `answer` was counted, against this sight's reset.
    pub fn timing_of(&self, answer: &Answer, counted: f64) -> Timing {
        let Some(reset) = self.reset else { return Timing::WithinRounding };
        let grain = f64::from(reset.grain_ms);
        let to_spare = match reset.date.zip(date_of(answer)) {
            Some((reset, date)) => reset - (date + 999.0),
            None => reset.earliest + grain - if is_slow(answer) { counted } else { answer.report.now },
        };
        match to_spare {
            ms if ms > grain => Timing::Early,
            ms if ms > 0.0 => Timing::WithinRounding,
            _ => Timing::Late,
        }
    }
}

pub fn is_slow(answer: &Answer) -> bool {
    answer.report.round_trip_ms() >= SLOW_MS
}

fn date_of(answer: &Answer) -> Option<f64> {
    answer.reading.date_ms.filter(|_| !is_slow(answer))
}
