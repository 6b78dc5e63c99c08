//! What the server's clock shows, narrowed down from `Date` headers that have only whole seconds.

use serde::{Deserialize, Serialize};

use super::Report;

/// Servers cache their `Date`, so it can lag by this much without their clock being wrong.
const DATE_LAG_MS: f64 = 150.0;

/// The least and the most by which the server's clock can be ahead of the record's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ServerClock(Option<(f64, f64)>);

impl ServerClock {
    /// Takes in an answer, and returns the least and the most of the server's lead. Both are by this machine's clock,
    /// unless `Date` contradicts it.
    pub fn lead(&mut self, report: &Report, refused: bool) -> (f64, f64) {
        if let Some(date) = report.reading.and_then(|reading| reading.date_ms) {
            let lag = if refused { 0.0 } else { DATE_LAG_MS };
            let (least, most) = (date - report.now, date + 1_000.0 + lag - report.sent);
            self.0 = Some(match self.0 {
                Some((low, high)) if least <= high && low <= most => (low.max(least), high.min(most)),
                _ => (least, most),
            });
        }
        let local = report.wall - report.now;
        match self.0 {
            Some((least, most)) if local < least || local > most => (least, most),
            _ => (local, local),
        }
    }
}
