//! The verdict on a first attempt, for people and tests.

mod curl;
mod input;

use serde::Serialize;
use serde_json::{Number, Value};

use self::input::{Answer, Attempt, Input};
use crate::classify::{Response, binding_limit, classify_with_evidence, stated_wait_ms};
use crate::decide::{LONGEST_WAIT_MS, Ruling, rule_on_answer, rule_on_failure};
use crate::headers::Headers;
use crate::read::date::date;
use crate::read::evidence::Evidence;
use crate::read::text::is_letter;
use crate::read::value::spelled;
use crate::reading::{Reading, StatedLimit, Unit};
use crate::reason::Reason;
use crate::target::{Request, Target};

/// What follows an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// The call was served.
    Success,
    /// It is sent again.
    Retry,
    /// It ends in failure.
    Stop,
}

/// What holdoff would do after a first attempt. Whole numbers are integers, so that each host sees the same type.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    /// What follows.
    pub action: Action,
    /// Why.
    pub reason: Reason,
    /// The API's own error code.
    pub code: Option<String>,
    /// The wait that the server stated or implied, without jitter.
    pub wait_ms: Option<Number>,
    /// The size of the limit that binds first.
    pub limit: Option<Number>,
    /// What is left of it.
    pub remaining: Option<Number>,
    /// When it comes back.
    pub reset_in_ms: Option<Number>,
    /// Which header, field or rule gave what, if it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Vec<String>>,
}

/// Judges one attempt. The error names what is wrong with the input.
pub fn explain(input: &Value) -> Result<Explanation, String> {
    let input = Input::read(input)?;
    let request = Request { method: input.method, url: input.url, headers: Headers(&input.headers) };
    let target = Target::new(&request, input.profile.as_ref());
    let mut evidence = Evidence(input.wants_evidence.then(Vec::new));
    evidence.note(|| {
        let safety = if target.repeatable { "safe" } else { "not known to be safe" };
        format!("profile {}: this {} is {safety} to repeat", target.profile.name, target.method)
    });
    let mut explanation = match &input.attempt {
        Attempt::Failed(failure) => Explanation::of(rule_on_failure(*failure, target.repeatable, false), None),
        Attempt::Answered(answer) => explain_answer(&target, answer, input.now, &mut evidence)?,
    };
    explanation.evidence = evidence.0.map(|lines| lines.iter().map(|line| printable(&target, line)).collect());
    Ok(explanation)
}

fn explain_answer(
    target: &Target,
    answer: &Answer,
    now: Option<f64>,
    evidence: &mut Evidence,
) -> Result<Explanation, String> {
    let headers = Headers(&answer.headers);
    let now = now.or_else(|| Some(date(headers.get("date")?)?.ms));
    let now = now.ok_or("explain.now is missing, and the response has no Date header")?;
    let response = Response { status: answer.status, headers, body: Some(&answer.body) };
    let reading = classify_with_evidence(target, &response, now, evidence).unwrap_or_default();
    let server_now = reading.date_ms.unwrap_or(now);
    if answer.redirected {
        evidence.note(|| "a redirect came first, so the first server may have acted on the call".to_owned());
    }
    for limit in &reading.limits {
        evidence.note(|| describe(limit, server_now));
    }
    let wait_ms = stated_wait_ms(&reading, server_now);
    let binding = binding_limit(&reading.limits, server_now);
    Ok(Explanation {
        limit: binding.and_then(|limit| number(limit.limit?)),
        remaining: binding.and_then(|limit| number(limit.remaining?)),
        reset_in_ms: binding.and_then(|limit| number(reset_in_ms(limit, &reading, server_now)?.ceil())),
        code: reading.code,
        ..Explanation::of(rule_on_answer(reading.verdict, target.repeatable, answer.redirected), wait_ms)
    })
}

impl Explanation {
    fn of(ruling: Ruling, wait_ms: Option<f64>) -> Self {
        let (action, reason) = match ruling.reason {
            Reason::Ok => (Action::Success, Reason::Ok),
            reason if !ruling.retry => (Action::Stop, reason),
            _ if wait_ms.is_some_and(|ms| ms > LONGEST_WAIT_MS) => (Action::Stop, Reason::WaitTooLong),
            reason => (Action::Retry, reason),
        };
        let wait_ms = wait_ms.and_then(|ms| number(ms.ceil()));
        Self { action, reason, code: None, wait_ms, limit: None, remaining: None, reset_in_ms: None, evidence: None }
    }
}

/// A limit that refused the call and names no reset comes back when the wait ends.
fn reset_in_ms(limit: &StatedLimit, reading: &Reading, server_now: f64) -> Option<f64> {
    let has_refused = limit.remaining == Some(0.0) && reading.verdict.refusal().is_some();
    Some(limit.reset.or(reading.wait.filter(|_| has_refused))?.delay_ms(server_now))
}

fn number(value: f64) -> Option<Number> {
    if value.fract() == 0.0 { Some((value as u64).into()) } else { Number::from_f64(value) }
}

fn describe(limit: &StatedLimit, server_now: f64) -> String {
    let unit = match &limit.unit {
        Unit::Requests => "requests",
        Unit::Concurrency => "calls at once",
        Unit::Other(unit) => unit,
    };
    let figures = [
        ("size", limit.limit, ""),
        ("remaining", limit.remaining, ""),
        ("window", limit.window_ms, " ms"),
        ("reset in", limit.reset.map(|reset| reset.delay_ms(server_now).ceil()), " ms"),
    ];
    let mut line = format!("limit{}{}: in {unit}", if limit.name.is_empty() { "" } else { " " }, limit.name);
    for (name, figure, suffix) in figures {
        if let Some(figure) = figure.map(spelled) {
            line += &format!(", {name} {figure}{suffix}");
        }
    }
    line
}

/// Evidence quotes the server's names for headers and fields, and goes to a terminal.
fn printable(target: &Target, line: &str) -> String {
    let words: Vec<&str> =
        line.split(' ').map(|word| if target.is_revealed_by(word) { "[hidden]" } else { word }).collect();
    words.join(" ").chars().filter(|&letter| matches!(letter, ' '..='~') || is_letter(letter)).collect()
}
