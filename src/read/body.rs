//! What an error's body says, by the names of its fields.

use super::evidence::Evidence;
use super::fields::Field;
use super::name::{Figure, Name, Role};
use super::prose;
use super::text::cut_out;
use super::time::{unit_ms, wait};
use super::value::{flag, is_token, number};
use super::words::{folded, is_among, position};
use crate::reading::Moment;

/// Keys that hold a code, written without separators, from the most telling to the least.
const CODE_KEYS: &str = "errorcode|errcode|code|errorname|errorid|errortype|reason|error|errors|status|type|tag|name|id|\
    category|slug|classification|faultcode";
const MESSAGE_KEYS: &str = "|message|messages|msg|detail|details|title|description|errordescription|errormessage|\
    errormessages|errormsg|errmsg|errordetail|errorsummary|error|errors|reason|text|info|summary|explanation|\
    faultstring|statusmessage|h1|h2|p|body|pre";
const LABEL_KEYS: &str = "limittype|limitname|quotaid|quotalimit|quotatype|policy|policyname|violatedpolicies|\
    period|window|interval|scope";
/// What is under these keys is the caller's own input, sent back.
const ECHO_KEYS: &str = "request|input|params|payload|value|values|args|received|original|source";

/// What a body said.
#[derive(Debug, Default)]
pub struct Body<'a> {
    /// From the most telling to the least.
    pub codes: Vec<&'a str>,
    pub messages: Vec<&'a str>,
    /// Values that say which limit refused the call.
    pub labels: Vec<&'a str>,
    /// Waits that have a field of their own.
    pub waits: Vec<Moment>,
    /// The first wait that a message names.
    pub prose_wait: Option<Moment>,
    /// When the limits that are used up come back.
    pub resets: Vec<Moment>,
    pub should_retry: Option<bool>,
    pub request_id: Option<&'a str>,
}

impl<'a> Body<'a> {
    #[inline(never)]
    pub fn read(fields: &'a [Field], server_now: f64, evidence: &mut Evidence) -> Self {
        let mut body = Body::default();
        let mut ranks = Vec::new();
        let is_own = |field: &&Field| !field.parent_and_key().0.split('.').any(|key| is_among(key, ECHO_KEYS));
        for field in fields.iter().filter(|field| !field.text.is_empty()).filter(is_own) {
            let text = field.text.trim_ascii();
            let key = folded(field.parent_and_key().1);
            if let Some(rank) = position(&key, CODE_KEYS)
                && (!is_among(&key, "name|id|category|slug") || is_of_an_error(field))
            {
                let at = ranks.partition_point(|&earlier| earlier <= rank);
                ranks.insert(at, rank);
                body.codes.insert(at, text);
            }
            if is_among(&key, MESSAGE_KEYS) {
                body.add_message(field, server_now, evidence);
            } else if is_among(&key, LABEL_KEYS) {
                body.labels.push(text);
            } else if is_among(&key, "requestid|correlationid|traceid") {
                body.request_id = body.request_id.or(Some(text));
            } else if is_among(&key, "retryable|retriable|isretryable|shouldretry") {
                body.should_retry = flag(text);
            } else {
                body.add_time(field, fields, server_now, evidence);
            }
        }
        body
    }

    fn add_message(&mut self, field: &'a Field, server_now: f64, evidence: &mut Evidence) {
        self.messages.push(&field.text);
        if self.prose_wait.is_none()
            && let Some(wait) = prose::stated_wait(&field.text, server_now)
        {
            evidence.note_wait("the text of body", &field.path, wait);
            self.prose_wait = Some(wait);
        }
    }

    fn add_time(&mut self, field: &Field, fields: &[Field], server_now: f64, evidence: &mut Evidence) {
        let (parent, key) = field.parent_and_key();
        // A duration may be an object, as in `retryDelay: { seconds: 30 }`.
        let key = if unit_ms(key).is_some() { &field.path[parent.rfind('.').unwrap_or(0)..] } else { key };
        let Some(name) = Name::of_field(key) else { return };
        let Some(time) = wait(field.text.trim_ascii(), name.time_unit_ms, server_now) else { return };
        match name.role {
            Role::Wait => self.waits.push(time),
            Role::Figure(Figure::Reset) if !has_some_left(parent, fields) => self.resets.push(time),
            _ => return,
        }
        evidence.note_wait("body", &field.path, time);
    }

    /// The code to report: a name rather than a number, and never the status over again.
    #[inline(never)]
    pub fn best_code(&self, status: u16) -> Option<&'a str> {
        let codes = || self.codes.iter().map(|code| without_namespace(code)).filter(|code| is_token(code));
        let is_name =
            |code: &&str| number(code).is_none() && !is_among(code, "error|fail|failed|failure|true|false|about:blank");
        codes()
            .find(is_name)
            .or_else(|| codes().find(|code| number(code).is_some_and(|code| code != f64::from(status))))
    }
}

/// The last name in a code such as `com.example#Throttled` or `https://example.com/problems/out-of-credit`.
pub fn without_namespace(code: &str) -> &str {
    let code = cut_out(code, ":http").map_or(code, |(name, _)| name).trim_end_matches('/');
    if is_token(code) { code.rsplit(['#', '/']).next().unwrap_or(code) } else { code }
}

/// Keys such as `name` and `id` hold a code only in the error itself, not in what it lists.
fn is_of_an_error(field: &Field) -> bool {
    is_among(field.parent_and_key().0, "|error") && !field.text.contains(|letter: char| letter.is_ascii_digit())
}

/// Whether the object that holds a reset also says that its limit is not used up.
fn has_some_left(parent: &str, fields: &[Field]) -> bool {
    let mut counts = fields.iter().filter(|field| {
        let (holder, key) = field.parent_and_key();
        holder == parent && key.eq_ignore_ascii_case("remaining")
    });
    counts.clone().next().is_some() && counts.all(|field| number(&field.text).is_some_and(|left| left >= 1.0))
}
