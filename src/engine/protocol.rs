//! What hosts and the engine say to each other. `docs/protocol.md` describes each message.
#![expect(missing_docs, reason = "docs/protocol.md documents each variant and field")]

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::decide::{Failure, Processed};
use crate::pace::LimitView;
use crate::reason::Reason;

/// The end of the year 9999, which every language's dates can hold.
const LAST_DATE: f64 = 253_402_300_799_000.0;

/// The host's clocks, in milliseconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Time {
    /// Monotonic.
    pub now: f64,
    /// Since the epoch.
    pub wall: f64,
}

impl Time {
    /// The date at a monotonic time, rounded up.
    pub(crate) fn date_at(self, at: f64) -> u64 {
        (self.wall + (at - self.now)).ceil().min(LAST_DATE) as u64
    }
}

/// Where a client runs, which decides how long its calls may wait by default.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Context {
    #[default]
    Process,
    Web,
    Browser,
}

/// A call that wants to go.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Begin {
    pub call: u64,
    pub client: u64,
    pub method: String,
    pub url: String,
    pub headers: String,
    #[serde(default)]
    pub options: Value,
    #[serde(default)]
    pub one_shot: bool,
    #[serde(default)]
    pub listen: bool,
}

/// What a shared store holds under one key.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Stored {
    pub key: String,
    pub value: String,
    pub now: f64,
}

/// Something that happened.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Input {
    Start {
        shared: bool,
        seed: u64,
    },
    Blocking {},
    Open {
        client: u64,
        #[serde(default)]
        options: Value,
        #[serde(default)]
        context: Context,
    },
    Close {
        client: u64,
    },
    Begin(Begin),
    RequestBody {
        call: u64,
        body: String,
    },
    Answered {
        call: u64,
        status: u16,
        headers: String,
        #[serde(default)]
        redirected: bool,
    },
    ResponseBody {
        call: u64,
        body: String,
    },
    Failed {
        call: u64,
        error: Failure,
        #[serde(default)]
        redirected: bool,
    },
    Cancel {
        call: u64,
    },
    Swapped {
        exchange: u64,
        swapped: bool,
        value: Option<String>,
        now: Option<f64>,
    },
    Sent {
        exchange: u64,
        at: f64,
        now: f64,
    },
    StoreFailed {
        exchange: u64,
    },
    PeerLost {},
    Limits {
        #[serde(default)]
        stored: Vec<Stored>,
    },
    Reset {},
    Stop {},
}

/// Something for the host to do.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Output {
    Invalid {
        #[serde(skip_serializing_if = "Option::is_none")]
        call: Option<u64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        client: Option<u64>,
        message: String,
    },
    ShowRequest {
        call: u64,
        max_bytes: usize,
    },
    Send {
        call: u64,
        attempt: u32,
        timeout_ms: Option<u64>,
        repeatable: bool,
    },
    ShowResponse {
        call: u64,
        max_bytes: usize,
        max_ms: u64,
    },
    Hold {
        call: u64,
        max_bytes: usize,
        max_ms: u64,
    },
    Finish {
        call: u64,
        outcome: Outcome,
        message: String,
    },
    Event {
        call: u64,
        event: Box<Event>,
    },
    Swap {
        exchange: u64,
        key: String,
        expected: Option<String>,
        next: Option<String>,
        ttl_ms: u64,
        urgent: bool,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        then: Vec<Output>,
    },
    Limits {
        sharing: bool,
        limits: Vec<LimitView>,
    },
    Blank {
        value: String,
        ttl_ms: u64,
    },
}

/// The engine's answer to some inputs.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub outputs: Vec<Output>,
    pub wake_at: Option<f64>,
}

/// How a call ended.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub ok: bool,
    pub reason: Reason,
    pub processed: Processed,
    pub attempts: u32,
    pub waited_ms: u64,
    pub retry_at: Option<u64>,
    pub status: Option<u16>,
    pub code: Option<String>,
    pub request_id: Option<String>,
}

/// Something worth logging. It holds no credential.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub level: &'static str,
    pub message: String,
    pub reason: Option<Reason>,
    pub at: u64,
    pub method: Option<String>,
    pub url: Option<String>,
    pub attempt: Option<u32>,
    pub wait_ms: Option<u64>,
    pub retry_at: Option<u64>,
    pub status: Option<u16>,
    pub code: Option<String>,
    pub request_id: Option<String>,
    pub limit: Option<u64>,
    pub remaining: Option<u64>,
    pub waiting: Option<usize>,
}
