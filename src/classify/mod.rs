//! From an answer to what it means: by its profile's rules, else by the generic ones. docs/answers.md describes them.

mod declared;
mod generic;
mod vocabulary;
mod waits;

pub use self::waits::{binding_limit, stated_wait_ms};

use self::declared::Declared;
use self::generic::Facts;
use crate::headers::Headers;
use crate::read::body::{Body, without_namespace};
use crate::read::evidence::Evidence;
use crate::read::fields::{Field, fields};
use crate::read::head::Head;
use crate::read::text::prefix;
use crate::read::value::is_token;
use crate::reading::{Reading, StatedLimit, Verdict};
use crate::target::{Target, fingerprint};

/// How much of a failure's body is read.
pub const LONGEST_ERROR_BODY: usize = 64 * 1024;

/// An answer, with as much of its body as was asked for.
#[derive(Clone, Copy, Debug)]
pub struct Response<'a> {
    /// The HTTP status.
    pub status: u16,
    /// The header fields.
    pub headers: Headers<'a>,
    /// The body or a prefix of it. None if it has not been read.
    pub body: Option<&'a str>,
}

/// Reads an answer. None means that its body could change the verdict or the wait, and was not given.
pub fn classify(target: &Target, response: &Response, wall_ms: f64) -> Option<Reading> {
    classify_with_evidence(target, response, wall_ms, &mut Evidence::default())
}

pub(crate) fn classify_with_evidence(
    target: &Target,
    response: &Response,
    wall_ms: f64,
    evidence: &mut Evidence,
) -> Option<Reading> {
    let Response { status, headers, .. } = *response;
    let mut head = Head::read(headers, &declared::claimed_headers(target), wall_ms, evidence);
    let fields = body_fields(target, response, &head)?;
    let declared = Declared { target, status, headers, fields: &fields };
    if head.cached && status < 400 {
        evidence.note(|| "header age: the answer came from a cache, so its limits are ignored".to_owned());
        (head.date_ms, head.limits) = (None, Vec::new());
    }
    let server_now = head.date_ms.unwrap_or(wall_ms);
    let body = if status < 400 { Body::default() } else { Body::read(&fields, server_now, evidence) };

    let mut limits = std::mem::take(&mut head.limits);
    let shortfall_wait = declared.add_limits(&mut limits);
    let mut codes = declared.codes();
    let code = codes.first().copied().or(head.code.map(without_namespace)).or_else(|| body.best_code(status));
    if codes.is_empty() && status >= 400 {
        codes.extend(head.code.iter().chain(&body.codes).map(|code| without_namespace(code)));
    }

    head.waits.extend(declared.waits(server_now, evidence));
    let wait = waits::stated(&head.waits, &body, server_now);
    let rule = declared.rule(&codes);
    let verdict = match rule {
        Some(rule) => {
            evidence.note(|| format!("rule {} gives the verdict", rule.title));
            match rule.verdict {
                Verdict::Rejected { .. } if status >= 500 => Verdict::Rejected { maybe_processed: true },
                verdict => verdict,
            }
        }
        None => generic::verdict(
            &Facts { target, status, head: &head, body: &body, limits: &limits, wait, server_now },
            evidence,
        ),
    };

    let mut reading = Reading {
        verdict,
        wait: None,
        may_be_shed: status == 503 && verdict.is_fault(),
        disproves_limit: false,
        ends_outage: false,
        limits,
        counter: head.counter.map(|counter| fingerprint(&[counter.as_bytes()])),
        date_ms: head.date_ms,
        code: code.filter(|_| verdict != Verdict::Success).and_then(|code| reportable(target, code)),
        request_id: declared.request_id().or(head.request_id).or(body.request_id).and_then(|id| reportable(target, id)),
    };
    reading.wait = match verdict {
        Verdict::Success => None,
        Verdict::Rejected { .. } => waits::latest(&head.waits, server_now),
        Verdict::Fault { .. } => wait.or_else(|| waits::by_default(rule?, &reading, server_now)),
        Verdict::Throttled(_) | Verdict::Spent(_) => wait
            .or(shortfall_wait)
            .or_else(|| waits::latest(&body.resets, server_now))
            .or_else(|| waits::by_default(rule?, &reading, server_now)),
    };
    tidy_limits(target, &mut reading.limits, verdict);
    Some(reading)
}

/// None if the body is needed and was not given.
fn body_fields(target: &Target, response: &Response, head: &Head) -> Option<Vec<Field>> {
    if head.has_no_body && response.body.is_none() || target.method == "HEAD" || matches!(response.status, 204 | 304) {
        return Some(Vec::new());
    }
    if response.status >= 400 {
        let profile = &target.profile;
        let is_needed =
            generic::may_turn_on_body(response.status) || !profile.code.is_empty() || !profile.rules.is_empty();
        let body = response.body.or((!is_needed).then_some(""))?;
        return Some(fields(prefix(body, LONGEST_ERROR_BODY), None));
    }
    if response.status >= 300 || !target.profile.errors_in_success.name(target.call()) || is_stream_or_file(head) {
        return Some(Vec::new());
    }
    let sources = target.profile.answer_sources();
    let paths: Vec<&str> =
        sources.iter().filter(|source| source.is_in_body()).map(|source| source.name.as_str()).collect();
    Some(fields(response.body?, Some(&paths)))
}

fn is_stream_or_file(head: &Head) -> bool {
    let is_document = ["json", "xml", "text/plain"].iter().any(|kind| head.is_of_type(kind));
    !head.content_type.is_empty() && (!is_document || head.is_of_type("ndjson") || head.is_of_type("multipart"))
}

/// A text from the server, if it is fit for a log.
fn reportable(target: &Target, text: &str) -> Option<String> {
    (is_token(text) && !target.is_revealed_by(text)).then(|| text.to_owned())
}

/// A reset with no count says something only on a refusal, and some servers name a limit after the key.
fn tidy_limits(target: &Target, limits: &mut Vec<StatedLimit>, verdict: Verdict) {
    let is_refusal = verdict.refusal().is_some();
    limits.retain(|limit| is_refusal || limit.limit.is_some() || limit.remaining.is_some());
    for limit in limits.iter_mut().filter(|limit| !limit.name.is_empty() && target.is_revealed_by(&limit.name)) {
        limit.name = format!("{:x}", fingerprint(&[limit.name.as_bytes()]));
    }
}
