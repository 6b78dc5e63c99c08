//! `docs/protocol.md` as methods: one for each input, and one of the host's for each output that every call has.
//!
//! Numbers and strings cross the boundary several times faster than objects, which take a crossing for each field.
#![expect(clippy::too_many_arguments, reason = "the fields of a message are its arguments")]

use serde_json::Value;
use wasm_bindgen::prelude::*;

use super::{from_json, to_js};
use crate::decide::{Failure, Processed};
use crate::engine::{self, Begin, Context, Input, Outcome, Output, Stored, Time};
use crate::pace::NEVER;

#[wasm_bindgen]
extern "C" {
    /// Takes a step's outputs. It must not step the engine before that step has returned.
    pub type Host;

    #[wasm_bindgen(method, js_name = onSend)]
    fn on_send(host: &Host, call: f64, attempt: u32, timeout_ms: f64, repeatable: bool);

    /// A `finish` whose outcome is `ok` and has nothing else to say.
    #[wasm_bindgen(method, js_name = onServed)]
    fn on_served(host: &Host, call: f64, attempts: u32, waited_ms: f64, status: u16, request_id: Option<&str>);

    #[wasm_bindgen(method, js_name = onOutput)]
    fn on_output(host: &Host, output: JsValue);
}

/// One store's engine, and the inputs of its next step.
#[wasm_bindgen]
pub struct Engine {
    engine: engine::Engine,
    inputs: Vec<Input>,
    stored: Vec<Stored>,
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new(shared: bool, seed: Option<f64>) -> Engine {
        let seed = seed.map_or_else(|| getrandom::u64().unwrap_throw(), |seed| seed as u64);
        Self { engine: engine::Engine::new(shared, seed), inputs: Vec::new(), stored: Vec::new() }
    }

    /// Returns `wakeAt`. Here, as for `timeoutMs`, infinity stands for null.
    pub fn step(&mut self, now: f64, wall: f64, host: &Host) -> f64 {
        let step = self.engine.step(Time { now, wall }, self.inputs.drain(..));
        for output in &step.outputs {
            match *output {
                Output::Send { call, attempt, timeout_ms, repeatable } => {
                    host.on_send(call as f64, attempt, timeout_ms.map_or(NEVER, |ms| ms as f64), repeatable);
                }
                Output::Finish {
                    call,
                    outcome:
                        ref outcome @ Outcome {
                            ok: true,
                            processed: Processed::Yes,
                            retry_at: None,
                            status: Some(status),
                            code: None,
                            ..
                        },
                    ..
                } => {
                    let request_id = outcome.request_id.as_deref();
                    host.on_served(call as f64, outcome.attempts, outcome.waited_ms as f64, status, request_id);
                }
                _ => host.on_output(to_js(output)),
            }
        }
        step.wake_at.unwrap_or(NEVER)
    }

    pub fn open(&mut self, client: f64, options: &str, in_browser: bool) {
        let context = if in_browser { Context::Browser } else { Context::Process };
        self.tell(Input::Open { client: client as u64, options: from_json(options), context });
    }

    pub fn close(&mut self, client: f64) {
        self.tell(Input::Close { client: client as u64 });
    }

    pub fn begin(
        &mut self,
        call: f64,
        client: f64,
        method: String,
        url: String,
        headers: String,
        options: Option<String>,
        one_shot: bool,
        listen: bool,
    ) {
        let (call, client, options) = (call as u64, client as u64, options.as_deref().map_or(Value::Null, from_json));
        self.tell(Input::Begin(Begin { call, client, method, url, headers, options, one_shot, listen }));
    }

    #[wasm_bindgen(js_name = requestBody)]
    pub fn request_body(&mut self, call: f64, body: String) {
        self.tell(Input::RequestBody { call: call as u64, body });
    }

    pub fn answered(&mut self, call: f64, status: u16, headers: String, redirected: bool) {
        self.tell(Input::Answered { call: call as u64, status, headers, redirected });
    }

    #[wasm_bindgen(js_name = responseBody)]
    pub fn response_body(&mut self, call: f64, body: String) {
        self.tell(Input::ResponseBody { call: call as u64, body });
    }

    pub fn failed(&mut self, call: f64, error: &str, redirected: bool) {
        let error = match error {
            "connect" => Failure::Connect,
            "timeout" => Failure::Timeout,
            "reset" => Failure::Reset,
            _ => Failure::Unknown,
        };
        self.tell(Input::Failed { call: call as u64, error, redirected });
    }

    pub fn cancel(&mut self, call: f64) {
        self.tell(Input::Cancel { call: call as u64 });
    }

    pub fn swapped(&mut self, exchange: f64, swapped: bool, value: Option<String>, now: Option<f64>) {
        self.tell(Input::Swapped { exchange: exchange as u64, swapped, value, now });
    }

    #[wasm_bindgen(js_name = storeFailed)]
    pub fn store_failed(&mut self, exchange: f64) {
        self.tell(Input::StoreFailed { exchange: exchange as u64 });
    }

    #[wasm_bindgen(js_name = peerLost)]
    pub fn peer_lost(&mut self) {
        self.tell(Input::PeerLost {});
    }

    /// Adds to the list of the next `limits`.
    pub fn stored(&mut self, key: String, value: String, now: f64) {
        self.stored.push(Stored { key, value, now });
    }

    pub fn limits(&mut self) {
        let stored = std::mem::take(&mut self.stored);
        self.tell(Input::Limits { stored });
    }

    pub fn reset(&mut self) {
        self.tell(Input::Reset {});
    }

    fn tell(&mut self, input: Input) {
        self.inputs.push(input);
    }
}
