//! Text as words, so that `rateLimited`, `RATE_LIMITED` and `Rate-limited` are one thing.

/// A header or a parameter with a longer name means nothing.
pub const LONGEST_NAME: usize = 96;

/// Lower-case words, each with a space before and after it.
#[derive(Clone, Debug)]
pub struct Words(String);

impl Words {
    /// Parts a text at whatever is not an ASCII letter or digit, and at the capitals of camel case.
    pub fn of(text: &str) -> Words {
        let bytes = text.as_bytes();
        let mut words = String::with_capacity(text.len() + 8);
        words.push(' ');
        for (at, byte) in bytes.iter().enumerate() {
            let follows_small = at > 0 && !bytes[at - 1].is_ascii_uppercase();
            let leads_small = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            let starts_word = byte.is_ascii_uppercase() && (follows_small || leads_small);
            if (starts_word || !byte.is_ascii_alphanumeric()) && !words.ends_with(' ') {
                words.push(' ');
            }
            if byte.is_ascii_alphanumeric() {
                words.push(char::from(byte.to_ascii_lowercase()));
            }
        }
        if !words.ends_with(' ') {
            words.push(' ');
        }
        Words(words)
    }

    /// Each word in turn.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_ascii_whitespace()
    }

    /// Whether it holds one of some phrases, which are parted by `|`. A phrase ending in `*` may end inside a word.
    pub fn has(&self, phrases: &str) -> bool {
        self.after(phrases).is_some()
    }

    /// The whole words that follow the first of the phrases that it holds.
    pub fn after(&self, phrases: &str) -> Option<&str> {
        let text = self.0.as_bytes();
        listed(phrases).find_map(|phrase| {
            let (stem, is_open) = phrase.strip_suffix(b"*").map_or((phrase, false), |stem| (stem, true));
            let is_here = |around: &[u8]| {
                around[0] == b' '
                    && around[1] == stem[0]
                    && around[1..].starts_with(stem)
                    && (is_open || around.ends_with(b" "))
            };
            let rest = &self.0[text.windows(stem.len() + 2).position(is_here)? + 1 + stem.len()..];
            Some(&rest[rest.find(' ')?..])
        })
    }

    /// Whether every word is in a list.
    pub fn are_all(&self, list: &str) -> bool {
        self.iter().all(|word| is_among(word, list))
    }
}

/// A name without its letter case and separators, so that `inputTokens` and `input_tokens` are one.
pub fn folded(name: &str) -> String {
    Words::of(name).iter().collect()
}

/// Whether a word is in a list that is parted by `|`, in any letter case.
pub fn is_among(word: &str, list: &str) -> bool {
    position(word, list).is_some()
}

/// Where a word stands in such a list.
pub fn position(word: &str, list: &str) -> Option<usize> {
    listed(list).position(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}

/// As bytes, which split several times faster than text does.
fn listed(list: &str) -> impl Iterator<Item = &[u8]> {
    list.as_bytes().split(|&byte| byte == b'|')
}
