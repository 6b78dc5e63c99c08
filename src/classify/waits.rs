//! Which of an answer's times is the wait, and which of its limits binds.

use crate::profile::{DefaultWait, Rule};
use crate::read::body::Body;
use crate::read::time::{SECOND_MS, delay};
use crate::reading::{Moment, Reading, StatedLimit};

/// The wait that the server stated, or implied by the reset of the limit that refused the call.
pub fn stated_wait_ms(reading: &Reading, server_now: f64) -> Option<f64> {
    let is_refusal = reading.verdict.refusal().is_some();
    let implied = || implied(&reading.limits, server_now).filter(|_| is_refusal);
    Some(reading.wait.or_else(implied)?.delay_ms(server_now))
}

/// The limit that stops calls first. Limits in one unit compare by what is left, others by the share that is left.
pub fn binding_limit(limits: &[StatedLimit], server_now: f64) -> Option<&StatedLimit> {
    let left = |limit: &StatedLimit| limit.remaining.unwrap_or(f64::INFINITY);
    let share = |limit: &StatedLimit| left(limit) / limit.limit.unwrap_or(left(limit).min(f64::MAX)).max(1.0);
    let lasts = |limit: &StatedLimit| limit.reset.map(|reset| reset.delay_ms(server_now)).or(limit.window_ms);
    let binds_before = |one: &StatedLimit, other: &StatedLimit| {
        let (ours, theirs) = if one.unit == other.unit { (left(one), left(other)) } else { (share(one), share(other)) };
        ours < theirs || (ours == theirs && is_used_up(one) && lasts(one) > lasts(other))
    };
    limits.iter().reduce(|first, limit| if binds_before(limit, first) { limit } else { first })
}

pub fn is_used_up(limit: &StatedLimit) -> bool {
    limit.remaining.is_some_and(|remaining| remaining < 1.0)
}

/// The longest wait in a header or a field, else the one in a message.
#[inline(never)]
pub fn stated(in_headers: &[Moment], body: &Body, server_now: f64) -> Option<Moment> {
    let header = latest(in_headers, server_now);
    // A field that is about a thousand times the header says the same in milliseconds.
    let is_same_in_ms = |field: &Moment, header: Moment| {
        let (field_ms, header_ms) = (field.ms / SECOND_MS, header.delay_ms(server_now));
        !field.absolute && field.ms > 100.0 * header_ms && header_ms > 0.0 && field_ms <= header_ms + SECOND_MS
    };
    let mut waits: Vec<Moment> = Vec::new();
    for field in &body.waits {
        let in_ms = header.is_some_and(|header| is_same_in_ms(field, header));
        waits.push(if in_ms { delay(field.ms / SECOND_MS, 1.0) } else { *field });
    }
    let field = latest(&waits, server_now);
    let longer = header.zip(field).and_then(|(header, field)| latest(&[header, field], server_now));
    longer.or(header).or(field).or(body.prose_wait)
}

pub fn latest(moments: &[Moment], server_now: f64) -> Option<Moment> {
    moments.iter().copied().max_by(|one, other| one.delay_ms(server_now).total_cmp(&other.delay_ms(server_now)))
}

/// When every limit that is used up has come back. If none says that it is, a reset that came with no count.
pub fn implied(limits: &[StatedLimit], server_now: f64) -> Option<Moment> {
    let any_used_up = limits.iter().any(is_used_up);
    let refused = limits.iter().filter(|limit| if any_used_up { is_used_up(limit) } else { limit.remaining.is_none() });
    let resets: Vec<Moment> = refused.filter_map(|limit| limit.reset).collect();
    latest(&resets, server_now)
}

/// The profile's wait for an answer that neither states nor implies one.
pub fn by_default(rule: &Rule, reading: &Reading, server_now: f64) -> Option<Moment> {
    match rule.default_wait? {
        DefaultWait::Reset => binding_limit(&reading.limits, server_now)?.reset,
        DefaultWait::Ms(ms) => stated_wait_ms(reading, server_now).is_none().then(|| delay(ms, 1.0)),
    }
}
