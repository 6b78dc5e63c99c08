//! An even rate, measured between refusals.
//!
//! A bucket is empty at each refusal, so it refills at least as fast as calls were served between two of them. Calls go
//! at that rate, and then ever faster until the next refusal. The longer the measurement, the later that comes.

use serde::{Deserialize, Serialize};

/// At this multiple of the measured rate with no refusal, the limit is taken to be gone.
const GONE_AT: f64 = 200.0;
const MOST_SURPRISES: u32 = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Steady {
    /// The calls of the whole measurement, and when it began.
    calls: f64,
    since: f64,
    last_refused: f64,
    measured_per_ms: f64,
    /// After how many calls the rate has grown by a third.
    horizon: f64,
    served: f64,
    /// How many slots the bucket holds.
    burst: f64,
    next_turn: f64,
    /// Refusals in a row that came at a rate which had been served.
    surprises: u32,
}

impl Steady {
    /// `count` calls got through between a refusal at `since` and one at `now`.
    pub fn new(since: f64, count: f64, now: f64, burst: f64) -> Self {
        let mut steady = Self {
            calls: 0.0,
            since,
            last_refused: since,
            measured_per_ms: 0.0,
            horizon: 1.0,
            served: 0.0,
            burst,
            next_turn: now,
            surprises: 0,
        };
        steady.refused(count, now);
        steady
    }

    pub fn per_ms(&self) -> f64 {
        self.rate_after(self.served)
    }

    pub fn is_noise(&self) -> bool {
        self.surprises >= MOST_SURPRISES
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
        self.served += 1.0;
    }

    /// `count` calls got through since the last refusal.
    pub fn refused(&mut self, count: f64, now: f64) {
        let rate = |calls: f64, since: f64| calls.max(1.0) / (now - since).max(1.0);
        let recent = rate(count, self.last_refused);
        self.calls += count;
        // Either the limit changed, or calls were too few for a while to use it.
        if count >= 10.0 && (recent / rate(self.calls, self.since) - 1.0).abs() > 0.15 {
            (self.calls, self.since) = (count, self.last_refused);
        }
        // A small bucket overflows while calls are slow, so its last calls say more of its rate than all of them do.
        let kept_up =
            |calls: f64| self.rate_after(self.served - 1.0 - calls / 2.0) * (1.0 - (self.burst - 0.8) / calls);
        let lately =
            [1.3, 2.0, 8.0, 32.0].map(|times| times * self.burst).into_iter().filter(|&calls| calls < self.served);
        let lately = lately.map(kept_up).fold(0.0, f64::max);
        let (old, reached) = (self.measured_per_ms, self.per_ms());
        self.measured_per_ms =
            rate(self.calls, self.since).max(lately).max(old * if count < 10.0 { 0.88 } else { 0.5 });
        // Running above the measured rate explains a refusal once that adds up to part of a call.
        let excess = self.served * (reached / old - 1.0) / 4.0;
        self.surprises = if excess < 0.3 && count < 100.0 { self.surprises + 1 } else { 0 };
        let is_settled = (self.measured_per_ms / old - 1.0).abs() < 0.25 && reached < 2.0 * self.measured_per_ms;
        let horizon = if is_settled {
            (10.0 * self.calls).max(2.0 * self.horizon)
        } else {
            count * (8.0 * self.measured_per_ms / reached).min(4.0)
        };
        // A limit that was raised is noticed within half a minute, or forty calls.
        let calls_in = |ms: f64| ms * self.measured_per_ms;
        self.horizon = horizon.clamp(4.0, calls_in(30_000.0).clamp(40.0, 450.0).max(calls_in(5_000.0)));
        (self.last_refused, self.served) = (now, 0.0);
        self.next_turn = now + 1.0 / self.measured_per_ms;
    }

    /// One of the calls that were counted at the last refusal has been refused too.
    pub fn recount(&mut self) {
        self.measured_per_ms *= 1.0 - 1.0 / self.calls.max(4.0);
        self.calls = (self.calls - 1.0).max(0.0);
    }

    fn rate_after(&self, served: f64) -> f64 {
        let part = served / self.horizon;
        self.measured_per_ms * (1.0 + part * part * part / 3.0)
    }
}
