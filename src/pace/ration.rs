//! A limit that the caller or a profile gave in figures.

use serde::{Deserialize, Serialize};

use super::ledger::Ledger;
use super::{Hold, Report, Ticket};
use crate::reason::Reason;

/// However slow the server is, a call may have taken this long to open its connection.
const HANDSHAKE_MS: f64 = 200.0;

/// At most `requests` in any stretch of `per_ms`, which satisfies a server's window of any kind.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ration {
    pub key: u64,
    pub requests: f64,
    pub per_ms: f64,
    ledger: Ledger,
    quickest_ms: Option<f64>,
}

impl Ration {
    pub fn new(key: u64, requests: f64, per_ms: f64) -> Self {
        Self { key, requests, per_ms, ledger: Ledger::default(), quickest_ms: None }
    }

    pub fn remaining(&self, now: f64) -> f64 {
        (self.requests - self.ledger.since(now - self.per_ms)).max(0.0)
    }

    pub fn hold(&self, now: f64) -> Option<Hold> {
        let until = self.turn_of(0.0, now);
        (until > now).then(|| Hold::firm(until, Reason::Paced))
    }

    /// The earliest that a call can go with `ahead` others before it.
    pub fn turn_of(&self, ahead: f64, now: f64) -> f64 {
        let rounds = (ahead / self.requests).floor();
        let from = now - self.per_ms;
        let short = self.ledger.since(from) + ahead - rounds * self.requests + 1.0 - self.requests;
        let first =
            if short > 0.0 { self.ledger.reaches(from, short).min(now + self.per_ms) + self.per_ms } else { now };
        first + rounds * self.per_ms
    }

    pub fn charge(&mut self, now: f64) {
        self.ledger.forget_before(now - self.per_ms);
        self.ledger.add(now, 1.0, self.per_ms);
    }

    pub fn settle(&mut self, ticket: &Ticket, report: &Report) {
        let mut counted = super::traffic::counted_by(report, self.quickest_ms, self.per_ms, 0.0);
        let round_trip = report.round_trip_ms();
        if ticket.is_among_first {
            counted = counted.max(report.sent + round_trip.min(HANDSHAKE_MS));
        } else {
            self.quickest_ms = Some(self.quickest_ms.map_or(round_trip, |quickest| quickest.min(round_trip)));
        }
        self.ledger.postpone(report.sent, counted, 1.0, self.per_ms);
    }
}
