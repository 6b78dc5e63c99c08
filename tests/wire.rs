//! The short cuts that the JSON protocol offers a host change nothing but its cost.

use fastrand::Rng;
use holdoff::exports::wire::Engines;
use serde_json::{Value, json};

const START: f64 = 1_800_014_400_000.0;

/// A host whose store has one key, and answers at once.
#[derive(Default)]
struct Host {
    engines: Engines,
    lines: bool,
    now: f64,
    wake_at: Option<f64>,
    waiting_inputs: Vec<Value>,
    stored: Value,
    steps: usize,
    /// Each `send` and `finish`, with its time.
    log: Vec<(f64, Value)>,
}

impl Host {
    fn new(blocking: bool, options: &Value) -> Self {
        let mut host = Self::default();
        host.waiting_inputs.push(json!({ "start": { "shared": true, "seed": 1 } }));
        host.waiting_inputs.extend(blocking.then(|| json!({ "blocking": {} })));
        host.waiting_inputs.push(json!({ "open": { "client": 0, "options": options } }));
        host
    }

    fn begin(&mut self, call: u64) {
        let url = "https://api.test/items";
        self.tell(Some(json!({ "begin": { "call": call, "client": 0, "method": "GET", "url": url, "headers": "" } })));
    }

    fn answer(&mut self, call: u64, status: u16, headers: &str) {
        self.tell(Some(json!({ "answered": { "call": call, "status": status, "headers": headers } })));
    }

    fn pass(&mut self, ms: f64) {
        let end = self.now + ms;
        while let Some(at) = self.wake_at.filter(|&at| at <= end) {
            self.now = at;
            self.tell(None);
        }
        self.now = end;
    }

    fn step(&mut self, input: Option<Value>) -> Vec<u8> {
        self.steps += 1;
        let inputs: Vec<_> = self.waiting_inputs.drain(..).chain(input).collect();
        let (now, lines) = (self.now, self.lines);
        let request = json!({ "engine": "a", "now": now, "wall": START + now, "inputs": inputs, "lines": lines });
        self.engines.step(request.to_string().as_bytes()).unwrap()
    }

    fn tell(&mut self, input: Option<Value>) {
        let step: Value = serde_json::from_slice(&self.step(input)).unwrap();
        self.wake_at = step["wakeAt"].as_f64();
        for output in step["outputs"].as_array().unwrap() {
            match output.as_object().unwrap().iter().next().unwrap() {
                (kind, swap) if kind == "swap" => self.swap(swap),
                (kind, show) if kind == "showResponse" => {
                    self.tell(Some(json!({ "responseBody": { "call": show["call"], "body": "" } })))
                }
                _ => self.log.push((self.now, output.clone())),
            }
        }
    }

    fn swap(&mut self, swap: &Value) {
        let (exchange, now) = (&swap["exchange"], START + self.now);
        let is_expected = swap["expected"] == self.stored;
        let swapped = is_expected && !swap["next"].is_null();
        if swapped {
            self.stored = swap["next"].clone();
        }
        if let Some(sends) = swap["then"].as_array().filter(|_| is_expected) {
            self.waiting_inputs.push(json!({ "sent": { "exchange": exchange, "at": self.now, "now": now } }));
            return self.log.extend(sends.iter().map(|send| (self.now, send.clone())));
        }
        let value = if swapped { Value::Null } else { self.stored.clone() };
        self.tell(Some(json!({ "swapped": { "exchange": exchange, "swapped": swapped, "value": value, "now": now } })));
    }
}

/// Calls that overlap, queue, are refused and are cancelled, on a store that is sometimes flushed.
fn busy_day(blocking: bool, seed: u64) -> Host {
    let options = [json!({}), json!({ "limit": { "concurrency": 2 } }), json!({ "maxWaitMs": 900, "timeoutMs": 50 })];
    let mut host = Host::new(blocking, &options[seed as usize % 3]);
    let mut rng = Rng::with_seed(seed);
    for call in 0..60 {
        host.begin(call);
        host.pass([0.0, 3.0, 400.0, 6_000.0][rng.usize(..4)]);
        for earlier in call.saturating_sub(3)..=call {
            match rng.u8(..20) {
                0 => host.tell(Some(json!({ "cancel": { "call": earlier } }))),
                1 => host.answer(earlier, 429, "retry-after: 2"),
                2 => host.stored = Value::Null,
                3..15 => host.answer(earlier, 200, ""),
                _ => {}
            }
        }
    }
    host
}

#[test]
fn a_blocking_host_sends_and_finishes_the_same_calls_at_the_same_times() {
    for seed in 0..60 {
        let (usual, blocking) = (busy_day(false, seed), busy_day(true, seed));
        assert_eq!(blocking.log, usual.log, "seed {seed}");
        assert!(blocking.steps < usual.steps, "seed {seed}");
    }
}

#[test]
fn a_foretold_call_needs_no_step_until_its_reservation_is_due_for_renewal() {
    let mut host = Host::new(true, &json!({ "maxWaitMs": 100 }));
    host.begin(1);
    assert_eq!((host.log.len(), host.wake_at), (1, Some(5_000.0)));

    let reserved = host.stored.clone();
    host.pass(5_000.0);
    assert_ne!(host.stored, reserved);
    assert_eq!(host.log.len(), 1);
}

#[test]
fn a_call_with_a_deadline_is_not_foretold() {
    let mut host = Host::new(true, &json!({ "deadlineMs": 100 }));
    host.begin(1);
    assert_eq!((host.log.len(), host.waiting_inputs.len()), (1, 0));
}

#[test]
fn records_follow_as_lines_unless_they_hold_a_line_feed() {
    for (damaged, in_json, as_lines) in [("junk", "", 2), ("", "", 2), ("ju\nnk", "ju\nnk", 1)] {
        let mut host = Host::new(false, &json!({}));
        let begin = json!({ "call": 1, "client": 0, "method": "GET", "url": "https://api.test/", "headers": "" });
        let read: Value = serde_json::from_slice(&host.step(Some(json!({ "begin": begin })))).unwrap();
        let found = json!({ "exchange": read["outputs"][0]["swap"]["exchange"], "swapped": false, "value": damaged });
        host.lines = true;
        let answer = String::from_utf8(host.step(Some(json!({ "swapped": found })))).unwrap();

        let lines: Vec<_> = answer.split('\n').collect();
        let swap = &serde_json::from_str::<Value>(lines[0]).unwrap()["outputs"][0]["swap"];
        assert_eq!((&swap["expected"], &swap["next"], lines.len() - 1), (&json!(in_json), &json!(""), as_lines));
        assert!(as_lines == 1 || lines[1] == damaged);
        assert!(holdoff::share::decode(lines[as_lines]).is_ok());
    }
}
