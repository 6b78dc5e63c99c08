//! A process's pool of connections. A call that finds none idle has to open one.

/// As in Node's `fetch`.
const KEEP_ALIVE_MS: f64 = 4_000.0;

/// When each is idle from.
#[derive(Default)]
pub struct Connections(Vec<f64>);

impl Connections {
    /// Returns whether one was idle.
    pub fn take(&mut self, now: f64) -> bool {
        self.0.retain(|&idle_from| now < idle_from + KEEP_ALIVE_MS);
        let place = self.0.iter().rposition(|&idle_from| idle_from <= now);
        place.map(|place| self.0.remove(place)).is_some()
    }

    pub fn give_back(&mut self, at: f64) {
        self.0.push(at);
    }
}
