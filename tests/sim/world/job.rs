//! A simulated job: a server, a network, and the calls made to it.

use fastrand::Rng;
use holdoff::engine::Context;
use serde_json::Value;

use super::limiter::{Kind, Limiter};
use super::server::{Quirk, Server, Tells};
use super::store::Fault;

#[derive(Clone, Debug)]
pub struct Request {
    pub id: usize,
    pub method: &'static str,
    pub path: String,
    pub key: &'static str,
    /// Which of the server's counters it falls under. Only the calls of counter 0 are judged.
    pub counter: usize,
    pub tokens: f64,
    /// How often it has reached the server before.
    pub earlier: u32,
    pub options: Value,
}

/// The status that a request gets whatever the limits, so long after the start. 0 refuses the connection.
pub type Trouble = fn(&Request, f64, &mut Rng) -> Option<u16>;

#[derive(Clone)]
pub struct Job {
    pub seed: u64,
    pub limits: Vec<Limiter>,
    /// The limits of counters other than 0, if they differ.
    pub other_limits: Option<Vec<Limiter>>,
    /// When the first limit changes, and to what size.
    pub change: Option<(f64, f64)>,
    pub most_at_once: Option<usize>,
    pub tells: Tells,
    pub quirk: Quirk,
    /// The share of each limit that an earlier job has just spent.
    pub spent_before: f64,
    pub trouble: Trouble,
    /// The least and the most time that the server takes over a call.
    pub work: (f64, f64),
    pub one_way_ms: f64,
    /// The share of trips that take up to 150 ms longer.
    pub hiccups: f64,
    /// How long it takes to open a connection.
    pub handshake_ms: f64,
    pub calls: usize,
    pub callers: usize,
    /// Calls begin at this rate, however many are waiting.
    pub per_second: Option<f64>,
    /// The time from the end of a caller's call until its next.
    pub between_calls_ms: f64,
    pub shape: fn(&mut Request, &mut Rng),
    pub options: Value,
    pub context: Context,
    pub processes: usize,
    pub shared: bool,
    pub store_one_way_ms: f64,
    /// From when to when the store has a fault.
    pub store_fault: Option<(f64, f64, Fault)>,
    /// When the first process is killed.
    pub kill_at: Option<f64>,
    /// How wrong each process's date is, times its number counted from 1.
    pub skew_ms: f64,
}

impl Default for Job {
    /// The benchmark's usual job: 290 calls, 32 at a time, under 30 in 2 s.
    fn default() -> Self {
        Self {
            seed: 1,
            limits: vec![Limiter::new(Kind::Fixed, 30.0, 2_000.0)],
            other_limits: None,
            change: None,
            most_at_once: None,
            tells: Tells::Epoch,
            quirk: Quirk::None,
            spent_before: 0.0,
            trouble: |_, _, _| None,
            work: (0.0, 0.0),
            one_way_ms: 20.0,
            hiccups: 0.0,
            handshake_ms: 0.0,
            calls: 290,
            callers: 32,
            per_second: None,
            between_calls_ms: 0.05,
            shape: |_, _| {},
            options: Value::Null,
            context: Context::Process,
            processes: 1,
            shared: false,
            store_one_way_ms: 0.15,
            store_fault: None,
            kill_at: None,
            skew_ms: 0.0,
        }
    }
}

impl Job {
    /// The date at which it starts, which falls anywhere in a window.
    pub fn start(&self) -> f64 {
        1_800_000_000_000.0 + (self.rng(u64::MAX).f64() * 3_600_000.0).floor()
    }

    pub fn request(&self, id: usize) -> Request {
        let path = format!("/items/{id}");
        let mut request =
            Request { id, method: "GET", path, key: "one", counter: 0, tokens: 1.0, earlier: 0, options: Value::Null };
        (self.shape)(&mut request, &mut self.rng(2 * id as u64));
        request
    }

    pub fn work_ms(&self, id: usize) -> f64 {
        self.work.0 + (self.work.1 - self.work.0) * self.rng(2 * id as u64 + 1).f64()
    }

    /// The time taken by a client that knows the server's inner state.
    pub fn least_ms(&self) -> f64 {
        let calm = Job { trouble: |_, _, _| None, ..self.clone() };
        let start = self.start();
        let mut server = Server::new(&calm, start);
        let mut free_at = vec![start; self.callers.min(self.calls)];
        let mut arrivals = std::collections::HashMap::new();
        for request in (0..self.calls).map(|id| self.request(id)) {
            let caller = free_at.iter_mut().min_by(|one, other| one.total_cmp(other)).unwrap();
            let begins = self.per_second.map_or(start, |rate| start + request.id as f64 * 1_000.0 / rate).max(*caller);
            let arrival: &mut f64 = arrivals.entry(request.counter).or_default();
            *arrival = server.next_turn(&request, arrival.max(begins + self.one_way_ms));
            *caller = *arrival + server.serve(&request, *arrival).work_ms + self.one_way_ms;
        }
        free_at.into_iter().fold(start, f64::max) - start
    }

    fn rng(&self, part: u64) -> Rng {
        Rng::with_seed(Rng::with_seed(self.seed).u64(..) ^ part.wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }
}
