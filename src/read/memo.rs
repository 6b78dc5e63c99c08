//! Remembers what texts mean. The same few hosts, header names and dates come with every call, and are worked out once.

use std::cell::RefCell;

use super::text::are_equal;

const SETS: usize = 64;
/// Texts that fall into one set do not push each other out until it holds this many.
const TEXTS_IN_SET: usize = 4;
const LONGEST_KEPT: usize = 256;

/// A bounded cache of a pure function of a text.
pub struct Memo<T> {
    sets: RefCell<[Set<T>; SETS]>,
    meaning_of: fn(&str) -> T,
}

type Set<T> = Vec<(Box<str>, T)>;

impl<T: Clone> Memo<T> {
    /// An empty cache of `meaning_of`.
    pub const fn new(meaning_of: fn(&str) -> T) -> Self {
        Self { sets: RefCell::new([const { Vec::new() }; SETS]), meaning_of }
    }

    /// What a text means.
    pub fn get(&self, text: &str) -> T {
        let bytes = text.as_bytes();
        if bytes.is_empty() || bytes.len() > LONGEST_KEPT {
            return (self.meaning_of)(text);
        }
        let hash = bytes.len() * 7 + usize::from(bytes[bytes.len() - 1]) * 3 + usize::from(bytes[bytes.len() / 2]);
        let set = &mut self.sets.borrow_mut()[hash % SETS];
        if let Some((_, meaning)) = set.iter().find(|(known, _)| are_equal(known.as_bytes(), bytes)) {
            return meaning.clone();
        }
        let meaning = (self.meaning_of)(text);
        if set.len() == TEXTS_IN_SET {
            set.remove(0);
        }
        set.push((text.into(), meaning.clone()));
        meaning
    }
}
