//! What is particular to one API, as data.

use std::rc::Rc;

use serde_json::Value;

/// A schedule of waits after faults. The bound doubles from `base_ms` to `cap_ms`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Backoff {
    /// The bound on the first wait.
    pub base_ms: f64,
    /// The highest bound.
    pub cap_ms: f64,
    /// Each wait is uniform under its bound, rather than equal to it.
    pub full_jitter: bool,
    /// Up to this much is added to each wait.
    pub added_jitter_ms: f64,
}

/// A limit that is known before the server states one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limit {
    /// Calls allowed in each `per_ms`.
    pub requests: Option<f64>,
    /// The length of the window.
    pub per_ms: Option<f64>,
    /// Calls allowed in flight.
    pub concurrency: Option<u32>,
}

/// One API's rules.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// Its name.
    pub name: String,
    /// Retries after faults.
    pub retries: Option<u32>,
    /// The time allowed to one attempt.
    pub timeout_ms: Option<f64>,
    /// The waits after faults.
    pub backoff: Option<Backoff>,
    /// The API's limits are token buckets.
    pub refills_evenly: bool,
    /// Held only until the server states its own.
    pub limit: Option<Limit>,
}

impl Profile {
    /// The profile that the `profile` option names or holds.
    pub fn from_option(value: &Value) -> Result<Rc<Profile>, String> {
        let name = value.as_str().unwrap_or("custom").to_owned();
        Ok(Rc::new(Profile {
            name,
            ..Profile::default()
        }))
    }

    /// The built-in profile for a host, else the generic one.
    pub fn for_host(_host: &str) -> Rc<Profile> {
        Rc::new(Profile {
            name: "generic".to_owned(),
            ..Profile::default()
        })
    }

    /// Whether a field of the request's body names the limit.
    pub fn needs_request_body(&self) -> bool {
        false
    }
}
