//! Some servers refuse the first attempts of every call, however slowly calls come. That is no limit.

use serde::{Deserialize, Serialize};

use super::history::History;

/// An early attempt that is refused just after a retry was served is a sign of it. It is believed at so many.
const BELIEVED: u8 = 8;
/// A limit refuses a lone caller's first attempts too, but not after a rest, so such a refusal is so many signs.
/// That holds only if most calls were refused, since a full bucket's retries also take turns with first attempts.
const AFTER_REST: u8 = 4;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Toll {
    signs: u8,
    /// The fewest earlier attempts that a served call has had, since one had none.
    retries: u8,
    was_served: bool,
}

impl Toll {
    /// A call was served that had been sent `earlier` times before.
    pub fn served(&mut self, earlier: u32) {
        let earlier = earlier.min(u8::MAX.into()) as u8;
        if earlier == 0 {
            (self.signs, self.retries) = (0, 0);
        } else if self.retries == 0 || earlier < self.retries {
            self.retries = earlier;
        }
        self.was_served = true;
    }

    /// Such a call, which went at `sent`, was refused. `history` is that of the limit that it may otherwise have met.
    pub fn refused(&mut self, earlier: u32, sent: f64, history: Option<&History>) {
        let was_served = std::mem::take(&mut self.was_served);
        if earlier >= self.retries.into() || history.is_some_and(History::has_varied_waits) {
            self.signs = 0;
        } else if was_served {
            let is_telling = |history: &History| history.was_rested(sent) && history.has_a_refusal_for_most_calls();
            let signs = if history.is_none_or(is_telling) { AFTER_REST } else { 1 };
            self.signs = self.signs.saturating_add(signs);
        }
    }

    /// Whether it accounts for the refusal of such a call.
    pub fn explains(&self, earlier: u32) -> bool {
        self.signs >= BELIEVED && earlier < self.retries.into()
    }
}
