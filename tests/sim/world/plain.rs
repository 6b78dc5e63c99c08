//! The loop that people paste: wait for `Retry-After`, or else 1, 2, 4 s and so on up to 30, and never give up.

use std::collections::{BTreeSet, HashMap};

use holdoff::decide::Processed;
use holdoff::engine::{Input, Outcome, Output, Step, Time};
use holdoff::headers::Headers;
use holdoff::reason::Reason;

#[derive(Default)]
pub struct PlainLoop {
    attempts: HashMap<u64, u32>,
    sleeping: BTreeSet<(u64, u64)>,
}

impl PlainLoop {
    pub fn step(&mut self, time: Time, input: Option<Input>) -> Step {
        let mut outputs = Vec::new();
        match input {
            Some(Input::Begin(begin)) => drop(self.sleeping.insert((0, begin.call))),
            Some(Input::Answered { call, status: 200, .. }) => {
                let (reason, processed, attempts) = (Reason::Ok, Processed::Yes, self.attempts[&call]);
                let outcome = Outcome {
                    ok: true,
                    reason,
                    processed,
                    attempts,
                    waited_ms: 0,
                    retry_at: None,
                    status: Some(200),
                    code: None,
                    request_id: None,
                };
                outputs.push(Output::Finish { call, outcome, message: String::new() });
            }
            Some(Input::Answered { call, headers, .. }) => {
                let stated = Headers(&headers).get("retry-after").and_then(|seconds| seconds.parse::<f64>().ok());
                let seconds = stated.unwrap_or(2f64.powi(self.attempts[&call] as i32 - 1).min(30.0));
                self.sleeping.insert(((time.now + 1_000.0 * seconds).ceil() as u64, call));
            }
            _ => {}
        }
        while let Some((_, call)) = self.sleeping.first().copied().filter(|first| first.0 as f64 <= time.now) {
            self.sleeping.pop_first();
            let attempt = self.attempts.entry(call).or_default();
            *attempt += 1;
            outputs.push(Output::Send { call, attempt: *attempt, timeout_ms: None, repeatable: true });
        }
        Step { outputs, wake_at: self.sleeping.first().map(|first| first.0 as f64) }
    }
}
