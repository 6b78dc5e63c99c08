//! Delays and durations.

use super::date::date;
use super::text::{cut, is_letter};
use super::value::{decimal, number};
use crate::reading::Moment;

pub const SECOND_MS: f64 = 1000.0;
pub const MINUTE_MS: f64 = 60.0 * SECOND_MS;
pub const HOUR_MS: f64 = 60.0 * MINUTE_MS;
pub const DAY_MS: f64 = 24.0 * HOUR_MS;

/// Where delays saturate: about 300 years, which every host can still add to today's date.
const LONGEST_DELAY_MS: f64 = 1e13;

/// The length of a unit of time, by its lower-case name.
pub fn unit_ms(name: &str) -> Option<f64> {
    Some(match name {
        "ns" => 1e-6,
        "us" | "µs" => 1e-3,
        "ms" | "msec" | "millis" | "millisecond" | "milliseconds" => 1.0,
        "s" | "sec" | "secs" | "second" | "seconds" | "secondly" => SECOND_MS,
        "m" | "min" | "mins" | "minute" | "minutes" | "minutely" => MINUTE_MS,
        "h" | "hr" | "hrs" | "hour" | "hours" | "hourly" => HOUR_MS,
        "d" | "day" | "days" | "daily" | "today" => DAY_MS,
        "week" | "weeks" | "weekly" => 7.0 * DAY_MS,
        "month" | "months" | "monthly" => 30.0 * DAY_MS,
        "year" | "years" | "yearly" => 365.0 * DAY_MS,
        _ => return None,
    })
}

/// A delay, rounded up to a whole millisecond.
pub fn delay(ms: f64, grain_ms: f64) -> Moment {
    Moment { ms: whole_ms(ms), absolute: false, grain_ms }
}

fn whole_ms(ms: f64) -> f64 {
    // The margin keeps a float's error, as in 1.1 * 1000, from adding a millisecond.
    (ms - 1e-3).ceil().clamp(0.0, LONGEST_DELAY_MS).abs()
}

/// A time in any spelling. A bare number is a delay in `unit_ms`, or an epoch time if it has the size of one.
pub fn moment(text: &str, unit_ms: f64) -> Option<Moment> {
    let Some(count) = decimal(text) else {
        return duration(text).or_else(|| date(text));
    };
    let grain_ms = |unit_ms: f64| if unit_ms >= SECOND_MS && cut(text, b'.').is_none() { SECOND_MS } else { 1.0 };
    // From 2001 to 2286, in seconds, milliseconds, microseconds or nanoseconds.
    let epoch_unit_ms = [SECOND_MS, 1.0, 1e-3, 1e-6].into_iter().find(|unit| (1e12..1e13).contains(&(count * unit)));
    Some(match epoch_unit_ms {
        Some(unit_ms) => Moment { ms: whole_ms(count * unit_ms), absolute: true, grain_ms: grain_ms(unit_ms) },
        None => delay(count * unit_ms, grain_ms(unit_ms)),
    })
}

/// Like [`moment`], for a wait: a number that would be a date long past is a long delay, not no wait at all.
pub fn wait(text: &str, unit_ms: f64, server_now: f64) -> Option<Moment> {
    let moment = moment(text, unit_ms)?;
    match number(text) {
        Some(count) if moment.absolute && moment.ms < server_now - 30.0 * DAY_MS => Some(delay(count * unit_ms, 1.0)),
        _ => Some(moment),
    }
}

/// A whole text that is a duration.
pub fn duration(text: &str) -> Option<Moment> {
    let text = text.to_ascii_lowercase();
    leading_duration(&text).filter(|(_, rest)| rest.is_empty()).map(|(duration, _)| duration)
}

/// The length of a window: `60`, `1m`, `15 minutes` or `day`.
pub fn window_ms(text: &str, bare_unit_ms: f64) -> Option<f64> {
    let counted = number(text).map(|count| whole_ms(count * bare_unit_ms));
    counted.or_else(|| Some(duration(text)?.ms)).or_else(|| unit_ms(&text.to_ascii_lowercase())).filter(|&ms| ms > 0.0)
}

/// The duration that a lower-case text starts with, and what follows it: `6m0s`, `1 hour and 5 minutes`, `pt30s`,
/// `00:00:30`.
pub fn leading_duration(text: &str) -> Option<(Moment, &str)> {
    if let Some(clock) = leading_clock(text) {
        return Some(clock);
    }
    let (mut ms, mut found) = (0.0, None);
    let mut next = text.strip_prefix("pt").unwrap_or(text);
    loop {
        let (count, rest) = leading(next, |letter| letter.is_ascii_digit() || letter == '.');
        let (unit, rest) = leading(rest.trim_ascii_start(), is_letter);
        let (Some(units), Some(unit_ms)) = (number(count), unit_ms(unit)) else {
            return found;
        };
        ms += units * unit_ms;
        let grain_ms = if unit_ms < SECOND_MS || count.contains('.') { 1.0 } else { SECOND_MS };
        found = Some((delay(ms, grain_ms), rest));
        next = leading(rest.strip_prefix("(s)").unwrap_or(rest), |letter| letter == ' ' || letter == ',').1;
        next = next.strip_prefix("and ").unwrap_or(next);
    }
}

/// `00:00:30`, or with days before a dot, as .NET prints them: `2.03:04:05`.
fn leading_clock(text: &str) -> Option<(Moment, &str)> {
    let (clock, rest) = leading(text, |letter| letter.is_ascii_digit() || letter == ':' || letter == '.');
    let (hours, clock) = cut(clock.trim_end_matches('.'), b':')?;
    let (days, hours) = cut(hours, b'.').unwrap_or(("0", hours));
    let (minutes, seconds) = cut(clock, b':')?;
    let ms = number(days)? * DAY_MS + number(hours)? * HOUR_MS + number(minutes)? * MINUTE_MS;
    Some((delay(ms + number(seconds)? * SECOND_MS, SECOND_MS), rest))
}

/// Parts a text where its letters stop passing a test.
pub fn leading(text: &str, test: fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|letter| !test(letter)).unwrap_or(text.len()))
}
