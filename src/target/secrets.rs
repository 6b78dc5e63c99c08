//! A call's credentials, kept only to check that nothing reported repeats them.

/// A shorter secret could be part of any word by chance, so it only counts when it is the whole text.
const SHORTEST_PART: usize = 6;
/// A run of this length that a text shares with a secret is no chance.
const TELLING_RUN: usize = 12;
const MOST_SECRETS: usize = 64;

#[derive(Clone, Default)]
pub struct Secrets(Vec<Box<[u8]>>);

impl Secrets {
    /// Adds each part of a value, so that `user:password` and `a=1; b=2` are known by their halves too.
    pub fn add(&mut self, value: &[u8]) {
        let parts = value.split(|byte| matches!(byte, b' ' | b',' | b';' | b':' | b'=' | b'"' | b'/'));
        for part in parts.filter(|part| !part.is_empty()).take(MOST_SECRETS - self.0.len()) {
            self.0.push(part.into());
        }
    }

    /// Whether a text holds a whole secret.
    pub fn are_in(&self, text: &str) -> bool {
        let text = text.as_bytes();
        self.0.iter().any(|secret| (secret.len() >= SHORTEST_PART || secret.len() == text.len()) && holds(text, secret))
    }

    /// Whether a text holds a secret, or a telling part of one.
    pub fn are_revealed_by(&self, text: &str) -> bool {
        let is_secret = |run: &[u8; TELLING_RUN]| self.0.iter().any(|secret| holds(secret, run));
        self.are_in(text) || text.as_bytes().as_chunks().0.iter().any(is_secret)
    }
}

fn holds(text: &[u8], part: &[u8]) -> bool {
    text.windows(part.len()).any(|window| window[0].eq_ignore_ascii_case(&part[0]) && window.eq_ignore_ascii_case(part))
}
