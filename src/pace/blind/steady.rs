//! An even rate, measured between refusals.
//!
//! A bucket is empty at each refusal, so what was served between two of them is its rate. Calls go at that rate, and
//! then ever faster until the next refusal; the longer the measurement, the later that comes.

use serde::{Deserialize, Serialize};

/// When a refusal came, and how many calls had been served by then.
pub type Mark = (f64, f64);

/// At this multiple of the measured rate with no refusal, the limit is taken to be gone.
const GONE_AT: f64 = 8.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Steady {
    origin: Mark,
    last: Mark,
    measured_per_ms: f64,
    /// After how many calls the rate has grown by a third.
    horizon: f64,
    served: f64,
    /// How many turns can be saved up while no call wants them.
    burst: f64,
    next_turn: f64,
}

impl Steady {
    pub fn new(first: Mark, mark: Mark, burst: f64) -> Self {
        let mut steady = Self {
            origin: first,
            last: first,
            measured_per_ms: 0.0,
            horizon: 0.0,
            served: 0.0,
            burst,
            next_turn: mark.0,
        };
        steady.refused(mark);
        steady
    }

    pub fn per_ms(&self) -> f64 {
        self.measured_per_ms * (1.0 + (self.served / self.horizon).powi(3) / 3.0)
    }

    /// When the next call may go, if not now.
    pub fn turn(&self, now: f64) -> Option<f64> {
        (self.next_turn > now).then_some(self.next_turn)
    }

    pub fn take(&mut self, now: f64) {
        let spacing = 1.0 / self.per_ms();
        let saved = (0.5 * self.burst - 1.0).max(0.0) * spacing + 5.0;
        self.next_turn = self.next_turn.max(now - saved) + spacing;
    }

    /// Counts a served call, and returns whether the limit seems to be gone.
    pub fn served(&mut self) -> bool {
        self.served += 1.0;
        self.per_ms() > GONE_AT * self.measured_per_ms
    }

    pub fn refused(&mut self, mark: Mark) {
        let rate_since = |from: Mark| (mark.1 - from.1).max(1.0) / (mark.0 - from.0).max(1.0);
        let (long, recent) = (rate_since(self.origin), rate_since(self.last));
        // Either the limit changed, or calls were too few for a while to use it.
        if mark.1 - self.last.1 >= 10.0 && (recent / long - 1.0).abs() > 0.15 {
            self.origin = self.last;
        }
        self.measured_per_ms = rate_since(self.origin).max(self.measured_per_ms / 2.0);
        let longest = (5_000.0 * self.measured_per_ms).max(400.0);
        self.horizon = (3.0 * (mark.1 - self.origin.1)).clamp(12.0, longest);
        (self.last, self.served) = (mark, 0.0);
        self.next_turn = mark.0 + 1.0 / self.measured_per_ms;
    }
}
