//! From an answer to what it means.

use crate::headers::Headers;
use crate::reading::{Moment, Reach, Reading, StatedLimit, Verdict};
use crate::target::Target;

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

/// Reads an answer. None means that the body is needed.
pub fn classify(_target: &Target, response: &Response, _wall_ms: f64) -> Option<Reading> {
    let number = |name| {
        response
            .headers
            .get(name)?
            .parse::<f64>()
            .ok()
            .filter(|n| n.is_finite() && *n >= 0.0)
    };
    let moment = |seconds: f64| Moment {
        ms: seconds * 1000.0,
        absolute: seconds > 1e9,
        grain_ms: if seconds.fract() == 0.0 { 1000.0 } else { 1.0 },
    };
    let verdict = match response.status {
        ..400 => Verdict::Success,
        429 if response.body?.contains("quota_exceeded") => Verdict::Spent(Reach::Limit),
        429 => Verdict::Throttled(Reach::Limit),
        408 | 500.. => Verdict::Fault {
            repeatable: false,
            most_retries: None,
        },
        _ => Verdict::Rejected {
            maybe_processed: false,
        },
    };
    let limit = number("x-ratelimit-remaining").map(|remaining| StatedLimit {
        limit: number("x-ratelimit-limit"),
        remaining: Some(remaining),
        reset: number("x-ratelimit-reset").map(moment),
        ..StatedLimit::default()
    });
    let wait = number("retry-after")
        .map(moment)
        .filter(|_| verdict != Verdict::Success);
    Some(Reading {
        verdict,
        wait,
        limits: limit.into_iter().collect(),
        ..Reading::default()
    })
}

/// The wait that the server stated, or implied by the reset of the limit that refused the call.
pub fn stated_wait_ms(reading: &Reading, server_now: f64) -> Option<f64> {
    let implied = || {
        reading
            .limits
            .iter()
            .find(|limit| limit.remaining == Some(0.0))?
            .reset
    };
    let refused = matches!(reading.verdict, Verdict::Throttled(_) | Verdict::Spent(_));
    Some(
        reading
            .wait
            .or_else(|| implied().filter(|_| refused))?
            .delay_ms(server_now),
    )
}
