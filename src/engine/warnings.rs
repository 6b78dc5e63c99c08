//! When an account's backlog, or a limit that runs low, is worth a warning.

use crate::reading::StatedLimit;

const FIRST_BACKLOG: usize = 100;
const LOW_SHARE: f64 = 0.1;
/// A job that runs at its limit is low in every window, which is no news.
const LOW_EVERY_MS: f64 = 600_000.0;
const MOST_LIMITS: usize = 8;

#[derive(Default)]
pub struct Warnings {
    backlog: usize,
    low: Vec<(String, f64)>,
}

impl Warnings {
    /// Whether the queue has reached 100 calls, or ten times what was last warned of.
    pub fn backlog(&mut self, waiting: usize) -> bool {
        if waiting <= 1 {
            self.backlog = 0;
        }
        let grown = waiting >= FIRST_BACKLOG.max(10 * self.backlog);
        if grown {
            self.backlog = 10usize.pow(waiting.ilog10());
        }
        grown
    }

    /// Whether a tenth of a limit or less is left, and that was not said lately.
    pub fn low(&mut self, stated: &StatedLimit, now: f64) -> bool {
        if !stated.limit.zip(stated.remaining).is_some_and(|(size, left)| size > 0.0 && left <= size * LOW_SHARE) {
            return false;
        }
        self.low.retain(|said| now - said.1 < LOW_EVERY_MS);
        let news = self.low.len() < MOST_LIMITS && self.low.iter().all(|said| said.0 != stated.name);
        if news {
            self.low.push((stated.name.clone(), now));
        }
        news
    }
}
