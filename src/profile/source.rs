//! Where a profile finds a value in a request or an answer.

use crate::headers::Headers;
use crate::read::fields::Field;
use crate::read::text::cut_out;
use crate::read::time::SECOND_MS;

/// A part of a request or an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Header,
    Body,
    Query,
    /// The URL's path, as it was sent.
    Path,
    /// The method and the path with its ids collapsed.
    Route,
}

/// One value's address.
#[derive(Clone, Debug)]
pub struct Source {
    pub place: Place,
    pub name: String,
    /// What comes before the first of these is dropped, and it too.
    pub after: String,
    /// The first of these is dropped, and what comes after it.
    pub before: String,
    /// What a bare number counts, if it is a time.
    pub unit_ms: f64,
}

impl Source {
    /// A whole value.
    pub fn at(place: Place, name: &str) -> Source {
        Source { place, name: name.to_owned(), after: String::new(), before: String::new(), unit_ms: SECOND_MS }
    }

    pub fn is_in_body(&self) -> bool {
        self.place == Place::Body
    }

    /// The part of a text between `after` and `before`. None if it lacks `after`.
    pub fn trim<'a>(&self, text: &'a str) -> Option<&'a str> {
        let text = if self.after.is_empty() { text } else { cut_out(text, &self.after)?.1 };
        let ended = if self.before.is_empty() { None } else { cut_out(text, &self.before) };
        Some(ended.map_or(text, |(kept, _)| kept).trim_ascii())
    }

    /// Every value that it has among some headers and the fields of a body.
    pub fn values<'a>(&self, headers: Headers<'a>, fields: &'a [Field]) -> Vec<&'a str> {
        let mut values = Vec::new();
        let mut offer = |name: &str, text: &'a str| {
            if name.eq_ignore_ascii_case(&self.name) {
                values.extend(self.trim(text));
            }
        };
        match self.place {
            Place::Header => headers.iter().for_each(|(name, value)| offer(name, value)),
            Place::Body => fields.iter().for_each(|field| offer(&field.path, &field.text)),
            Place::Query | Place::Path | Place::Route => {}
        }
        values
    }
}
