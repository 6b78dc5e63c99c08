//! A wait that is stated only in a sentence.

use super::date::date;
use super::text::replaced;
use super::time::{SECOND_MS, leading, leading_duration, unit_ms, wait};
use super::words::is_among;
use crate::reading::Moment;

/// Words after which a time is when to come back, and not the length of a window.
const CUES: &str = "again|retry|retrying|retried|retry-after|retry_after|wait|waiting|sleep|break|pause|backoff|cooldown|\
    available|reset|resets|refresh|refreshes|refreshed|renew|renews|renewed|replenish|replenishes|replenished|refill|\
    refills|restored|lifted|unblocked|unlocked|back|resume|resumes|until|blocked|banned|locked|suspended|throttled|\
    another|next|try";
const LINKS: &str = "in|after|for|at|on|until|about|approximately|around|least|another|the|your|this|request|requests|\
    call|attempt|it|again|later|time|is|of|up|to|off|within|next|allowed|possible";
const MOST_LINKS: usize = 5;

/// The first wait that a message names: "try again in 7m12s", "wait a minute", "resets at 2027-02-01T00:00:00Z".
pub fn stated_wait(message: &str, server_now: f64) -> Option<Moment> {
    let words: Vec<&str> = message.split_ascii_whitespace().map(bare).collect();
    (0..words.len()).filter(|&at| is_among(without_comma(words[at]), CUES)).find_map(|cue| {
        let links = words[cue + 1..].iter().take(MOST_LINKS).take_while(|word| is_among(without_comma(word), LINKS));
        let (lead, rest) = words[cue..].split_at(1 + links.count());
        let link = lead[lead.len() - 1].to_ascii_lowercase();
        leading_date(rest).or_else(|| leading_delay(rest, &link)).or_else(|| bare_number(rest, &link, server_now))
    })
}

fn bare(word: &str) -> &str {
    word.trim_start_matches(['(', '[', '~', '"', '\'']).trim_end_matches(['.', ':', ';', '!', ')', ']', '"', '\''])
}

fn without_comma(word: &str) -> &str {
    word.trim_end_matches(',')
}

fn leading_date(words: &[&str]) -> Option<Moment> {
    const LONGEST_DATE: usize = 6;
    (1..=words.len().min(LONGEST_DATE))
        .rev()
        .find_map(|count| date(without_comma(&replaced(&words[..count].join(" "), " at ", " "))))
}

fn leading_delay(words: &[&str], link: &str) -> Option<Moment> {
    const LONGEST_DURATION: usize = 8;
    const SPELLED: [&str; 10] = ["a|an|one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
    let (first, others) = words[..words.len().min(LONGEST_DURATION)].split_first()?;
    // "At 12:00:30" is a time of day in an unknown zone.
    if is_among(link, "at|until|after") && first.contains(':') {
        return None;
    }
    let count = SPELLED.iter().position(|spelled| is_among(first, spelled));
    let first = count.map_or_else(|| (*first).to_owned(), |count| (count + 1).to_string());
    let text = replaced(&format!("{first} {}", others.join(" ")).to_ascii_lowercase(), " more ", " ");
    Some(leading_duration(&text)?.0)
}

/// "Retry after 5" counts seconds, and "until 1798891260" is a date. "Retry after 5 attempts" is neither.
fn bare_number(words: &[&str], link: &str, server_now: f64) -> Option<Moment> {
    let (count, rest) = leading(words.first()?, |letter| letter.is_ascii_digit() || letter == '.');
    let stated = wait(count, SECOND_MS, server_now).filter(|_| without_comma(rest).is_empty())?;
    let begins_sentence =
        |word: &&str| word.starts_with(|letter: char| letter.is_ascii_uppercase()) && unit_ms(word).is_none();
    let is_last = words.get(1).is_none_or(begins_sentence);
    (stated.absolute || (is_last && (link.ends_with("after") || link == "in"))).then_some(stated)
}
