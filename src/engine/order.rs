//! One ordered set for timers, queues and sweeps, so that the wasm holds its code once.

use std::collections::BTreeSet;

/// A rank, a tie-break and an id.
pub type Place = (i64, u64, u64);

pub type Order = BTreeSet<Place>;

/// A rank that sorts as the number does.
pub fn rank(number: f64) -> i64 {
    flip((number + 0.0).to_bits() as i64)
}

pub fn unrank(rank: i64) -> f64 {
    f64::from_bits(flip(rank) as u64)
}

fn flip(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
}
