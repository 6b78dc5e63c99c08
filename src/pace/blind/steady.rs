//! An even rate, measured between refusals.
//!
//! A bucket is empty at each refusal, so it refills at least as fast as calls were served between two of them. Calls go
//! at that rate, and then ever faster until the next refusal. The longer the measurement, the later that comes.

use serde::{Deserialize, Serialize};

/// When a refusal came, and how many calls had been served by then.
pub type Mark = (f64, f64);

/// At this multiple of the measured rate with no refusal, the limit is taken to be gone.
const GONE_AT: f64 = 200.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Steady {
    origin: Mark,
    last: Mark,
    measured_per_ms: f64,
    /// After how many calls the rate has grown by a third.
    horizon: f64,
    served: f64,
    /// How many slots the bucket holds.
    burst: f64,
    next_turn: f64,
}

impl Steady {
    pub fn new(first: Mark, mark: Mark, burst: f64) -> Self {
        let mut steady = Self {
            origin: first,
            last: first,
            measured_per_ms: 0.0,
            horizon: 1.0,
            served: 0.0,
            burst,
            next_turn: mark.0,
        };
        steady.refused(mark);
        steady
    }

    pub fn per_ms(&self) -> f64 {
        self.rate_after(self.served)
    }

    pub fn is_gone(&self) -> bool {
        self.served > 100.0 && self.per_ms() > GONE_AT * self.measured_per_ms
    }

    /// When the next call may go, if not now.
    pub fn turn(&self, now: f64) -> Option<f64> {
        (self.next_turn > now).then_some(self.next_turn)
    }

    pub fn take(&mut self, now: f64) {
        let spacing = 1.0 / self.per_ms();
        // Turns that no call wanted are saved, and so is what a late timer lost.
        let saved = (0.5 * self.burst - 1.0).max(0.0) * spacing + if self.burst > 1.0 { 5.0 } else { 0.0 };
        self.next_turn = self.next_turn.max(now - saved) + spacing;
    }

    pub fn served(&mut self) {
        self.served += 1.0;
    }

    pub fn refused(&mut self, mark: Mark) {
        let rate_since = |from: Mark| (mark.1 - from.1).max(1.0) / (mark.0 - from.0).max(1.0);
        let (long, recent, count) = (rate_since(self.origin), rate_since(self.last), mark.1 - self.last.1);
        // Either the limit changed, or calls were too few for a while to use it.
        if count >= 10.0 && (recent / long - 1.0).abs() > 0.15 {
            self.origin = self.last;
        }
        // A small bucket overflows while calls are slow, so its last calls say more of its rate than all of them do.
        let kept_up = |calls: f64| self.rate_after(self.served - calls / 2.0) * (1.0 - (self.burst - 0.9) / calls);
        let lately = [2.0, 8.0, 32.0].map(|times| times * self.burst).into_iter().filter(|&calls| calls <= self.served);
        let lately = lately.map(kept_up).fold(0.0, f64::max).min(4.0 * recent);
        let overall = rate_since(self.origin).max(self.measured_per_ms / 2.0);
        if lately > overall {
            self.origin = mark;
        }
        self.measured_per_ms = overall.max(lately);
        let longest = (5_000.0 * self.measured_per_ms).max(400.0);
        self.horizon = (4.0 * (mark.1 - self.origin.1).max(count)).clamp(4.0, longest);
        (self.last, self.served) = (mark, 0.0);
        self.next_turn = mark.0 + 1.0 / self.measured_per_ms;
    }

    fn rate_after(&self, served: f64) -> f64 {
        let part = served / self.horizon;
        self.measured_per_ms * (1.0 + part * part * part / 3.0)
    }
}
