//! A path as a route: its words are kept, and whatever may be an id or a secret is not.

use super::address::Address;
use super::secrets::Secrets;
use crate::read::text::{cut, split};

const ID: &str = ":id";
const MOST_SEGMENTS: usize = 12;
const LONGEST_SEGMENT: usize = 40;
const LONGEST_WORD: usize = 20;
/// A segment this long that is neither a word nor a number could be a key.
const SHORTEST_KEY: usize = 20;

/// The path with `:id` for each segment that is not made of plain words.
pub fn collapse(address: &Address, secrets: &Secrets) -> String {
    let mut route = String::with_capacity(address.path.len().min(64));
    for segment in segments(&address.path).take(MOST_SEGMENTS) {
        let is_kept = (is_version(segment) || is_plain(segment)) && !secrets.are_in(segment);
        route.push('/');
        route.push_str(if is_kept { segment } else { ID });
    }
    if route.is_empty() {
        route.push('/');
    }
    route
}

/// The first segment of a collapsed path that says what the call is about.
pub fn family(route: &str) -> &str {
    segments(route).find(|&segment| segment != ID && segment != "api" && !is_version(segment)).unwrap_or_default()
}

/// The part of a path that is a credential: what follows `webhooks`, a key after the version, or `bot123:token`.
pub fn credential(address: &Address) -> Option<&str> {
    let path = &address.path;
    let mut follows_marker = false;
    let (mut start, mut previous) = (0, "");
    for (index, segment) in split(path, b'/').enumerate() {
        if follows_marker {
            return up_to_key(&path[start..]);
        }
        let is_placed_like_a_key = (index == 2 && is_version(previous)) || (index == 1 && segment.contains(':'));
        if is_placed_like_a_key && is_key(segment) {
            return Some(segment);
        }
        follows_marker = is_marker(segment)
            || (index == 1 && cut(&address.site.host, b'.').is_some_and(|(name, _)| is_marker(name)));
        (start, previous) = (start + segment.len() + 1, segment);
    }
    None
}

/// The segments that are long and random enough to be a credential, wherever they stand.
pub fn possible_keys(address: &Address) -> impl Iterator<Item = &str> {
    segments(&address.path).filter(|segment| is_key(segment))
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    split(path, b'/').filter(|segment| !segment.is_empty())
}

fn is_marker(word: &str) -> bool {
    ["webhook", "webhooks", "hook", "hooks", "key", "apikey", "token", "secret"]
        .iter()
        .any(|marker| marker.eq_ignore_ascii_case(word))
}

/// What follows a key, as in `/messages/123`, does not change whose call it is.
fn up_to_key(rest: &str) -> Option<&str> {
    let mut end = 0;
    for segment in split(rest, b'/') {
        end += segment.len() + 1;
        if is_key(segment) {
            break;
        }
    }
    Some(&rest[..end - 1]).filter(|part| part.contains(|letter: char| letter.is_ascii_alphabetic()))
}

fn is_key(segment: &str) -> bool {
    segment.len() >= SHORTEST_KEY && !is_plain(segment) && !segment.bytes().all(|byte| byte.is_ascii_digit())
}

/// `v2`, `v1.1`, `v1beta2`.
fn is_version(segment: &str) -> bool {
    let [b'v' | b'V', b'0'..=b'9', ..] = segment.as_bytes() else { return false };
    let stage = segment[1..].trim_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    segment.len() <= 10 && matches!(stage, "" | "alpha" | "beta")
}

/// Words, as in `payment_intents`, `chat.postMessage` or `oauth2`, and not random letters.
fn is_plain(segment: &str) -> bool {
    let is_short_word = |word: &[u8]| (1..=6).contains(&word.len()) && word.iter().all(u8::is_ascii_lowercase);
    match segment.as_bytes() {
        [word @ .., b'0'..=b'9'] => is_short_word(word),
        bytes => bytes.len() <= LONGEST_SEGMENT && bytes.split(|byte| b"-_.:".contains(byte)).all(is_readable),
    }
}

/// One word, or several in camel case.
fn is_readable(letters: &[u8]) -> bool {
    let (mut length, mut consonants, mut stubs) = (0, 0, 0);
    for &letter in letters {
        if letter.is_ascii_uppercase() {
            stubs += usize::from((1..=2).contains(&length));
            length = 0;
        }
        let is_vowel = matches!(letter | 0x20, b'a' | b'e' | b'i' | b'o' | b'u' | b'y');
        consonants = if is_vowel { 0 } else { consonants + 1 };
        length += 1;
        if !letter.is_ascii_alphabetic() || length > LONGEST_WORD || consonants > 5 || stubs > 1 {
            return false;
        }
    }
    true
}
