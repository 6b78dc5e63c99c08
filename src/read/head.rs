//! One pass over an answer's headers.

use std::rc::Rc;

use super::date::date;
use super::evidence::Evidence;
use super::limits::Limits;
use super::memo::Memo;
use super::name::{Name, Role};
use super::time::wait;
use super::value::{flag, number, pieces, unquoted};
use super::words::is_among;
use crate::headers::Headers;
use crate::reading::{Moment, StatedLimit};

thread_local! {
    static NAMES: Memo<Option<Rc<Name>>> = const { Memo::new(|name| Name::of_header(name).map(Rc::new)) };
    static DATES: Memo<Option<f64>> = const { Memo::new(|text| date(text).map(|date| date.ms)) };
}

/// What the headers said.
#[derive(Debug, Default)]
pub struct Head<'a> {
    pub date_ms: Option<f64>,
    /// Every stated wait.
    pub waits: Vec<Moment>,
    pub limits: Vec<StatedLimit>,
    pub counter: Option<&'a str>,
    /// A header says outright that a limit refused the call.
    pub refused: bool,
    /// Values that say which limit did.
    pub labels: Vec<&'a str>,
    pub code: Option<&'a str>,
    pub request_id: Option<&'a str>,
    pub should_retry: Option<bool>,
    /// The plain `x-should-retry`, which the APIs that send it mean for any method.
    pub invites_any_method: bool,
    /// The answer is the one stored under an idempotency key, so a repeat gets it again.
    pub replayed: bool,
    /// It came from a cache, so its date and counts are old.
    pub cached: bool,
    pub content_type: &'a str,
    pub has_no_body: bool,
}

impl<'a> Head<'a> {
    /// Reads the headers, but for those that the profile has `claimed` to read in its own way.
    #[inline(never)]
    pub fn read(headers: Headers<'a>, claimed: &[&str], wall_ms: f64, evidence: &mut Evidence) -> Self {
        let mut head = Head::default();
        let mut limits = Limits::default();
        for (text, value) in headers.iter() {
            let Some(name) = NAMES.with(|names| names.get(text)) else { continue };
            if claimed.iter().any(|claimed| claimed.eq_ignore_ascii_case(text)) {
                continue;
            }
            match name.role {
                Role::Figure(figure) => {
                    let gave =
                        if limits.add(text, &name, figure, value) { "states a limit" } else { "ignored, unreadable" };
                    evidence.note(|| format!("header {text}: {gave}"));
                }
                Role::Wait => {
                    let server_now = headers.get("date").and_then(date).map_or(wall_ms, |date| date.ms);
                    head.add_waits(text, value, name.time_unit_ms, server_now, evidence);
                }
                Role::Counter => head.counter = Some(value).filter(|value| number(value).is_none()),
                Role::Refused => head.refused |= !is_among(value, "|false|0|no"),
                Role::Label => head.labels.push(value),
                Role::Code => head.code = Some(value),
                Role::RequestId => head.request_id = head.request_id.or(Some(value)),
                Role::ShouldRetry => {
                    head.should_retry = flag(value);
                    head.invites_any_method = text.eq_ignore_ascii_case("x-should-retry") && flag(value) == Some(true);
                }
                Role::Replayed => head.replayed = flag(value) == Some(true),
                Role::Date => head.date_ms = DATES.with(|dates| dates.get(value)),
                Role::Age => head.cached = number(value).is_some_and(|seconds| seconds > 0.0),
                Role::ContentType => head.content_type = value,
                Role::ContentLength => head.has_no_body = value == "0",
            }
        }
        head.limits = limits.finish();
        head
    }

    /// A repeated header is a list, in which a date has a comma of its own.
    #[inline(never)]
    fn add_waits(&mut self, name: &str, value: &str, unit_ms: f64, server_now: f64, evidence: &mut Evidence) {
        const MOST_WAITS: usize = 16;
        let members: Vec<&str> = pieces(value, b',').take(MOST_WAITS).collect();
        let before = self.waits.len();
        let mut rest = &members[..];
        while let [first, others @ ..] = rest {
            let paired = others.first().and_then(|second| date(&format!("{first}, {second}")));
            rest = &others[usize::from(paired.is_some())..];
            if let Some(wait) = paired.or_else(|| wait(unquoted(first), unit_ms, server_now)) {
                evidence.note_wait("header", name, wait);
                self.waits.push(wait);
            }
        }
        if self.waits.len() == before {
            evidence.note(|| format!("header {name}: ignored, unreadable"));
        }
    }

    /// Whether the body's type, in any letter case, holds this word.
    pub fn is_of_type(&self, word: &str) -> bool {
        self.content_type.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
    }
}
