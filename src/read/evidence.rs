//! The lines that say which header, field or rule gave what.

use super::time::SECOND_MS;
use crate::reading::Moment;

/// Collects lines for `explain`. The default collects nothing, and costs nothing.
#[derive(Debug, Default)]
pub struct Evidence(pub Option<Vec<String>>);

impl Evidence {
    /// Adds a line, if lines are wanted.
    pub fn note(&mut self, line: impl FnOnce() -> String) {
        if let Some(lines) = &mut self.0 {
            lines.push(line());
        }
    }

    /// Notes where a wait came from.
    pub fn note_wait(&mut self, place: &str, name: &str, wait: Moment) {
        self.note(|| match wait.absolute {
            true => format!("{place} {name}: wait until {} in epoch seconds", (wait.ms / SECOND_MS) as u64),
            false => format!("{place} {name}: wait {} ms", wait.ms as u64),
        });
    }
}
