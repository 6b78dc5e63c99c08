//! When calls and accounts next need attention. The host keeps one timer, for the earliest.

use super::order::{Order, rank, unrank};

/// Calls come first, so that one whose wait has ended is back in its queue before the queue moves.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Call,
    Account,
}

#[derive(Default)]
pub struct Timers(Order);

impl Timers {
    /// Moves the timer that `slot` remembers. An infinite time clears it.
    pub fn set(&mut self, owner: Owner, id: u64, slot: &mut f64, at: f64) {
        if *slot == at {
            return;
        }
        self.0.remove(&(rank(*slot), owner as u64, id));
        if at.is_finite() {
            self.0.insert((rank(at), owner as u64, id));
        }
        *slot = at;
    }

    pub fn next(&self) -> Option<f64> {
        self.0.first().map(|timer| unrank(timer.0))
    }

    pub fn pop_due(&mut self, now: f64) -> Option<(Owner, u64)> {
        self.next().filter(|&at| at <= now)?;
        let (_, owner, id) = self.0.pop_first()?;
        Some((if owner == Owner::Call as u64 { Owner::Call } else { Owner::Account }, id))
    }
}
