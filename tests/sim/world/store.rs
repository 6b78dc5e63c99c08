//! A shared store, and its faults.

use std::collections::HashMap;

use holdoff::engine::Input;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Down,
    /// It writes, and never answers.
    Hanging,
    ReadOnly,
    /// Each value is lost as soon as it is written.
    Flushed,
    Truncated,
    Newer,
    /// Its clock is ten minutes behind.
    SetBack,
}

#[derive(Default)]
pub struct Store {
    pub values: HashMap<String, String>,
    pub operations: usize,
    pub writes: usize,
}

pub struct Swap {
    pub exchange: u64,
    pub key: String,
    pub expected: Option<String>,
    pub next: Option<String>,
}

impl Store {
    pub fn swap(
        &mut self,
        Swap { exchange, key, expected, next }: Swap,
        now: f64,
        fault: Option<Fault>,
    ) -> Option<Input> {
        self.operations += 1;
        let mut value = self.values.get(&key).cloned();
        match fault {
            Some(Fault::Down) => return Some(Input::StoreFailed { exchange }),
            Some(Fault::ReadOnly) if next.is_some() => return Some(Input::StoreFailed { exchange }),
            Some(Fault::Flushed) => value = None,
            Some(Fault::Truncated) => value.iter_mut().for_each(|value| value.truncate(40)),
            Some(Fault::Newer) => value = Some("holdoff9:AAAA".to_owned()),
            _ => {}
        }
        let next = next.filter(|_| value == expected);
        let swapped = next.is_some();
        assert!(!(swapped && fault == Some(Fault::Newer)), "a newer format was overwritten");
        self.writes += usize::from(swapped);
        self.values.extend(next.map(|next| (key, next)));
        let now = Some(now.floor() - if fault == Some(Fault::SetBack) { 600_000.0 } else { 0.0 });
        (fault != Some(Fault::Hanging)).then_some(Input::Swapped {
            exchange,
            swapped,
            value: value.filter(|_| !swapped),
            now,
        })
    }
}
