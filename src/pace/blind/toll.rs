//! Some servers refuse the first attempts of every call, however slowly calls come. That is no limit.

use serde::{Deserialize, Serialize};

/// It is believed once so many first attempts have been refused just after a retry was served, and none was served.
const ROUNDS: u8 = 4;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Toll {
    rounds: u8,
    /// The fewest earlier attempts that a served call has had, since one had none.
    retries: u8,
    was_served: bool,
}

impl Toll {
    /// Takes in the answer to a call that had been sent `earlier` times before.
    pub fn note(&mut self, refused: bool, earlier: u32) {
        let earlier = earlier.min(u8::MAX.into()) as u8;
        if refused {
            self.rounds = self.rounds.saturating_add((self.was_served && earlier == 0 && self.retries > 0).into());
        } else if earlier == 0 {
            (self.rounds, self.retries) = (0, 0);
        } else if self.retries == 0 || earlier < self.retries {
            self.retries = earlier;
        }
        self.was_served = !refused;
    }

    /// Whether it accounts for the refusal of such a call.
    pub fn explains(&self, earlier: u32) -> bool {
        self.rounds >= ROUNDS && earlier < self.retries.into()
    }
}
