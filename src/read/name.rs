//! What a header or a field is for, by the words of its name: in any order, with any prefix, hyphenated or not.

use super::text::{holds, replaced};
use super::time::{SECOND_MS, duration, unit_ms, window_ms};
use super::words::{LONGEST_NAME, Words, is_among};
use crate::reading::Unit;

/// What a value tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// One figure of a limit.
    Figure(Figure),
    /// How long to wait.
    Wait,
    /// The server's name for the counter.
    Counter,
    /// That a limit refused the call.
    Refused,
    /// Which limit refused it.
    Label,
    /// The API's error code.
    Code,
    /// The API's name for the request.
    RequestId,
    /// Whether a repeat can help.
    ShouldRetry,
    /// That this is the stored answer to an idempotency key.
    Replayed,
    Date,
    Age,
    ContentType,
    ContentLength,
}

/// The figures that describe a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    Limit,
    Remaining,
    Used,
    Reset,
    Window,
    Cost,
    Refill,
    Policy,
}

/// A name, understood.
#[derive(Clone, Debug)]
pub struct Name {
    pub role: Role,
    /// The words that tell its limit from others: `day`, `input-tokens`.
    pub label: String,
    pub unit: Unit,
    pub window_ms: Option<f64>,
    /// What a bare number counts, if it is a time.
    pub time_unit_ms: f64,
    /// It is one of the IETF's fields, which often repeat a home-made family.
    pub is_standard: bool,
}

impl Figure {
    /// The figure that a key in a header's value stands for: the IETF's letters, or the words that names use.
    pub fn of_key(key: &str) -> Option<Figure> {
        match key {
            "r" => Some(Figure::Remaining),
            "t" => Some(Figure::Reset),
            "q" => Some(Figure::Limit),
            "w" => Some(Figure::Window),
            _ => FIGURES[1..].iter().find(|(_, list)| is_among(key, list)).map(|&(figure, _)| figure),
        }
    }
}

/// Words that are found even when written together, as in `x-daylimit-remaining`. Longer ones come first.
const JOINED: &str = "remaining|remain|limited|limits|limit|rate|reset|retry|after|quota|requests|request|calls|tokens|\
    used|usage|seconds|second|minute|min|hourly|hour|daily|day|monthly|month|time|window|interval|max|fill|api|\
    counter|available|concurrent";
const JOINED_AROUND: [&str; 7] = ["request", "limit", "remain", "reset", "retry", "quota", "fillrate"];

/// Each figure's words. The first that a name holds decides, so `limit`, which most names hold, comes last.
const FIGURES: [(Figure, &str); 8] = [
    (Figure::Policy, "policy|policies"),
    (Figure::Reset, "reset|resets|expires|expiry|renews|until|ttl"),
    (Figure::Remaining, "remaining|remain|remains|left|available"),
    (Figure::Used, "used|usage|count|current|observed|consumed"),
    (Figure::Cost, "cost|charge|requested"),
    (Figure::Refill, "fill|refill|replenish|restore"),
    (Figure::Window, "window|interval|period|duration"),
    (Figure::Limit, "limit|limits|quota|max|maximum|total|allowed|allotted|capacity"),
];
const FILLER: &str = "x|rate|api|request|requests|req|call|calls|per|in|at|after|time|timestamp|epoch|date|utc|info|value|next|this|counter";
const UNITS: &str = "tokens|points|credits|complexity|weight|bytes|characters|units";
/// Limits on these are not limits on calls.
const OTHER_SUBJECTS: &str = "page|pages|pagination|paging|storage|disk|upload|size|memory|results|items|rows";

impl Name {
    /// A header's name, in any letter case. None if it tells nothing that holdoff uses.
    pub fn of_header(name: &str) -> Option<Name> {
        let name = (name.len() <= LONGEST_NAME).then(|| name.to_ascii_lowercase())?;
        let words = separated(&name);
        let role = match name.as_str() {
            "date" => Role::Date,
            "age" => Role::Age,
            "content-type" => Role::ContentType,
            "content-length" => Role::ContentLength,
            _ if words.has("should retry") => Role::ShouldRetry,
            _ if words.has("idempoten*") && words.has("replay*") => Role::Replayed,
            _ if words.has("request id|correlation id") || name.ends_with("requestid") => Role::RequestId,
            _ if words.has("error code|error type|errorcode|errortype") => Role::Code,
            _ if is_wait(&words) => Role::Wait,
            _ if is_about_a_limit(&words) => role_in_limit(&words),
            _ => return None,
        };
        let is_standard = name.starts_with("ratelimit");
        Some(Name { is_standard, ..Name::with_role(role, &words) })
    }

    /// The key of a field in a body, if it names a wait or a reset.
    pub fn of_field(key: &str) -> Option<Name> {
        let words = separated(key);
        let role = match figure(&words) {
            _ if is_wait(&words) || is_wait_of_a_field(&words) => Role::Wait,
            Some(Figure::Reset) if words.has("reset|resets|renews|until") => Role::Figure(Figure::Reset),
            Some(Figure::Remaining) if words.has("seconds|time|ms") => Role::Figure(Figure::Reset),
            _ => return None,
        };
        Some(Name::with_role(role, &words))
    }

    fn with_role(role: Role, words: &Words) -> Name {
        let is_time = matches!(role, Role::Wait | Role::Figure(Figure::Reset | Figure::Window));
        let mut name = Name {
            role,
            label: String::new(),
            unit: unit(words),
            window_ms: None,
            time_unit_ms: SECOND_MS,
            is_standard: false,
        };
        let mut count = "";
        for word in words.iter() {
            // In `x-ms-retry-after`, a unit that comes before all else is a vendor's prefix.
            let is_prefix = words.iter().find(|&word| word != "x") == Some(word)
                && word.len() <= 2
                && !words.has("before|until|to");
            let is_repeated = words.iter().filter(|&other| other == word).count() > 1;
            match unit_ms(word).filter(|_| !is_prefix || is_repeated) {
                Some(ms) if is_time && count.is_empty() && counts_time(word, role) => name.time_unit_ms = ms,
                Some(_) => name.add_window(&format!("{count}{word}")),
                None if word.bytes().all(|byte| byte.is_ascii_digit()) => {}
                None if word.starts_with(|letter: char| letter.is_ascii_digit()) => name.add_window(word),
                None if is_among(word, FILLER) || FIGURES.iter().any(|(_, list)| is_among(word, list)) => {}
                None => name.add_label(word),
            }
            count = if word.bytes().all(|byte| byte.is_ascii_digit()) { word } else { "" };
        }
        name
    }

    fn add_window(&mut self, word: &str) {
        self.window_ms = window_ms(word, SECOND_MS).or(self.window_ms);
        // `limit-per-day` and `remaining-today` are one limit.
        let usual = ["second", "minute", "hour", "day", "week", "month"]
            .into_iter()
            .find(|usual| unit_ms(usual) == unit_ms(word));
        self.add_label(usual.unwrap_or(word));
    }

    fn add_label(&mut self, word: &str) {
        if !self.label.is_empty() {
            self.label.push('-');
        }
        self.label.push_str(word);
    }
}

/// `reset-seconds` counts seconds, while `reset-minute` is the reset of the minute's limit.
fn counts_time(word: &str, role: Role) -> bool {
    word.ends_with('s')
        || word.starts_with("milli")
        || is_among(word, "sec|msec")
        || (role == Role::Wait && word == "min")
}

/// The words of a name, with those that were written together taken apart.
fn separated(name: &str) -> Words {
    let mut parts = Vec::new();
    for mut word in Words::of(name).iter() {
        let start = parts.len();
        if JOINED_AROUND.iter().any(|core| holds(word, core)) {
            while let Some(last) = JOINED.split('|').find(|last| word.ends_with(last)) {
                parts.insert(start, last.to_owned());
                word = &word[..word.len() - last.len()];
            }
        }
        // What is left may still start with the subject, as in `ratelimitbysize`.
        parts.insert(start, replaced(word, "ratelimit", "rate limit "));
    }
    Words::of(&parts.join(" "))
}

fn is_wait(words: &Words) -> bool {
    let is_plain = words.has("wait|backoff|cooldown|retry")
        && words.iter().all(|word| {
            is_among(word, "x|rate|limit|wait|backoff|cooldown|retry|time|for|to|before") || unit_ms(word).is_some()
        });
    is_plain || words.has("retry after|retry in|retry at|retry delay|try again|next retry")
}

/// An error's fields are about the error, so their names need say less than a header's.
fn is_wait_of_a_field(words: &Words) -> bool {
    let names_one = words.has("wait|backoff|cooldown|available in|available at|retry timeout|before next")
        || (words.has("next") && words.has("request|attempt|call|allowed|available"));
    names_one && !words.has("max|maximum|total|count|id")
}

fn is_about_a_limit(words: &Words) -> bool {
    let has_subject = words.has("request|requests|call|calls|api|concurren*|burst|credits|complexity|weight")
        || words.iter().any(is_window);
    let has_two_figures = words.has("limit") && words.has("remaining|reset|used|usage|info");
    let is_named = words.has("rate limit*|throttl*|quota")
        || has_two_figures
        || (has_subject && words.has("limit|remaining|left|available|used|reset"));
    is_named && !words.has(OTHER_SUBJECTS)
}

/// `minute` or `24hour`. A bare plural is the unit of a time, and a bare letter could be anything.
fn is_window(word: &str) -> bool {
    duration(word).is_some() || (word.len() > 2 && !word.ends_with('s') && unit_ms(word).is_some())
}

fn figure(words: &Words) -> Option<Figure> {
    FIGURES.iter().find(|(_, list)| words.has(list)).map(|&(figure, _)| figure)
}

fn role_in_limit(words: &Words) -> Role {
    let last = words.iter().last().unwrap_or_default();
    match figure(words) {
        _ if is_among(last, "bucket|resource|name|group") && !words.has("remaining|reset") => Role::Counter,
        _ if is_among(last, "reason|problem|type|scope|rule") => Role::Label,
        _ if is_among(last, "limited|throttled|exceeded") => Role::Refused,
        figure => Role::Figure(figure.unwrap_or(Figure::Limit)),
    }
}

fn unit(words: &Words) -> Unit {
    if words.has("concurren*") {
        return Unit::Concurrency;
    }
    let Some(unit) = words.iter().find(|word| is_among(word, UNITS)) else {
        return Unit::Requests;
    };
    match words.iter().find(|word| is_among(word, "input|output")) {
        Some(direction) => Unit::Other(format!("{direction}-{unit}")),
        None => Unit::Other(unit.to_owned()),
    }
}
