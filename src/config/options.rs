//! The options of a client and of one call. `docs/options.md` describes them.

use std::rc::Rc;

use serde_json::Value;

use super::node::Node;
use crate::engine::Context;
use crate::profile::{self, Limit, Profile};
use crate::read::words::folded;
use crate::target::fingerprint;

const CLIENT_KEYS: [&str; 7] = ["profile", "retries", "maxWaitMs", "deadlineMs", "timeoutMs", "limit", "account"];
const CALL_KEYS: [&str; 9] =
    ["retries", "maxWaitMs", "deadlineMs", "timeoutMs", "account", "safe", "scope", "cost", "priority"];
/// Hosts keep these to themselves. They are here so that a misspelt one gets its suggestion.
const HOST_KEYS: [&str; 4] = ["store", "onEvent", "fetch", "logger"];

const WEB_MAX_WAIT_MS: f64 = 5_000.0;
const MOST_RETRIES: u32 = 1_000;
const MOST_UNITS: usize = 16;
/// The largest whole number that JavaScript holds exactly.
const LARGEST: u64 = (1 << 53) - 1;

/// What applies to a call. What is unset falls to the profile, or to the generic rules.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub profile: Option<Rc<Profile>>,
    pub retries: Option<u32>,
    pub max_wait_ms: Option<f64>,
    pub deadline_ms: Option<f64>,
    pub timeout_ms: Option<f64>,
    pub limit: Option<Limit>,
    /// Names are hashed at once, since a caller may use a key as one.
    pub account: Option<u64>,
    pub scope: Option<u64>,
    pub safe: Option<bool>,
    pub cost: Vec<(String, f64)>,
    pub priority: f64,
    pub is_web: bool,
}

impl Options {
    pub fn for_client(given: &Value, context: Context) -> Result<Self, String> {
        let max_wait_ms = match context {
            Context::Process => None,
            Context::Web => Some(WEB_MAX_WAIT_MS),
            Context::Browser => Some(0.0),
        };
        let is_web = matches!(context, Context::Web);
        Self { max_wait_ms, is_web, ..Self::default() }.overlaid(
            "options",
            given,
            &[&CLIENT_KEYS[..], &HOST_KEYS].concat(),
        )
    }

    pub fn for_call(&self, given: &Value) -> Result<Self, String> {
        self.clone().overlaid("holdoff", given, &CALL_KEYS)
    }

    fn overlaid(self, name: &str, given: &Value, keys: &[&str]) -> Result<Self, String> {
        if given.is_null() {
            return Ok(self);
        }
        let node = Node::root(name, given);
        node.expect_keys(keys)?;
        Ok(Self {
            profile: node.read("profile", |node| Profile::from_option(node.value))?.or(self.profile),
            retries: node.read("retries", |node| node.whole_number(0, MOST_RETRIES))?.or(self.retries),
            max_wait_ms: node.read("maxWaitMs", |node| duration(node, 0))?.or(self.max_wait_ms),
            deadline_ms: node.read("deadlineMs", |node| duration(node, 1))?.or(self.deadline_ms),
            timeout_ms: node.read("timeoutMs", |node| duration(node, 1))?.or(self.timeout_ms),
            limit: node.read("limit", profile::limit)?.or(self.limit),
            account: node.read("account", hashed_name)?.or(self.account),
            scope: node.read("scope", hashed_name)?,
            safe: node.read("safe", Node::flag)?,
            cost: node.read("cost", cost)?.unwrap_or_default(),
            priority: node
                .read("priority", |node| node.value.as_f64().ok_or_else(|| node.must_be("a number")))?
                .unwrap_or(0.0),
            is_web: self.is_web,
        })
    }
}

/// JSON has no infinity, so hosts write it as text.
fn duration(node: &Node, least: u64) -> Result<f64, String> {
    if node.value == "Infinity" {
        return Ok(f64::INFINITY);
    }
    let ms = node.value.as_f64().filter(|&ms| ms >= least as f64).map(|ms| ms.min(LARGEST as f64 / 2.0));
    ms.ok_or_else(|| node.must_be(&format!("a number of milliseconds, {least} or more")))
}

/// A tenant's id is often a number.
fn hashed_name(node: &Node) -> Result<u64, String> {
    let name = node.value.as_i64().map_or_else(|| node.string(), |id| Ok(id.to_string()))?;
    (!name.is_empty())
        .then(|| fingerprint(&[b"named", name.as_bytes()]))
        .ok_or_else(|| node.must_be("a name that is not empty"))
}

fn cost(node: &Node) -> Result<Vec<(String, f64)>, String> {
    let entries = node.entries().ok().filter(|entries| entries.len() <= MOST_UNITS);
    let entries =
        entries.ok_or_else(|| node.must_be("an amount for each unit, as { tokens: 900 }, for at most 16 units"))?;
    entries.iter().map(|(unit, amount)| Ok((folded(unit), amount.number(0, LARGEST)?))).collect()
}
