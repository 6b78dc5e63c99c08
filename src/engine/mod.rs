//! The engine: it takes what happened, and returns what to do. It has no clock and does no I/O.
//!
//! A call is queued (`admission`), planned (`plan`), sent, and judged (`attempt`), after which it ends or sleeps and is
//! queued again. With a shared store, each plan is agreed with the store first (`sharing`).

mod account;
mod admission;
mod attempt;
mod backoff;
mod budget;
mod call;
mod knowledge;
mod order;
mod outage;
mod outbox;
mod plan;
mod protocol;
mod queue;
mod sharing;
mod shedding;
mod stall;
mod timers;
mod warnings;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use self::account::Accounts;
use self::call::{Call, Head, Stage};
use self::outbox::Outbox;
pub use self::protocol::{Begin, Context, Event, Input, Outcome, Output, Step, Stored, Time};
use self::timers::{Owner, Timers};
use crate::config::options::Options;
use crate::decide::Processed;
use crate::pace::NEVER;
use crate::reason::Reason;

/// JavaScript neither blocks nor serves PHP's web requests, and its wasm is smaller without the code for that.
pub(crate) const IS_FOR_JS: bool = cfg!(feature = "js");

type Calls = FxHashMap<u64, Box<Call>>;

/// All the calls of one process that use one store.
pub struct Engine {
    shared: bool,
    /// The host answers each swap before it does anything else.
    blocking: bool,
    rng: Rng,
    /// This process's name in shared records.
    owner: u32,
    time: Time,
    clients: FxHashMap<u64, Options>,
    /// A call is taken out while it is worked on.
    calls: Calls,
    accounts: Accounts,
    /// The accounts whose queues are looked at before this step ends.
    stirred: Vec<u64>,
    /// The account of each exchange that is under way.
    exchanges: FxHashMap<u64, u64>,
    store_is_down: bool,
    told_of_skew: bool,
    last_number: u64,
    timers: Timers,
    outbox: Outbox,
}

impl Engine {
    /// An engine that knows nothing. `shared` is false for the memory store.
    pub fn new(shared: bool, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            shared,
            blocking: false,
            owner: rng.u64(..) as u32,
            rng,
            time: Time::default(),
            clients: FxHashMap::default(),
            calls: Calls::default(),
            accounts: Accounts::default(),
            stirred: Vec::new(),
            exchanges: FxHashMap::default(),
            store_is_down: false,
            told_of_skew: false,
            last_number: 0,
            timers: Timers::default(),
            outbox: Outbox::default(),
        }
    }

    /// Takes in what happened, and lets time pass.
    pub fn step(&mut self, time: Time, inputs: impl IntoIterator<Item = Input>) -> Step {
        self.time = time;
        for input in inputs {
            self.take(input);
        }
        loop {
            match self.timers.pop_due(time.now) {
                Some((Owner::Call, id)) => self.with_call(id, Self::wake),
                Some((Owner::Account, key)) => {
                    self.accounts.get(key).timer = NEVER;
                    self.stir(key);
                }
                None => match self.stirred.pop() {
                    Some(key) => self.tend(key),
                    None => break,
                },
            }
        }
        // JSON carries such a time exactly, so a host that steps at it is never a hair early.
        let wake_at = self.timers.next().map(|at| (at * 16.0).ceil() / 16.0);
        Step { outputs: std::mem::take(&mut self.outbox.outputs), wake_at }
    }

    #[inline(never)]
    fn take(&mut self, input: Input) {
        match input {
            Input::Start { .. } | Input::Stop {} | Input::Blocking {} | Input::Sent { .. } if IS_FOR_JS => {}
            Input::Start { .. } | Input::Stop {} => self.drop_callers(),
            Input::Blocking {} => self.blocking = true,
            Input::Open { client, options, context } => match Options::for_client(&options, context) {
                Ok(options) => drop(self.clients.insert(client, options)),
                Err(message) => self.outbox.push(Output::Invalid { call: None, client: Some(client), message }),
            },
            Input::Close { client } => drop(self.clients.remove(&client)),
            Input::Begin(begin) => {
                let call = Some(begin.call);
                if let Err(message) = self.begin(begin) {
                    self.outbox.push(Output::Invalid { call, client: None, message });
                }
            }
            Input::RequestBody { call, body } => self.with_call(call, |engine, call| engine.read_request(call, &body)),
            Input::Answered { call, status, headers, redirected } => {
                self.with_call(call, |engine, call| {
                    engine.answered(call, Head { status, headers, redirected, counted: false })
                });
            }
            Input::ResponseBody { call, body } => {
                self.with_call(call, |engine, call| engine.read_response(call, &body))
            }
            Input::Failed { call, error, redirected } => {
                self.with_call(call, |engine, call| engine.failed(call, error, redirected))
            }
            Input::Cancel { call } => self.with_call(call, Self::cancel),
            Input::Swapped { exchange, swapped, value, now } => self.swapped(exchange, swapped, value, now),
            Input::Sent { exchange, at, now } => self.sent(exchange, at, now),
            Input::StoreFailed { exchange } => self.store_failed(exchange),
            Input::PeerLost {} => self.outbox.note(Reason::PeerLost),
            Input::Limits { stored } => self.show_limits(&stored),
            Input::Reset {} => self.reset(),
        }
    }

    fn with_call(&mut self, id: u64, act: impl FnOnce(&mut Self, Box<Call>)) {
        if let Some(call) = self.calls.remove(&id) {
            act(self, call);
        }
    }

    fn keep(&mut self, call: Box<Call>) {
        self.calls.insert(call.id, call);
    }

    /// Moves a call to a stage, where it is woken at `wake_at`.
    fn put(&mut self, mut call: Box<Call>, stage: Stage, wake_at: f64) {
        call.stage = stage;
        self.timers.set(Owner::Call, call.id, &mut call.timer, wake_at);
        self.keep(call);
    }

    fn stir(&mut self, key: u64) {
        if !std::mem::replace(&mut self.accounts.get(key).stirred, true) {
            self.stirred.push(key);
        }
    }

    fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    #[inline(never)]
    fn cancel(&mut self, mut call: Box<Call>) {
        match std::mem::replace(&mut call.stage, Stage::New) {
            Stage::Queued(class) => self.accounts.get(call.account).local.queue.remove(class, call.place()),
            Stage::Peeking(flight, head) => self.abandon_response(&mut call, flight, &head),
            Stage::Sent(flight) => {
                call.outcome.processed = Processed::Maybe;
                self.land(&call, flight, None);
            }
            Stage::New | Stage::Offered | Stage::Sleeping => {}
        }
        self.stir(call.account);
        self.finish(call, Reason::Cancelled, None);
    }

    /// Ends a call. `retry_at` is in this process's time.
    fn finish(&mut self, mut call: Box<Call>, reason: Reason, retry_at: Option<f64>) {
        self.timers.set(Owner::Call, call.id, &mut call.timer, NEVER);
        self.accounts.get(call.account).calls -= 1;
        call.end_wait(self.time.now);
        call.outcome.ok = reason == Reason::Ok;
        call.outcome.reason = reason;
        call.outcome.waited_ms = call.waited_ms.round() as u64;
        call.outcome.retry_at = retry_at.filter(|at| at.is_finite()).map(|at| self.time.date_at(at));
        self.outbox.finish(call, self.time);
    }
}
