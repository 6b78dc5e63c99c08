//! From a profile's JSON to a [`Profile`]. profiles/profile.schema.json states the same format, and a test compares their keys.

use std::ops::RangeInclusive;

use super::pattern::{CallPattern, Calls};
use super::source::{Place, Source};
use super::{Backoff, DeclaredLimit, DefaultWait, Limit, Profile, Rule, Scope, built_in};
use crate::config::node::{Node, shown};
use crate::read::time::{MINUTE_MS, SECOND_MS};
use crate::read::value::is_token;
use crate::reading::{Reach, Unit, Verdict};

const VERSION: &str = "1";
const MOST_RETRIES: u32 = 100;
const MOST_CALLS: u32 = 1_000_000_000;
/// The longest time that every host's timers can hold.
const LONGEST_TIMER_MS: u64 = i32::MAX as u64;
const LONGEST_WINDOW_MS: u64 = 366 * 86_400_000;

/// A success holds the caller's data too, so it is not searched for a code as an error is.
const USUAL_CODE_PATHS: &str =
    "error.code|errors.extensions.code|errors.code|errorCode|error_code|code|error.type|errors.type|error";

const KEYS: &[&str] = &[
    "$schema",
    "version",
    "name",
    "description",
    "extends",
    "hosts",
    "credential",
    "account",
    "safeMethods",
    "safe",
    "idempotencyHeaders",
    "scopes",
    "errorsInSuccess",
    "code",
    "requestId",
    "waits",
    "limits",
    "rules",
    "retries",
    "timeoutMs",
    "backoff",
    "refillsEvenly",
    "limit",
];

pub fn profile(node: &Node) -> Result<Profile, String> {
    // A newer version may have keys that this one lacks, so the version is the mistake to report.
    if let Some(version) = node.get("version").filter(|version| version.scalar().as_deref() != Ok(VERSION)) {
        return Err(version.must_be("1, the only version that this holdoff reads"));
    }
    node.expect_keys(KEYS)?;
    node.read("description", Node::text)?;
    node.list("hosts", Node::string)?;
    let base = node.read("extends", built_in::named)?.map(|base| Profile::clone(&base)).unwrap_or_default();
    let mut profile = Profile {
        name: shown(node.read("name", Node::text)?.unwrap_or("custom")),
        retries: node.read("retries", retries)?.or(base.retries),
        timeout_ms: node.read("timeoutMs", timer_ms)?.or(base.timeout_ms),
        backoff: node.read("backoff", backoff)?.or(base.backoff),
        refills_evenly: node.read("refillsEvenly", Node::flag)?.unwrap_or(base.refills_evenly),
        limit: node.read("limit", limit)?.or(base.limit),
        safe_methods: names(node, "safeMethods")?.or(base.safe_methods),
        idempotency_headers: names(node, "idempotencyHeaders")?.or(base.idempotency_headers),
        credential: joined(node.list("credential", credential_source)?, base.credential),
        account: joined(node.list("account", credential_source)?, base.account),
        safe: Calls(joined(node.list("safe", call)?, base.safe.0)),
        scopes: joined(node.list("scopes", scope)?, base.scopes),
        errors_in_success: Calls(joined(node.list("errorsInSuccess", call)?, base.errors_in_success.0)),
        code: joined(node.list("code", answer_source)?, base.code),
        request_id: joined(node.list("requestId", answer_source)?, base.request_id),
        waits: joined(node.list("waits", answer_source)?, base.waits),
        limits: joined(node.list("limits", declared_limit)?, base.limits),
        rules: joined(node.list("rules", rule)?, base.rules),
    };
    if profile.code.is_empty() && !profile.errors_in_success.0.is_empty() {
        profile.code = USUAL_CODE_PATHS.split('|').map(|path| Source::at(Place::Body, path)).collect();
    }
    match profile.rules.iter().find(|rule| needs_body_of_success(rule)) {
        Some(rule) if profile.errors_in_success.0.is_empty() => {
            Err(format!("{} looks at the body of a success, so errorsInSuccess must name its calls", rule.title))
        }
        _ => Ok(profile),
    }
}

/// A profile's own entries are tried before those that it inherits.
fn joined<T>(mut own: Vec<T>, mut inherited: Vec<T>) -> Vec<T> {
    own.append(&mut inherited);
    own
}

fn needs_body_of_success(rule: &Rule) -> bool {
    let reads_body = !rule.codes.is_empty() || rule.matches.iter().any(|(source, _)| source.is_in_body());
    reads_body && rule.statuses.iter().any(|statuses| *statuses.end() < 300)
}

fn name(node: &Node) -> Result<String, String> {
    Some(node.string()?).filter(|name| is_token(name)).ok_or_else(|| node.must_be("one short word"))
}

fn names(node: &Node, key: &str) -> Result<Option<Vec<String>>, String> {
    node.get(key).map(|_| node.list(key, name)).transpose()
}

fn retries(node: &Node) -> Result<u32, String> {
    node.whole_number(0, MOST_RETRIES)
}

fn timer_ms(node: &Node) -> Result<f64, String> {
    node.number(1, LONGEST_TIMER_MS)
}

fn window_ms(node: &Node) -> Result<f64, String> {
    node.number(1, LONGEST_WINDOW_MS)
}

fn backoff(node: &Node) -> Result<Backoff, String> {
    node.expect_keys(&["baseMs", "capMs", "fullJitter", "addedJitterMs"])?;
    let base_ms = timer_ms(&node.require("baseMs")?)?;
    Ok(Backoff {
        base_ms,
        cap_ms: node.require("capMs")?.number(base_ms.ceil() as u64, LONGEST_TIMER_MS)?,
        full_jitter: node.read("fullJitter", Node::flag)?.unwrap_or(false),
        added_jitter_ms: node.read("addedJitterMs", |node| node.number(0, LONGEST_TIMER_MS))?.unwrap_or(0.0),
    })
}

pub(crate) fn limit(node: &Node) -> Result<Limit, String> {
    node.expect_keys(&["requests", "perMs", "concurrency"])?;
    let limit = Limit {
        requests: node.read("requests", |node| node.number(1, MOST_CALLS.into()))?,
        per_ms: node.read("perMs", window_ms)?,
        concurrency: node.read("concurrency", |node| node.whole_number(1, MOST_CALLS))?,
    };
    let is_whole = limit.requests.is_some() == limit.per_ms.is_some() && limit != Limit::default();
    is_whole.then_some(limit).ok_or_else(|| node.must_be("requests with perMs, or concurrency, or all three"))
}

fn call(node: &Node) -> Result<CallPattern, String> {
    CallPattern::parse(node.text()?)
        .ok_or_else(|| node.must_be("an optional method and a path, as in \"POST /search/*\""))
}

fn answer_source(node: &Node) -> Result<Source, String> {
    source(node, &[Place::Header, Place::Body])
}

fn credential_source(node: &Node) -> Result<Source, String> {
    source(node, &[Place::Header, Place::Query, Place::Path])
}

fn scope_source(node: &Node) -> Result<Source, String> {
    source(node, &[Place::Header, Place::Body, Place::Query, Place::Path, Place::Route])
}

fn source(node: &Node, places: &[Place]) -> Result<Source, String> {
    if node.value.is_string() {
        return address(node, node.text()?, places);
    }
    node.expect_keys(&["from", "after", "before", "unit"])?;
    let from = node.require("from")?;
    let unit = node.read("unit", |unit| unit.choice(&["seconds", "milliseconds", "minutes"]))?;
    Ok(Source {
        after: node.read("after", Node::text)?.unwrap_or_default().to_owned(),
        before: node.read("before", Node::text)?.unwrap_or_default().to_owned(),
        unit_ms: [SECOND_MS, 1.0, MINUTE_MS][unit.unwrap_or(0)],
        ..address(&from, from.text()?, places)?
    })
}

/// Reads `header:name`, `body:path`, `query:name`, `path` or `route`.
fn address(node: &Node, text: &str, places: &[Place]) -> Result<Source, String> {
    let (place, name) = text.split_once(':').unwrap_or((text, ""));
    let names: Vec<&str> =
        places.iter().map(|&place| ["header", "body", "query", "path", "route"][place as usize]).collect();
    let (place, name) = (places[node.choose(place, &names)?], name.trim_ascii());
    let is_named = matches!(place, Place::Header | Place::Query);
    if (is_named && name.is_empty()) || (matches!(place, Place::Path | Place::Route) && !name.is_empty()) {
        return Err(node.must_be("like \"header:x-name\", \"query:name\", \"body:error.code\", \"path\" or \"route\""));
    }
    if name.contains('[') && place == Place::Body {
        return Err(node.must_be("a path without indexes: \"body:errors.code\" looks in every member of errors"));
    }
    Ok(Source::at(place, name))
}

fn scope(node: &Node) -> Result<Scope, String> {
    node.expect_keys(&["calls", "by"])?;
    Ok(Scope { calls: Calls(node.list("calls", call)?), by: node.list("by", scope_source)? })
}

fn declared_limit(node: &Node) -> Result<DeclaredLimit, String> {
    node.expect_keys(&[
        "calls",
        "name",
        "unit",
        "windowMs",
        "limit",
        "remaining",
        "used",
        "reset",
        "refillPerSecond",
        "cost",
        "needed",
    ])?;
    let limit = DeclaredLimit {
        calls: Calls(node.list("calls", call)?),
        name: node.read("name", name)?.unwrap_or_default(),
        unit: match node.read("unit", name)?.map(|unit| unit.to_ascii_lowercase()).as_deref() {
            None | Some("requests") => Unit::Requests,
            Some("concurrency") => Unit::Concurrency,
            Some(unit) => Unit::Other(unit.to_owned()),
        },
        window_ms: node.read("windowMs", window_ms)?,
        limit: node.read("limit", answer_source)?,
        remaining: node.read("remaining", answer_source)?,
        used: node.read("used", answer_source)?,
        reset: node.read("reset", answer_source)?,
        refill_per_second: node.read("refillPerSecond", answer_source)?,
        cost: node.read("cost", answer_source)?,
        needed: node.read("needed", answer_source)?,
    };
    let has_count = limit.limit.is_some() || limit.remaining.is_some();
    has_count.then_some(limit).ok_or_else(|| node.must_be("an object with limit or remaining"))
}

fn rule(node: &Node) -> Result<Rule, String> {
    node.expect_keys(&[
        "calls",
        "status",
        "code",
        "match",
        "verdict",
        "reach",
        "defaultWait",
        "safe",
        "retries",
        "maybeProcessed",
    ])?;
    let mut matches = Vec::new();
    for (key, patterns) in node.read("match", Node::entries)?.unwrap_or_default() {
        let members = if patterns.value.is_null() { Vec::new() } else { patterns.members() };
        let texts = members.iter().map(Node::scalar).collect::<Result<_, _>>()?;
        matches.push((address(&patterns, key, &[Place::Header, Place::Body])?, texts));
    }
    let rule = Rule {
        title: node.path.clone(),
        calls: Calls(node.list("calls", call)?),
        statuses: node.list("status", statuses)?,
        codes: node.list("code", Node::scalar)?,
        matches,
        verdict: verdict(node)?,
        default_wait: node.read("defaultWait", default_wait)?,
    };
    let has_condition = !(rule.statuses.is_empty() && rule.codes.is_empty() && rule.matches.is_empty());
    has_condition.then_some(rule).ok_or_else(|| node.must_be("an object with status, code or match"))
}

fn statuses(node: &Node) -> Result<RangeInclusive<u16>, String> {
    if let Some(status) = node.scalar()?.parse().ok().filter(|status| (200..1000).contains(status)) {
        return Ok(status..=status);
    }
    let class =
        node.choice(&["2xx", "3xx", "4xx", "5xx"]).map_err(|_| node.must_be("a status such as 429 or \"5xx\""))?;
    let first = 200 + 100 * class as u16;
    Ok(first..=first + 99)
}

fn default_wait(node: &Node) -> Result<DefaultWait, String> {
    match node.value.is_string() {
        true => node.choice(&["reset"]).map(|_| DefaultWait::Reset).map_err(|_| node.must_be("a number, or \"reset\"")),
        false => window_ms(node).map(DefaultWait::Ms),
    }
}

fn verdict(rule: &Node) -> Result<Verdict, String> {
    const NAMES: [&str; 5] = ["success", "throttled", "spent", "fault", "rejected"];
    const REACHES: [Reach; 4] = [Reach::Limit, Reach::Account, Reach::Concurrency, Reach::Call];
    let reach = rule.read("reach", |reach| reach.choice(&["limit", "account", "concurrency", "call"]))?;
    let reach = REACHES[reach.unwrap_or(0)];
    let name = NAMES[rule.require("verdict")?.choice(&NAMES)?];
    let (verdict, its_keys): (_, &[&str]) = match name {
        "throttled" => (Verdict::Throttled(reach), &["reach", "defaultWait"]),
        "spent" => (Verdict::Spent(reach), &["reach", "defaultWait"]),
        "fault" => {
            let repeatable = rule.read("safe", Node::flag)?.unwrap_or(false);
            let most_retries = rule.read("retries", retries)?;
            (Verdict::Fault { repeatable, most_retries }, &["safe", "retries", "defaultWait"])
        }
        "rejected" => {
            let maybe_processed = rule.read("maybeProcessed", Node::flag)?.unwrap_or(false);
            (Verdict::Rejected { maybe_processed }, &["maybeProcessed"])
        }
        _ => (Verdict::Success, &[]),
    };
    let keys = ["reach", "defaultWait", "safe", "retries", "maybeProcessed"];
    match keys.iter().filter(|key| !its_keys.contains(key)).find_map(|key| rule.get(key)) {
        Some(stray) => Err(format!("{} does not go with the verdict \"{name}\"", stray.path)),
        None => Ok(verdict),
    }
}
