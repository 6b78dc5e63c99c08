//! The Fetch standard's rules for following a redirect, for the one hop that the binding takes itself.

use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::Response;

const BODY_HEADERS: &[&str] =
    &["content-encoding", "content-language", "content-length", "content-location", "content-type"];
const ORIGIN_HEADERS: &[&str] = &["authorization", "cookie", "host", "proxy-authorization"];

/// How the request changes on its way to a redirect's target.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Hop<'a> {
    location: String,
    method: &'a str,
    keeps_body: bool,
    /// Headers that do not go along.
    dropped: &'static [&'static str],
    /// Headers that do not go to another origin.
    credentials: &'static [&'static str],
}

/// The `Hop` that `response` asks for, or undefined if it is no redirect.
#[wasm_bindgen(js_name = nextHop)]
pub fn next_hop(response: &Response, method: &str) -> Result<JsValue, JsValue> {
    let is = |name: &str| method.eq_ignore_ascii_case(name);
    let becomes_get = match response.status() {
        301 | 302 => is("POST"),
        303 => !is("GET") && !is("HEAD"),
        307 | 308 => false,
        _ => return Ok(JsValue::UNDEFINED),
    };
    let Some(location) = response.headers().get("location")? else {
        return Ok(JsValue::UNDEFINED);
    };
    Ok(super::to_js(&Hop {
        location: as_utf8(location),
        method: if becomes_get { "GET" } else { method },
        keeps_body: !becomes_get,
        dropped: if becomes_get { BODY_HEADERS } else { &[] },
        credentials: ORIGIN_HEADERS,
    }))
}

/// A header's value has one character for each byte, but `fetch` reads a location's bytes as UTF-8.
fn as_utf8(value: String) -> String {
    let bytes: Option<Vec<u8>> = value.chars().map(|byte| u8::try_from(byte).ok()).collect();
    bytes.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or(value)
}
