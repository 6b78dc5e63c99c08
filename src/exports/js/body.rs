//! The bounded look at a body.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{ReadableStreamDefaultReader, ReadableStreamReadResult};

/// Reads until `max_bytes` have come, or the stream ends, fails or is cancelled. Returns them if `want_text`.
#[wasm_bindgen(js_name = readPrefix)]
pub async fn read_prefix(reader: ReadableStreamDefaultReader, max_bytes: u32, want_text: bool) -> String {
    let mut prefix = Vec::new();
    let mut room = max_bytes;
    while room > 0
        && let Some(chunk) = next_chunk(&reader).await
    {
        if want_text {
            prefix.extend(chunk.subarray(0, room).to_vec());
        }
        // An empty chunk counts too, or an endless run of them would never yield to a timer.
        room = room.saturating_sub(chunk.length().max(1));
    }
    String::from_utf8_lossy(&prefix).into_owned()
}

async fn next_chunk(reader: &ReadableStreamDefaultReader) -> Option<Uint8Array> {
    let result: ReadableStreamReadResult = JsFuture::from(reader.read()).await.ok()?.unchecked_into();
    // Not `instanceof`, which fails for a chunk from another realm, such as Jest's.
    let chunk = result.get_value();
    js_sys::ArrayBuffer::is_view(&chunk).then(|| chunk.unchecked_into())
}
