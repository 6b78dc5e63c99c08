//! A body as a flat list of paths and values, whether it is JSON, XML or text, whole or cut short.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::text::{cut, prefix};
use super::value::spelled;

const MOST_FIELDS: usize = 256;
const LONGEST_PATH: usize = 160;
const LONGEST_TEXT: usize = 2048;

/// One value of a body.
#[derive(Clone, Debug)]
pub struct Field {
    /// The keys that lead to it, parted by dots. Lists add nothing to a path, and plain text has an empty one.
    pub path: String,
    /// A number or a flag is spelled as in JSON.
    pub text: String,
}

impl Field {
    /// The path up to the last key, and that key.
    pub fn parent_and_key(&self) -> (&str, &str) {
        self.path.rsplit_once('.').unwrap_or(("", &self.path))
    }
}

/// The fields of a body. With `only`, JSON outside those paths is skipped, so that its size costs no memory.
pub fn fields(body: &str, only: Option<&[&str]>) -> Vec<Field> {
    let body = body.trim_start_matches('\u{feff}').trim_ascii();
    let mut flat = Flattener { fields: Vec::new(), path: String::new(), only };
    match body.as_bytes().first() {
        // An error only marks where a cut or broken body ends: the fields before it stand.
        Some(b'{' | b'[' | b'"') => drop(flat.deserialize(&mut serde_json::Deserializer::from_str(body))),
        Some(b'<') => flat.add_markup(body),
        _ => {}
    }
    if flat.fields.is_empty() && !body.starts_with(['{', '<']) && only.is_none() && !body.is_empty() {
        flat.path.clear();
        flat.add(body);
    }
    flat.fields
}

struct Flattener<'a> {
    fields: Vec<Field>,
    path: String,
    only: Option<&'a [&'a str]>,
}

impl Flattener<'_> {
    fn add(&mut self, text: &str) {
        if self.fields.len() < MOST_FIELDS {
            self.fields.push(Field { path: self.path.clone(), text: prefix(text, LONGEST_TEXT).to_owned() });
        }
    }

    fn is_wanted(&self) -> bool {
        let leads_to = |wanted: &&str| {
            let (start, rest) = wanted.split_at_checked(self.path.len()).unwrap_or_default();
            start.eq_ignore_ascii_case(&self.path) && (rest.is_empty() || rest.starts_with('.'))
        };
        self.path.len() <= LONGEST_PATH && self.only.is_none_or(|only| only.iter().any(leads_to))
    }

    /// Each run of text, under the name of the element that opens just before it. Error pages are seldom well formed.
    #[inline(never)]
    fn add_markup(&mut self, markup: &str) {
        for (tag, text) in markup.split('<').filter_map(|piece| cut(piece, b'>')) {
            let name = tag.split_ascii_whitespace().next().unwrap_or_default();
            let name = prefix(name.rsplit(':').next().unwrap_or(name), LONGEST_PATH);
            let is_program = name.eq_ignore_ascii_case("script") || name.eq_ignore_ascii_case("style");
            if !is_program && !text.trim_ascii().is_empty() {
                name.clone_into(&mut self.path);
                self.add(text.trim_ascii());
            }
        }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Flattener<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Flattener<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<(), E> {
        self.visit_str(if flag { "true" } else { "false" })
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<(), E> {
        self.visit_str(&spelled(number as f64))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<(), E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<(), E> {
        self.visit_str(&spelled(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.add(text);
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let length = self.path.len();
        if length > 0 {
            // An object is there, though it has no text of its own.
            self.add("");
        }
        while let Some(key) = object.next_key::<String>()? {
            if length > 0 {
                self.path.push('.');
            }
            self.path.push_str(&key);
            if self.is_wanted() {
                object.next_value_seed(&mut *self)?;
            } else {
                object.next_value::<IgnoredAny>()?;
            }
            self.path.truncate(length);
        }
        Ok(())
    }
}
