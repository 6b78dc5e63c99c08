//! Patterns for texts and for calls.

/// A text in which `*` stands for any run of characters. Letter case does not count.
pub type Pattern = String;

/// Whether a whole text fits a pattern.
pub fn is_match(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
    let (mut at, mut read, mut last_star) = (0, 0, None);
    while read < text.len() {
        match (pattern.get(at), last_star) {
            (Some(b'*'), _) => {
                at += 1;
                last_star = Some((at, read));
            }
            (Some(expected), _) if expected.eq_ignore_ascii_case(&text[read]) => (at, read) = (at + 1, read + 1),
            (_, Some((after_star, from))) => {
                (at, read) = (after_star, from + 1);
                last_star = Some((at, read));
            }
            (_, None) => return false,
        }
    }
    pattern[at..].iter().all(|&byte| byte == b'*')
}

/// What a pattern for calls is matched against.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub method: &'a str,
    pub host: &'a str,
    pub path: &'a str,
}

/// A pattern for calls, such as `POST /search/*`.
#[derive(Clone, Debug)]
pub struct CallPattern {
    method: Pattern,
    host: Pattern,
    path: Pattern,
}

impl CallPattern {
    /// Reads `[METHOD ][host]/path`.
    pub fn parse(text: &str) -> Option<Self> {
        let (method, place) = text.trim_ascii().split_once(' ').unwrap_or(("*", text.trim_ascii()));
        let place = place.trim_ascii();
        let (host, path) = place.split_at(place.find('/')?);
        let is_plain = !place.contains([' ', '?', '{']) && !host.contains(':');
        let host = if host.is_empty() { "*" } else { host };
        is_plain.then(|| Self { method: method.to_owned(), host: host.to_owned(), path: path.to_owned() })
    }
}

/// A list of patterns for calls.
#[derive(Clone, Debug, Default)]
pub struct Calls(pub Vec<CallPattern>);

impl Calls {
    /// Whether the call is among them.
    pub fn name(&self, call: Call) -> bool {
        self.0.iter().any(|pattern| {
            is_match(&pattern.method, call.method)
                && is_match(&pattern.path, call.path)
                && is_match(&pattern.host, call.host)
        })
    }

    /// As a condition, an empty list lets every call pass.
    pub fn admit(&self, call: Call) -> bool {
        self.0.is_empty() || self.name(call)
    }
}
