//! An account's waiting calls, in classes, so that a call is never stuck behind one that waits for something else.

use std::rc::Rc;

use super::call::Call;
use super::order::{Order, Place};
use crate::pace::{Ask, Hold};

/// Past this many classes, calls are classed by their routes' families, and past twice as many, together.
const MOST_CLASSES: usize = 64;
/// How far a call that jumps the queue counts those ahead of it.
const MOST_COUNTED: usize = 1_024;

/// Calls that wait for the same things. Only the first is looked at.
pub struct Class {
    pub key: u64,
    pub ask: Rc<Ask>,
    /// Its calls have no more time to wait on a guess, so they are looked at first.
    pub urgent: bool,
    pub calls: Order,
    /// What held it when it was last looked at, in this process's time.
    pub hold: Option<Hold>,
    /// Calls that have not been told why they wait.
    pub untold: Vec<u64>,
}

#[derive(Default)]
pub struct Queue {
    pub classes: Vec<Class>,
}

impl Queue {
    pub fn len(&self) -> usize {
        self.classes.iter().map(|class| class.calls.len()).sum()
    }

    pub fn is_urgent(&self) -> bool {
        self.classes.iter().any(|class| class.urgent && class.hold.is_none())
    }

    /// Adds a call, and returns its class.
    pub fn push(&mut self, call: &Call, urgent: bool) -> &mut Class {
        let bound = call.options.max_wait_ms.map_or(0, |ms| ms.to_bits());
        let limit = call
            .ask
            .limit
            .map_or(0, |limit| mix(&[limit.requests.map_or(1, f64::to_bits), limit.concurrency.map_or(1, u64::from)]));
        let exact = mix(&[call.ask.route, call.ask.key(), call.faults.min(4).into(), bound, limit]);
        let keys = [exact, call.ask.family, 0].map(|key| key << 1 | u64::from(urgent));
        let room = (self.classes.len() / MOST_CLASSES).min(2);
        let place = keys[..=room].iter().find_map(|&key| self.place_of(key)).unwrap_or_else(|| {
            let (key, ask) = (keys[room], call.ask.clone());
            self.classes.push(Class { key, ask, urgent, calls: Order::new(), hold: None, untold: Vec::new() });
            self.classes.len() - 1
        });
        let class = &mut self.classes[place];
        class.calls.insert(call.place());
        class
    }

    pub fn remove(&mut self, key: u64, call: Place) {
        let Some(place) = self.place_of(key) else { return };
        self.classes[place].calls.remove(&call);
        if self.classes[place].calls.is_empty() {
            self.classes.swap_remove(place);
        }
    }

    /// How many calls would go before one at `place`, among the classes that `competes` picks.
    pub fn ahead_of(&self, place: Place, competes: impl Fn(&Ask) -> bool) -> usize {
        let ahead = |calls: &Order| match calls.last() {
            Some(&last) if last < place => calls.len(),
            _ => calls.iter().take(MOST_COUNTED).take_while(|&&other| other < place).count(),
        };
        self.classes.iter().filter(|class| competes(&class.ask)).map(|class| ahead(&class.calls)).sum()
    }

    fn place_of(&self, key: u64) -> Option<usize> {
        self.classes.iter().position(|class| class.key == key)
    }
}

/// A key for parts that are hashes already, or few. A collision only makes two classes one.
fn mix(parts: &[u64]) -> u64 {
    parts.iter().fold(0, |key, part| (key.rotate_left(23) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}
