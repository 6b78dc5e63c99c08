//! What is particular to one API, as data. docs/profiles.md describes the format.

mod built_in;
mod parse;
pub(crate) mod pattern;
pub(crate) mod source;

use std::ops::RangeInclusive;
use std::rc::Rc;

use serde_json::Value;

pub(crate) use self::parse::limit;
use self::pattern::{Calls, Pattern};
use self::source::Source;
use crate::config::node::Node;
use crate::reading::{Unit, Verdict};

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

/// One API's rules. What it leaves unsaid falls to the generic ones.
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
    pub(crate) credential: Vec<Source>,
    pub(crate) account: Vec<Source>,
    pub(crate) safe_methods: Option<Vec<String>>,
    pub(crate) safe: Calls,
    pub(crate) idempotency_headers: Option<Vec<String>>,
    pub(crate) scopes: Vec<Scope>,
    pub(crate) errors_in_success: Calls,
    pub(crate) code: Vec<Source>,
    pub(crate) request_id: Vec<Source>,
    pub(crate) waits: Vec<Source>,
    pub(crate) limits: Vec<DeclaredLimit>,
    pub(crate) rules: Vec<Rule>,
}

/// Calls that share a limit when they agree on every source in `by`.
#[derive(Clone, Debug)]
pub(crate) struct Scope {
    pub calls: Calls,
    pub by: Vec<Source>,
}

/// Where an answer states a limit that the generic rules would miss or misread.
#[derive(Clone, Debug)]
pub(crate) struct DeclaredLimit {
    pub calls: Calls,
    pub name: String,
    pub unit: Unit,
    pub window_ms: Option<f64>,
    pub limit: Option<Source>,
    pub remaining: Option<Source>,
    pub used: Option<Source>,
    pub reset: Option<Source>,
    pub refill_per_second: Option<Source>,
    pub cost: Option<Source>,
    /// What the call needs to be let through.
    pub needed: Option<Source>,
}

/// A verdict for the answers that meet all of some conditions.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    /// Its place in its own profile, for evidence.
    pub title: String,
    pub calls: Calls,
    pub statuses: Vec<RangeInclusive<u16>>,
    pub codes: Vec<Pattern>,
    /// Each source must match one of its patterns, or be absent if it has none.
    pub matches: Vec<(Source, Vec<Pattern>)>,
    pub verdict: Verdict,
    pub default_wait: Option<DefaultWait>,
}

/// The wait after an answer that states none.
#[derive(Clone, Copy, Debug)]
pub(crate) enum DefaultWait {
    Ms(f64),
    /// Until the reset of the limit that binds, even if some of it remains.
    Reset,
}

impl Profile {
    /// The profile that the `profile` option gives: a built-in's name, the user's object, or its JSON text.
    pub fn from_option(value: &Value) -> Result<Rc<Profile>, String> {
        let parsed;
        let value = match value.as_str().map(|text| text.trim_start_matches('\u{feff}').trim_ascii()) {
            Some(text) if text.starts_with('{') => {
                parsed = serde_json::from_str(text).map_err(|error| format!("profile is not valid JSON: {error}"))?;
                &parsed
            }
            Some(_) => return built_in::named(&Node::root("profile", value)),
            None => value,
        };
        parse::profile(&Node::root("profile", value)).map(Rc::new)
    }

    /// The built-in profile for a host, else the generic one.
    pub fn for_host(host: &str) -> Rc<Profile> {
        built_in::for_host(host)
    }

    /// Every place in an answer that the profile looks at.
    pub(crate) fn answer_sources(&self) -> Vec<&Source> {
        let mut sources: Vec<&Source> = Vec::new();
        for list in [&self.code, &self.request_id, &self.waits] {
            sources.extend(list);
        }
        for limit in &self.limits {
            sources.extend(limit.sources());
        }
        for rule in &self.rules {
            sources.extend(rule.matches.iter().map(|(source, _)| source));
        }
        sources
    }
}

impl DeclaredLimit {
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        [&self.limit, &self.remaining, &self.used, &self.reset, &self.refill_per_second, &self.cost, &self.needed]
            .into_iter()
            .flatten()
    }
}
