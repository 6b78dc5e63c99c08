//! The engine's protocol as JSON, for hosts that keep several engines by name. `docs/protocol.md` describes it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::engine::{Engine, Input, Time};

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
}

/// A process's engines.
#[derive(Default)]
pub struct Engines(HashMap<String, Engine>);

impl Engines {
    /// Takes a [`Request`] as JSON, and returns the step as JSON.
    pub fn step(&mut self, request: &[u8]) -> Result<Vec<u8>, String> {
        let Request { engine: name, now, wall, inputs } = serde_json::from_slice(request).map_err(malformed)?;
        if let Some(&Input::Start { shared, seed }) = inputs.first() {
            self.0.entry(name.clone()).or_insert_with(|| Engine::new(shared, seed));
        }
        let stops = matches!(inputs.last(), Some(Input::Stop {}));
        let step = self.0.get_mut(&name).ok_or("this engine was not started")?.step(Time { now, wall }, inputs);
        if stops {
            self.0.remove(&name);
        }
        serde_json::to_vec(&step).map_err(malformed)
    }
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
