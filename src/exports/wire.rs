//! The engine's protocol as JSON, for hosts that keep several engines by name. `docs/protocol.md` describes it.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::engine::{Engine, Input, Output, Time};

/// A step of one engine.
#[derive(Debug, Deserialize, Serialize)]
pub struct Request {
    /// The engine's name.
    pub engine: String,
    /// Milliseconds on a monotonic clock.
    pub now: f64,
    /// Milliseconds since the epoch.
    pub wall: f64,
    /// What happened since its last step.
    pub inputs: Vec<Input>,
    /// Whether the records in swaps may follow the JSON, as lines.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lines: bool,
}

/// A process's engines.
#[derive(Default)]
pub struct Engines(FxHashMap<String, Engine>);

impl Engines {
    /// Takes a [`Request`] as JSON, and returns the step as JSON.
    pub fn step(&mut self, request: &[u8]) -> Result<Vec<u8>, String> {
        let Request { engine: name, now, wall, inputs, lines } = serde_json::from_slice(request).map_err(malformed)?;
        if let Some(&Input::Start { shared, seed }) = inputs.first() {
            self.0.entry(name.clone()).or_insert_with(|| Engine::new(shared, seed));
        }
        let stops = matches!(inputs.last(), Some(Input::Stop {}));
        let mut step = self.0.get_mut(&name).ok_or("this engine was not started")?.step(Time { now, wall }, inputs);
        if stops {
            self.0.remove(&name);
        }
        let records = if lines { take_records(&mut step.outputs) } else { Vec::new() };
        let mut answer = serde_json::to_vec(&step).map_err(malformed)?;
        answer.reserve(records.iter().map(|record| record.len() + 1).sum());
        for record in records {
            answer.push(b'\n');
            answer.extend_from_slice(record.as_bytes());
        }
        Ok(answer)
    }
}

/// Leaves an empty text in the place of each. Records are most of an answer, and JSON is slow to write and read them.
fn take_records(outputs: &mut [Output]) -> Vec<String> {
    let mut records = Vec::new();
    for output in outputs {
        if let Output::Swap { expected, next, .. } = output {
            // A damaged record can hold anything.
            records.extend(expected.iter_mut().filter(|text| !text.contains('\n')).chain(next).map(std::mem::take));
        }
    }
    records
}

/// Takes the argument of the public `explain` as JSON, and returns its result as JSON.
pub fn explain(request: &[u8]) -> Result<Vec<u8>, String> {
    let explanation = crate::explain::explain(&serde_json::from_slice(request).map_err(malformed)?)?;
    serde_json::to_vec(&explanation).map_err(malformed)
}

/// Serde's own message can quote a value, which may be a secret.
fn malformed(error: serde_json::Error) -> String {
    format!("the input is not what docs/protocol.md describes, at byte {}", error.column())
}
