//! Whether an API is down. This is never shared, since a network failure may be this process's alone.

/// So many faults in a row, of three calls or more, are an outage.
const FAULTS_IN_A_ROW: u32 = 5;
const FIRST_PROBE_MS: f64 = 125.0;
const SLOWEST_PROBE_MS: f64 = 1_000.0;
/// Faults this far apart are not in a row.
const MEMORY_MS: f64 = 30_000.0;
const SPARING_MS: f64 = 5_500.0;
const MOST_ROUTES: usize = 64;
/// A run of faults that ends sooner was chance, and few calls have piled up in it.
pub const BRIEF_MS: f64 = 100.0;

/// How an attempt failed.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fault {
    /// The server said so.
    #[default]
    Answered,
    Unanswered,
    /// No connection was made, which is no one route's fault.
    Unreachable,
}

/// The faults since the last answer that was none.
#[derive(Clone, Copy, Default)]
pub struct Circuit {
    faults: u32,
    /// The first three calls that had one.
    calls: [Option<u64>; 3],
    last_fault: f64,
    /// When it became an outage.
    pub since: f64,
    pub next_probe: f64,
    interval_ms: f64,
}

impl Circuit {
    /// Lower goes first. Retries do, since a server may fail only the first attempts of each call. But a call's last
    /// retries are spared at first, because a long wait follows each.
    pub fn rank_as_probe(&self, faults: u32, now: f64) -> i64 {
        let is_spared = faults >= 3 && now - self.since < SPARING_MS;
        if is_spared { 1 } else { -i64::from(faults) }
    }

    fn is_open(&self, now: f64) -> bool {
        self.interval_ms > 0.0 && now - self.last_fault < MEMORY_MS
    }

    fn fault(&mut self, call: u64, now: f64) {
        if now - self.last_fault >= MEMORY_MS {
            *self = Self::default();
        }
        self.faults = self.faults.saturating_add(1);
        self.last_fault = now;
        if let Some(slot) = self.calls.iter_mut().find(|slot| slot.is_none_or(|known| known == call)) {
            *slot = Some(call);
        }
        if self.interval_ms == 0.0 && self.faults >= FAULTS_IN_A_ROW && self.calls[2].is_some() {
            (self.since, self.next_probe, self.interval_ms) = (now, now + FIRST_PROBE_MS, FIRST_PROBE_MS);
        }
    }

    fn sent(&mut self, now: f64) {
        if self.is_open(now) && now >= self.next_probe {
            self.interval_ms = (2.0 * self.interval_ms).min(SLOWEST_PROBE_MS);
            self.next_probe = now + self.interval_ms;
        }
    }
}

#[derive(Default)]
pub struct Outages {
    origin: Circuit,
    last: Fault,
    routes: Vec<(u64, Circuit)>,
}

impl Outages {
    /// The outage that a route is in. A route that has not failed is in none, unless the origin is unreachable.
    pub fn of(&self, route: u64, now: f64) -> Option<Circuit> {
        let own = self.routes.iter().find(|known| known.0 == route).map(|known| known.1);
        let is_covered = self.last == Fault::Unreachable || own.is_some();
        let shared = Some(self.origin).filter(|origin| origin.is_open(now) && is_covered);
        shared.or(own.filter(|own| own.is_open(now)))
    }

    pub fn fault(&mut self, route: u64, call: u64, fault: Fault, now: f64) {
        let place = self.routes.iter().position(|known| known.0 == route);
        let mut circuit = place.map_or_else(Circuit::default, |place| self.routes.remove(place).1);
        if self.routes.len() >= MOST_ROUTES {
            self.routes.remove(0);
        }
        if fault != Fault::Unreachable {
            circuit.fault(call, now);
        }
        self.routes.push((route, circuit));
        self.origin.fault(call, now);
        self.last = fault;
    }

    /// The server answered, and not with a fault. Returns whether that ends an outage which it had shown itself.
    pub fn answered(&mut self, route: u64, now: f64) -> bool {
        let was_down = self.of(route, now).is_some_and(|outage| now - outage.since >= BRIEF_MS);
        self.origin = Circuit::default();
        self.routes.retain(|known| known.0 != route);
        was_down && self.last == Fault::Answered
    }

    /// A call of a route that is in an outage was sent.
    pub fn probed(&mut self, route: u64, now: f64) {
        self.origin.sent(now);
        self.routes.iter_mut().filter(|known| known.0 == route).for_each(|known| known.1.sent(now));
    }
}
