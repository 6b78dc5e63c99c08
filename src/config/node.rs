//! A place in JSON that a user wrote, which knows its own path and so can say where a mistake is.

use serde_json::Value;

use super::suggest::nearest;
use crate::read::text::prefix;
use crate::read::value::spelled;

/// A value and the path to it.
pub struct Node<'a> {
    pub value: &'a Value,
    pub path: String,
}

impl<'a> Node<'a> {
    pub fn root(name: &str, value: &'a Value) -> Self {
        Node { value, path: name.to_owned() }
    }

    /// The message for a value that is not what was `expected`. It never shows the value, which may be a secret.
    pub fn must_be(&self, expected: &str) -> String {
        format!("{} must be {expected}", self.path)
    }

    /// The value under a key, unless it is absent or null.
    pub fn get(&self, key: &str) -> Option<Node<'a>> {
        self.value.get(key).filter(|value| !value.is_null()).map(|value| self.child(key, value))
    }

    pub fn require(&self, key: &str) -> Result<Node<'a>, String> {
        self.get(key).ok_or_else(|| format!("{}.{key} is missing", self.path))
    }

    /// Reads the value under a key, if there is one.
    pub fn read<T>(&self, key: &str, read: fn(&Node<'a>) -> Result<T, String>) -> Result<Option<T>, String> {
        self.get(key).map(|node| read(&node)).transpose()
    }

    fn child(&self, key: &str, value: &'a Value) -> Node<'a> {
        Node { value, path: format!("{}.{}", self.path, shown(key)) }
    }

    /// The keys and values of an object. PHP writes an empty one as an empty list.
    pub fn entries(&self) -> Result<Vec<(&'a str, Node<'a>)>, String> {
        match self.value {
            Value::Object(object) => {
                Ok(object.iter().map(|(key, value)| (key.as_str(), self.child(key, value))).collect())
            }
            Value::Array(list) if list.is_empty() => Ok(Vec::new()),
            _ => Err(self.must_be("an object")),
        }
    }

    /// Checks that it is an object with no keys but these.
    pub fn expect_keys(&self, keys: &[&str]) -> Result<(), String> {
        match self.entries()?.iter().find(|(key, _)| !keys.contains(key)) {
            Some((key, node)) => Err(format!("{} is not a known key. {}", node.path, advice(key, keys))),
            None => Ok(()),
        }
    }

    /// The members of a list. One value may stand for a list of one.
    pub fn members(&self) -> Vec<Node<'a>> {
        let member = |(at, value)| Node { value, path: format!("{}[{at}]", self.path) };
        match self.value {
            Value::Array(list) => list.iter().enumerate().map(member).collect(),
            value => vec![Node { value, path: self.path.clone() }],
        }
    }

    /// Reads each member of the list under a key.
    pub fn list<T>(&self, key: &str, read: fn(&Node<'a>) -> Result<T, String>) -> Result<Vec<T>, String> {
        let mut list = Vec::new();
        for member in self.get(key).map(|node| node.members()).unwrap_or_default() {
            list.push(read(&member)?);
        }
        Ok(list)
    }

    pub fn text(&self) -> Result<&'a str, String> {
        self.value.as_str().ok_or_else(|| self.must_be("a string"))
    }

    pub fn string(&self) -> Result<String, String> {
        self.text().map(|text| text.trim_ascii().to_owned())
    }

    /// A string, or a number or a flag as text.
    pub fn scalar(&self) -> Result<String, String> {
        match self.value {
            Value::Bool(flag) => Ok(flag.to_string()),
            value => value.as_f64().map_or_else(|| self.string(), |number| Ok(spelled(number))),
        }
    }

    pub fn flag(&self) -> Result<bool, String> {
        self.value.as_bool().ok_or_else(|| self.must_be("true or false"))
    }

    pub fn number(&self, least: u64, most: u64) -> Result<f64, String> {
        let number = self.value.as_f64().filter(|number| (least as f64..=most as f64).contains(number));
        number.ok_or_else(|| self.must_be(&format!("a number from {least} to {most}")))
    }

    pub fn whole_number(&self, least: u32, most: u32) -> Result<u32, String> {
        let number = self.number(least.into(), most.into()).ok().filter(|number| number.fract() == 0.0);
        number
            .map(|number| number as u32)
            .ok_or_else(|| self.must_be(&format!("a whole number from {least} to {most}")))
    }

    /// Which of some names it is, in any letter case.
    pub fn choice(&self, names: &[&str]) -> Result<usize, String> {
        self.choose(self.text()?, names)
    }

    /// Which of some names a part of its text is.
    pub fn choose(&self, given: &str, names: &[&str]) -> Result<usize, String> {
        let found = names.iter().position(|name| name.eq_ignore_ascii_case(given.trim_ascii()));
        found.ok_or_else(|| format!("{} cannot be \"{}\". {}", self.path, shown(given), advice(given, names)))
    }
}

fn advice(given: &str, valid: &[&str]) -> String {
    let guess = nearest(given, valid).map(|name| format!("Did you mean \"{name}\"? ")).unwrap_or_default();
    format!("{guess}Valid: {}", valid.join(", "))
}

/// A name from a user, made fit for a message.
pub fn shown(name: &str) -> String {
    prefix(name, 64).chars().filter(|letter| !letter.is_control()).collect()
}
