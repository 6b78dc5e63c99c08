//! A bounded log of how much was spent when.

use serde::{Deserialize, Serialize};

use super::NEVER;

/// Times are rounded up to this part of the window, which bounds the number of entries.
const STEPS_IN_WINDOW: f64 = 128.0;
const MOST_ENTRIES: usize = 192;

/// Amounts in order of time. Rounding and merging only ever make an entry later, so they err towards waiting.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Packed", into = "Packed")]
pub struct Ledger(Vec<(f64, f32)>);

/// A ledger as it is stored, in a third of the bytes: the steps between times, and amounts with their zeros last.
#[derive(Serialize, Deserialize)]
struct Packed(Vec<(i64, u32)>);

impl From<Ledger> for Packed {
    fn from(ledger: Ledger) -> Self {
        let mut last = 0;
        let pack = |(time, amount): (f64, f32)| {
            (time as i64 - std::mem::replace(&mut last, time as i64), amount.to_bits().reverse_bits())
        };
        Self(ledger.0.into_iter().map(pack).collect())
    }
}

impl From<Packed> for Ledger {
    fn from(packed: Packed) -> Self {
        let mut time = 0.0;
        let unpack = |(step, amount): (i64, u32)| {
            time += step as f64;
            (time, f32::from_bits(amount.reverse_bits()))
        };
        Self(packed.0.into_iter().map(unpack).collect())
    }
}

impl Ledger {
    pub fn add(&mut self, time: f64, amount: f64, window_ms: f64) {
        let step = (window_ms / STEPS_IN_WINDOW).floor().max(1.0);
        self.insert((time / step).ceil() * step, amount as f32);
    }

    fn insert(&mut self, time: f64, amount: f32) {
        let place = self.place_of(time);
        match self.0.get_mut(place) {
            Some(entry) if entry.0 == time => entry.1 += amount,
            _ => self.0.insert(place, (time, amount)),
        }
        if self.0.len() > MOST_ENTRIES {
            let (_, oldest) = self.0.remove(0);
            self.0[0].1 += oldest;
        }
    }

    /// Takes back an amount that was added at `time`.
    pub fn refund(&mut self, time: f64, amount: f64) {
        let place = self.place_of(time);
        if let Some(entry) = self.0.get_mut(place) {
            entry.1 -= amount as f32;
            if entry.1 <= 0.0 {
                self.0.remove(place);
            }
        }
    }

    /// Moves an amount from when its call was sent to when the server had surely counted it.
    pub fn postpone(&mut self, from: f64, to: f64, amount: f64, window_ms: f64) {
        if self.0.get(self.place_of(from)).is_some_and(|entry| entry.0 < to) {
            self.refund(from, amount);
            self.add(to, amount, window_ms);
        }
    }

    pub fn absorb(&mut self, other: &Ledger) {
        for &(time, amount) in &other.0 {
            self.insert(time, amount);
        }
    }

    /// The sum of what is later than `from`.
    pub fn since(&self, from: f64) -> f64 {
        self.between(from, NEVER)
    }

    pub fn between(&self, from: f64, to: f64) -> f64 {
        self.after(from).take_while(|entry| entry.0 <= to).map(|entry| entry.1).sum()
    }

    /// The time of the entry with which what is later than `from` adds up to `amount`.
    pub fn reaches(&self, from: f64, amount: f64) -> f64 {
        let mut sum = 0.0;
        self.after(from)
            .find(|entry| {
                sum += entry.1;
                sum >= amount - 1e-6
            })
            .map_or(NEVER, |entry| entry.0)
    }

    /// Drops the oldest until no more than `most` is left of what is later than `from`.
    pub fn trim(&mut self, from: f64, most: f64) {
        let mut excess = (self.since(from) - most) as f32;
        if excess <= 0.0 {
            return;
        }
        self.0.retain_mut(|entry| {
            if entry.0 > from {
                let cut = entry.1.min(excess);
                entry.1 -= cut;
                excess -= cut;
            }
            entry.1 > 0.0
        });
    }

    pub fn forget_before(&mut self, time: f64) {
        let place = self.place_of(time);
        self.0.drain(..place);
    }

    fn place_of(&self, time: f64) -> usize {
        self.0.partition_point(|entry| entry.0 < time)
    }

    pub fn after(&self, from: f64) -> impl Iterator<Item = (f64, f64)> {
        let place = self.0.partition_point(|entry| entry.0 <= from);
        self.0[place..].iter().map(|&(time, amount)| (time, f64::from(amount)))
    }
}
