//! Dates, as HTTP, mail and ISO 8601 spell them.

use time::OffsetDateTime;
use time::format_description::well_known::{Rfc2822, Rfc3339};

use super::text::replaced;
use super::time::SECOND_MS;
use crate::reading::Moment;

/// A whole text that is a date. One without a zone is in UTC.
pub fn date(text: &str) -> Option<Moment> {
    let date = match text.as_bytes() {
        [b'0'..=b'9', _, _, _, b'-', ..] => iso_date(text)?,
        _ => mail_date(text).or_else(|| mail_date(&as_rfc_2822(text)?))?,
    };
    let fraction_ms = date.nanosecond().div_ceil(1_000_000);
    let ms = (date.unix_timestamp() as f64 * SECOND_MS + f64::from(fraction_ms)).max(0.0);
    Some(Moment { ms, absolute: true, grain_ms: if fraction_ms == 0 { SECOND_MS } else { 1.0 } })
}

#[inline(never)]
fn iso_date(text: &str) -> Option<OffsetDateTime> {
    OffsetDateTime::parse(&as_rfc_3339(text)?, &Rfc3339).ok()
}

fn mail_date(text: &str) -> Option<OffsetDateTime> {
    OffsetDateTime::parse(text, &Rfc2822).ok()
}

/// Fills in the time, the seconds and the zone, which ISO 8601 lets a server leave out.
fn as_rfc_3339(text: &str) -> Option<String> {
    let (day, rest) = text.strip_suffix(" UTC").or(text.strip_suffix(" GMT")).unwrap_or(text).split_at_checked(10)?;
    let rest = if rest.is_empty() { "00:00" } else { rest.strip_prefix(['T', 't', ' '])? };
    let (time, zone) = rest.split_at(rest.find([' ', '+', '-', 'Z', 'z']).unwrap_or(rest.len()));
    let seconds = if time.len() == 5 { ":00" } else { "" };
    Some(match zone.trim_ascii().split_at_checked(3) {
        Some((hours, "")) => [day, "T", time, seconds, hours, ":00"].concat(),
        Some((hours, minutes)) => [day, "T", time, seconds, hours, ":", minutes.trim_start_matches(':')].concat(),
        None => [day, "T", time, seconds, if zone.is_empty() { "Z" } else { zone }].concat(),
    })
}

/// Puts HTTP's two obsolete forms, and JavaScript's, in today's order.
#[inline(never)]
fn as_rfc_2822(text: &str) -> Option<String> {
    let words: Vec<&str> = text.split_ascii_whitespace().take(7).collect();
    let words = match words[..] {
        [_, day, time, zone] => [&replaced(day, "-", " "), time, zone].join(" "),
        [_, month, day, time, year] => [day, month, year, time, "GMT"].join(" "),
        [_, day, month, year, time, "UTC"] => [day, month, year, time, "GMT"].join(" "),
        [_, month, day, year, time, zone, ..] => [day, month, year, time, zone.strip_prefix("GMT")?].join(" "),
        _ => return None,
    };
    Some(words)
}
