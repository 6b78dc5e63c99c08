//! Processes, a network, a server and a store, on one virtual clock.

mod connections;
mod job;
mod limiter;
mod plain;
mod server;
mod store;

use std::collections::BTreeMap;

use fastrand::Rng;
use holdoff::decide::Failure;
use holdoff::engine::{Begin, Engine, Event, Input, Outcome, Output, Step, Time};
use holdoff::exports::wire;

use self::connections::Connections;
pub use self::job::{Job, Request, Trouble};
pub use self::limiter::{KINDS, Kind, Limiter, RARE_KINDS};
use self::plain::PlainLoop;
use self::server::Server;
pub use self::server::{Quirk, TELLS, Tells};
pub use self::store::Fault;
use self::store::{Store, Swap};

/// What a job came to. Counts are of the calls that are judged.
#[derive(Default)]
pub struct Figures {
    pub ms: f64,
    pub refused: usize,
    pub faults: usize,
    pub lost: usize,
    /// Requests sent before the wait stated to their call had passed.
    pub early: usize,
    /// The longest that a call waited.
    pub held_ms: u64,
    pub outcomes: Vec<Outcome>,
    pub events: Vec<Event>,
    pub store_operations: usize,
    pub store_writes: usize,
    /// When each process finished its last call.
    pub finished: Vec<f64>,
    /// Each step of each engine, if they were asked for.
    pub steps: Vec<(wire::Request, Step)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Client {
    Holdoff,
    Recorded,
    Plain,
}

enum Happening {
    Begin(usize),
    Arrive(usize),
    Swap(Swap),
    Tell(Input),
    Wake,
}

struct Process {
    engine: Engine,
    plain: PlainLoop,
    connections: Connections,
    wake_at: Option<f64>,
    next_call: usize,
}

struct World<'a> {
    job: &'a Job,
    client: Client,
    start: f64,
    now: f64,
    agenda: BTreeMap<(u64, usize), (usize, Happening)>,
    scheduled: usize,
    processes: Vec<Process>,
    server: Server<'a>,
    store: Store,
    not_before: Vec<f64>,
    arrivals: Vec<u32>,
    rng: Rng,
    figures: Figures,
}

impl Job {
    pub fn run(&self) -> Figures {
        self.run_with(Client::Holdoff)
    }

    pub fn run_with(&self, client: Client) -> Figures {
        let start = self.start();
        let mut world = World {
            job: self,
            client,
            start,
            now: 0.0,
            agenda: BTreeMap::new(),
            scheduled: 0,
            processes: Vec::new(),
            server: Server::new(self, start),
            store: Store::default(),
            not_before: vec![0.0; self.calls],
            arrivals: vec![0; self.calls],
            rng: Rng::with_seed(self.seed),
            figures: Figures { finished: vec![0.0; self.processes], ..Figures::default() },
        };
        (0..self.processes).for_each(|process| world.launch(process));
        while let Some(((at, _), (process, happening))) = world.agenda.pop_first() {
            world.now = f64::from_bits(at);
            assert!(
                client == Client::Plain || world.scheduled < 300 * (self.calls + 100),
                "job {} spins at {} ms",
                self.seed,
                world.now
            );
            if process > 0 || self.kill_at.is_none_or(|at| world.now < at) {
                world.happen(process, happening);
            }
        }
        let served = world.figures.outcomes.iter().filter(|outcome| outcome.ok).count();
        let lost = (0..self.calls).filter(|&id| self.request(id).counter == 0).count() - served;
        Figures { lost, store_operations: world.store.operations, store_writes: world.store.writes, ..world.figures }
    }
}

/// Rounds up to a time that JSON carries exactly.
fn in_ticks(ms: f64) -> f64 {
    (ms * 64.0).ceil() / 64.0
}

impl World<'_> {
    fn launch(&mut self, process: usize) {
        let job = self.job;
        let seed = job.seed * 1_000 + process as u64;
        let engine = Engine::new(job.shared, seed);
        let (plain, connections) = Default::default();
        self.processes.push(Process { engine, plain, connections, wake_at: None, next_call: process });
        self.step(process, Some(Input::Start { shared: job.shared, seed }));
        self.step(process, Some(Input::Open { client: 1, options: job.options.clone(), context: job.context }));
        let callers = if job.per_second.is_some() { job.calls } else { job.callers.min(job.calls) };
        let late_ms = if job.processes > 1 { 30.0 * self.rng.f64() } else { 0.0 };
        (0..callers.div_ceil(job.processes)).for_each(|_| self.begin_next(process, late_ms));
    }

    fn begin_next(&mut self, process: usize, after_ms: f64) {
        let id = self.processes[process].next_call;
        self.processes[process].next_call += self.job.processes;
        if id < self.job.calls {
            let due_in = self.job.per_second.map_or(after_ms, |rate| id as f64 * 1_000.0 / rate - self.now);
            self.schedule(due_in, process, Happening::Begin(id));
        }
    }

    fn schedule(&mut self, after_ms: f64, process: usize, happening: Happening) {
        self.schedule_at(self.now + in_ticks(after_ms.max(0.0)), process, happening);
    }

    fn schedule_at(&mut self, at: f64, process: usize, happening: Happening) {
        self.scheduled += 1;
        self.agenda.insert((at.to_bits(), self.scheduled), (process, happening));
    }

    /// Trips vary by a tenth, so requests and answers overtake each other.
    fn trip(&mut self, ms: f64) -> f64 {
        ms * (1.0 + 0.1 * self.rng.f64())
    }

    fn trip_to_server(&mut self) -> f64 {
        let delayed = self.job.hiccups > 0.0 && self.rng.f64() < self.job.hiccups;
        self.trip(self.job.one_way_ms) + if delayed { 150.0 * self.rng.f64() } else { 0.0 }
    }

    fn happen(&mut self, process: usize, happening: Happening) {
        match happening {
            Happening::Begin(id) => {
                let Request { method, path, key, options, .. } = self.job.request(id);
                let (url, headers) = (format!("https://api.test{path}"), format!("authorization: Bearer {key}"));
                let begin = Begin {
                    call: id as u64,
                    client: 1,
                    method: method.into(),
                    url,
                    headers,
                    options,
                    one_shot: false,
                    listen: true,
                };
                self.step(process, Some(Input::Begin(begin)));
            }
            Happening::Arrive(id) => self.arrive(process, id),
            Happening::Swap(swap) => {
                let fault =
                    self.job.store_fault.filter(|fault| (fault.0..fault.1).contains(&self.now)).map(|fault| fault.2);
                if let Some(reply) = self.store.swap(swap, self.start + self.now, fault) {
                    let trip = self.trip(self.job.store_one_way_ms);
                    self.schedule(trip, process, Happening::Tell(reply));
                }
            }
            Happening::Tell(input) => self.step(process, Some(input)),
            Happening::Wake if self.processes[process].wake_at.take_if(|at| *at <= self.now).is_some() => {
                self.step(process, None)
            }
            Happening::Wake => {}
        }
    }

    fn arrive(&mut self, process: usize, id: usize) {
        let request = Request { earlier: self.arrivals[id], ..self.job.request(id) };
        self.arrivals[id] += 1;
        let answer = self.server.serve(&request, self.start + self.now);
        let judged = usize::from(request.counter == 0);
        self.figures.early += usize::from(self.now < self.not_before[id]);
        self.not_before[id] = self.now + answer.wait_ms;
        match answer.status {
            200 => {}
            _ if answer.is_refusal => self.figures.refused += judged,
            _ => self.figures.faults += judged,
        }
        let input = match answer.status {
            0 => Input::Failed { call: id as u64, error: Failure::Connect, redirected: false },
            status => Input::Answered { call: id as u64, status, headers: answer.headers, redirected: false },
        };
        let trip = answer.work_ms + self.trip_to_server();
        if self.job.handshake_ms > 0.0 {
            self.processes[process].connections.give_back(self.now + trip);
        }
        self.schedule(trip, process, Happening::Tell(input));
    }

    fn step(&mut self, process: usize, input: Option<Input>) {
        let time =
            Time { now: self.now, wall: (self.start + self.now + self.job.skew_ms * (process + 1) as f64).floor() };
        let recorded = (self.client == Client::Recorded).then(|| input.iter().cloned().collect());
        let host = &mut self.processes[process];
        let step =
            if self.client == Client::Plain { host.plain.step(time, input) } else { host.engine.step(time, input) };
        if let Some(inputs) = recorded {
            let request = wire::Request {
                engine: format!("process {process}"),
                now: time.now,
                wall: time.wall,
                inputs,
                lines: false,
            };
            self.figures.steps.push((request, step.clone()));
        }
        if std::mem::replace(&mut host.wake_at, step.wake_at) != step.wake_at {
            step.wake_at
                .into_iter()
                .for_each(|at| self.schedule_at(in_ticks(at.max(self.now)), process, Happening::Wake));
        }
        step.outputs.into_iter().for_each(|output| self.obey(process, output));
    }

    fn obey(&mut self, process: usize, output: Output) {
        match output {
            Output::Send { call, .. } => {
                let is_open = self.job.handshake_ms == 0.0 || self.processes[process].connections.take(self.now);
                let trip = self.trip_to_server() + if is_open { 0.0 } else { self.trip(self.job.handshake_ms) };
                self.schedule(trip, process, Happening::Arrive(call as usize));
            }
            Output::ShowResponse { call, .. } => {
                self.schedule(0.1, process, Happening::Tell(Input::ResponseBody { call, body: String::new() }));
            }
            Output::Swap { exchange, key, expected, next, .. } => {
                let trip = self.trip(self.job.store_one_way_ms);
                self.schedule(trip, process, Happening::Swap(Swap { exchange, key, expected, next }));
            }
            Output::Finish { call, outcome, .. } => {
                if self.job.request(call as usize).counter == 0 {
                    self.figures.held_ms = self.figures.held_ms.max(outcome.waited_ms);
                    self.figures.outcomes.push(outcome);
                }
                (self.figures.ms, self.figures.finished[process]) = (self.now, self.now);
                self.begin_next(process, self.job.between_calls_ms);
            }
            Output::Event { event, .. } if event.kind != "wait" => self.figures.events.push(*event),
            Output::Invalid { message, .. } => panic!("{message}"),
            _ => {}
        }
    }
}
