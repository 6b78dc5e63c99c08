//! The engine's exports for JavaScript. `pkg-js` is their only caller.

mod body;
mod engine;
mod redirect;

use js_sys::TypeError;
use serde::Serialize;
use serde_json::Value;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

/// Judges one attempt, given as JSON. Bad input is a `TypeError`.
#[wasm_bindgen]
pub fn explain(input: &str) -> Result<JsValue, TypeError> {
    Ok(to_js(&crate::explain::explain(&from_json(input)).map_err(|message| TypeError::new(&message))?))
}

/// JavaScript wrote the text, so only its depth can be at fault. That stands in as a value, to be refused as one.
fn from_json(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| "nested too deeply".into())
}

fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&Serializer::json_compatible()).unwrap_throw()
}
