//! What a lane has under way, and how long its answers take.

use super::{Hold, Report};
use crate::reason::Reason;

/// So much of a usual round trip may be the network's.
const NETWORK_MS: f64 = 50.0;
/// Every call may have been counted this late.
const LEAST_LAG_MS: f64 = 17.0;

#[derive(Clone, Copy, Debug)]
pub struct Traffic {
    pub in_flight: u32,
    /// Calls in flight on routes that may turn out to be in this lane.
    pub strangers: u32,
    /// Those of them whose routes have turned out to be.
    pub own_strangers: u32,
    /// When the last of those was sent.
    pub stranger_sent: f64,
    /// How long it has been out, until a call is served and shows the round trip.
    pub unanswered_ms: f64,
    pub last_sent: f64,
    pub round_trip_ms: f64,
    pub quickest_ms: Option<f64>,
}

impl Traffic {
    /// Holds a call until the next answer.
    pub fn await_answer(&self, now: f64) -> Hold {
        Hold::for_answer((self.last_sent + self.answer_due_ms()).max(now + 1.0), Reason::Paced)
    }

    /// Whether an answer is still to be expected. A call that hangs must not hold the others for good.
    pub fn expects_answer(&self, now: f64) -> bool {
        self.in_flight + self.strangers > 0 && now < self.last_sent + self.answer_due_ms()
    }

    pub fn answer_due_ms(&self) -> f64 {
        (4.0 * self.round_trip_ms).max(1_000.0)
    }

    /// Whether waiting for answers would waste much of a window.
    pub fn is_slow(&self, window_ms: Option<f64>) -> bool {
        window_ms.is_some_and(|window| self.round_trip_ms.max(self.unanswered_ms) >= (window / 4.0).max(200.0))
    }

    /// As [`counted_by`], if the server's own work varies by half, and all but the network's part of a trip is work.
    pub fn likely_counted_by(&self, report: &Report, window_ms: f64) -> f64 {
        let unusual_ms = report.round_trip_ms() - 1.5 * (self.round_trip_ms - NETWORK_MS);
        report.sent + unusual_ms.max(LEAST_LAG_MS).max(window_ms / 60.0)
    }
}

/// The time by which the server had counted a call. A round trip that took longer than usual may have spent the
/// difference on its way there, but a slow server counts a call long before it answers. However short the window, a
/// trip of up to `connecting_ms` does not show a slow server.
pub fn counted_by(report: &Report, quickest_ms: Option<f64>, window_ms: f64, connecting_ms: f64) -> f64 {
    let round_trip = report.round_trip_ms();
    let usual = quickest_ms.map_or(0.0, |quickest| quickest.min(round_trip));
    let longest = (window_ms / 3.0).max(connecting_ms);
    let most = if usual > window_ms / 4.0 || round_trip > longest { window_ms / 25.0 } else { longest };
    report.sent + (round_trip - 0.8 * usual).min(most) + 2.0
}
