//! Text as words, so that `rateLimited`, `RATE_LIMITED` and `Rate-limited` are one thing.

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
        phrases.split('|').find_map(|phrase| {
            let (stem, is_open) = phrase.strip_suffix('*').map_or((phrase, false), |stem| (stem, true));
            let starts = self.0.bytes().enumerate().filter(|&(_, byte)| byte == b' ');
            let rest = starts
                .filter_map(|(at, _)| self.0[at + 1..].strip_prefix(stem))
                .find(|rest| is_open || rest.starts_with(' '))?;
            Some(&rest[rest.find(' ')?..])
        })
    }

    /// Whether every word is in a list.
    pub fn are_all(&self, list: &str) -> bool {
        self.iter().all(|word| is_among(word, list))
    }
}

/// Whether a word is in a list that is parted by `|`, in any letter case.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split('|').any(|listed| listed.eq_ignore_ascii_case(word))
}
