//! Remembers what names mean. The same few header names come with every call, and are worked out once.

use std::cell::RefCell;

const SETS: usize = 64;
/// Names that fall into one set do not push each other out until it holds this many.
const NAMES_IN_SET: usize = 4;
const LONGEST_NAME: usize = 96;

/// A bounded cache of a pure function of a name.
pub struct Memo<T> {
    sets: RefCell<[Set<T>; SETS]>,
    meaning_of: fn(&str) -> T,
}

type Set<T> = Vec<(Box<str>, T)>;

impl<T: Clone + Default> Memo<T> {
    /// An empty cache of `meaning_of`.
    pub const fn new(meaning_of: fn(&str) -> T) -> Self {
        Self { sets: RefCell::new([const { Vec::new() }; SETS]), meaning_of }
    }

    /// What a name means. An empty or absurdly long one means nothing.
    pub fn get(&self, name: &str) -> T {
        let bytes = name.as_bytes();
        if bytes.is_empty() || bytes.len() > LONGEST_NAME {
            return T::default();
        }
        let hash = bytes.len() * 7 + usize::from(bytes[bytes.len() - 1]) * 3 + usize::from(bytes[bytes.len() / 2]);
        let set = &mut self.sets.borrow_mut()[hash % SETS];
        if let Some((_, meaning)) = set.iter().find(|(known, _)| **known == *name) {
            return meaning.clone();
        }
        let meaning = (self.meaning_of)(name);
        if set.len() == NAMES_IN_SET {
            set.remove(0);
        }
        set.push((name.into(), meaning.clone()));
        meaning
    }
}
