//! A host that a test drives by hand.

use holdoff::decide::Failure;
use holdoff::engine::{Begin, Context, Engine, Event, Input, Outcome, Output, Time};
use serde_json::{Value, json};

/// Noon, so that a day's end is far off.
pub const START: f64 = 1_800_014_400_000.0;
pub const URL: &str = "https://api.test/items";

pub struct Desk {
    engine: Engine,
    pub now: f64,
    wake_at: Option<f64>,
    last_call: u64,
    /// The body of each response.
    pub body: String,
    /// Each output, with its time.
    pub log: Vec<(f64, Output)>,
}

impl Desk {
    pub fn new(options: Value) -> Self {
        Self::open(options, Context::Process, false)
    }

    pub fn open(options: Value, context: Context, shared: bool) -> Self {
        let mut desk = Self {
            engine: Engine::new(shared, 7),
            now: 0.0,
            wake_at: None,
            last_call: 0,
            body: String::new(),
            log: Vec::new(),
        };
        desk.tell(Input::Open { client: 0, options, context });
        desk
    }

    pub fn tell(&mut self, input: Input) {
        self.step(Some(input));
    }

    pub fn get(&mut self) -> u64 {
        self.begin("GET", URL, json!({}))
    }

    pub fn begin(&mut self, method: &str, url: &str, options: Value) -> u64 {
        self.begin_with(Begin { method: method.into(), url: url.into(), options, ..Begin::default() })
    }

    pub fn begin_with(&mut self, begin: Begin) -> u64 {
        self.last_call += 1;
        self.tell(Input::Begin(Begin { call: self.last_call, listen: true, ..begin }));
        self.last_call
    }

    pub fn answer(&mut self, call: u64, status: u16, headers: &str) {
        let headers = format!("content-type: application/json\n{headers}");
        self.tell(Input::Answered { call, status, headers, redirected: false });
        if matches!(self.log.last(), Some((_, Output::ShowResponse { .. }))) {
            self.tell(Input::ResponseBody { call, body: self.body.clone() });
        }
    }

    pub fn fail(&mut self, call: u64, error: Failure) {
        self.tell(Input::Failed { call, error, redirected: false });
    }

    /// Gives each of a call's attempts the same end, until the call is over.
    pub fn repeat(&mut self, call: u64, end: impl Fn(&mut Self)) -> Outcome {
        loop {
            let sent = self.sends(call).len();
            end(self);
            while self.outcome(call).is_none() && self.sends(call).len() == sent {
                self.now = self.wake_at.expect("a call that waits has a timer");
                self.step(None);
            }
            if let Some(outcome) = self.outcome(call) {
                return outcome;
            }
        }
    }

    pub fn pass(&mut self, ms: f64) {
        let end = self.now + ms;
        while let Some(at) = self.wake_at.filter(|&at| at <= end) {
            self.now = at;
            self.step(None);
        }
        self.now = end;
    }

    pub fn is_idle(&self) -> bool {
        self.wake_at.is_none()
    }

    /// When each of a call's attempts went.
    pub fn sends(&self, call: u64) -> Vec<f64> {
        let is_send = |output: &Output| matches!(output, Output::Send { call: sent, .. } if *sent == call);
        self.log.iter().filter(|entry| is_send(&entry.1)).map(|entry| entry.0).collect()
    }

    /// The waits between a call's attempts.
    pub fn waits(&self, call: u64) -> Vec<f64> {
        self.sends(call).windows(2).map(|pair| pair[1] - pair[0]).collect()
    }

    pub fn outcome(&self, call: u64) -> Option<Outcome> {
        self.log.iter().rev().find_map(|entry| match &entry.1 {
            Output::Finish { call: ended, outcome, .. } if *ended == call => Some(outcome.clone()),
            _ => None,
        })
    }

    pub fn events(&self, kind: &str) -> Vec<&Event> {
        let events = self
            .log
            .iter()
            .filter_map(|entry| if let Output::Event { event, .. } = &entry.1 { Some(&**event) } else { None });
        events.filter(|event| event.kind == kind).collect()
    }

    pub fn last(&self) -> &Output {
        &self.log.last().unwrap().1
    }

    fn step(&mut self, input: Option<Input>) {
        let step = self.engine.step(Time { now: self.now, wall: START + self.now }, input);
        self.wake_at = step.wake_at;
        self.log.extend(step.outputs.into_iter().map(|output| (self.now, output)));
    }
}
