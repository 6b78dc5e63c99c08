//! The engine's exports for JavaScript. `pkg-js` is their only caller.

mod body;
mod redirect;

use js_sys::TypeError;
use serde::Serialize;
use serde_wasm_bindgen::{Serializer, from_value};
use wasm_bindgen::prelude::*;

use crate::engine::{self, Input, Time};

/// One store's engine.
#[wasm_bindgen]
pub struct Engine(engine::Engine);

#[wasm_bindgen]
impl Engine {
    /// Starts an engine. `shared` is false for the memory store.
    #[wasm_bindgen(constructor)]
    pub fn new(shared: bool) -> Result<Engine, JsValue> {
        let seed = getrandom::u64().map_err(|_| TypeError::new("holdoff needs crypto.getRandomValues"))?;
        Ok(Self(engine::Engine::new(shared, seed)))
    }

    /// Takes one input or none, and returns `{ outputs, wakeAt }`.
    pub fn step(&mut self, now: f64, wall: f64, input: JsValue) -> Result<JsValue, JsValue> {
        let input: Option<Input> = from_value(input)?;
        to_js(&self.0.step(Time { now, wall }, input))
    }
}

/// Judges one attempt. Bad input is a `TypeError`.
#[wasm_bindgen]
pub fn explain(input: JsValue) -> Result<JsValue, JsValue> {
    let explanation = crate::explain::explain(&from_value(input)?).map_err(|message| TypeError::new(&message))?;
    to_js(&explanation)
}

fn to_js(value: &impl Serialize) -> Result<JsValue, JsValue> {
    Ok(value.serialize(&Serializer::json_compatible())?)
}
