//! HTTP header fields, in the form that is cheapest to hand across the wasm boundary.

use crate::read::text::cut;

/// Header fields as one text, a `name: value` line for each. Names come in any letter case, and may repeat.
#[derive(Clone, Copy, Debug, Default)]
pub struct Headers<'a>(pub &'a str);

impl<'a> Headers<'a> {
    /// Each field's name and value, without the space around them.
    pub fn iter(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            while !rest.is_empty() {
                let line;
                (line, rest) = cut(rest, b'\n').unwrap_or((rest, ""));
                if let Some((name, value)) = cut(line, b':') {
                    return Some((name.trim_ascii(), value.trim_ascii()));
                }
            }
            None
        })
    }

    /// The value of the first field with this name.
    pub fn get(self, name: &str) -> Option<&'a str> {
        self.iter().find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}
