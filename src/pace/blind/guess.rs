//! One shape, the quota that a history gives it, and how well they explain that history.
//!
//! A cost is minus the logarithm of a chance, so costs add up, and each 2.3 of them makes a guess ten times less likely.

use libm::log;
use serde::{Deserialize, Serialize};

use super::history::Refusal;
use super::leftovers::Leftovers;
use super::shape::Shape;
use crate::pace::{LONG_AGO, past_multiple};

/// Before any refusal, a quota is as likely to be in one decade as in another, up to this.
pub const LARGEST_QUOTA: f64 = 1e6;
/// A quota that has grown is taken to have grown by less than this factor.
pub const MOST_GROWTH: f64 = 8.0;
/// The chance that a quota which has never changed does so.
const FIRST_CHANGE: f64 = 0.02;
/// The cost of an answer that fits only if calls were counted at other times than the likeliest.
const SLIP: f64 = 1.4;
/// Each refusal that slips, after the second, costs this much more than the last, up to a bound.
const SLIP_GROWTH: (f64, f64) = (0.7, 3.0);
/// The cost of a quota that falls at a lone refusal, and of its coming back, on top of that of a change.
const STRAY: (f64, f64) = (1.5, 1.0);
/// The cost of a refusal with no load at all, on top of that of a change.
const STRANGER: f64 = 2.5;
/// The cost of a stated wait that does not fit, and of one that is too long and could be the same in every refusal.
const WRONG_WAIT: f64 = 4.5;
const LONG_WAIT: f64 = 2.5;
const ALL_LONG_WAITS: f64 = 6.0;
/// A wait that is the same in every refusal is no longer than this, or a multiple of it.
const ROUND_WAIT_MS: f64 = 5_000.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Guess {
    pub shape: Shape,
    /// The quota is at least `served`, and less than `refused`.
    pub served: f64,
    pub refused: f64,
    /// What `served` was before it last fell. That may have been a stray refusal, or others' spending.
    pub former: f64,
    /// A refusal that our own calls do not explain keeps it closed until then.
    pub closed_until: f64,
    /// The chance that the quota is another one each time, as when others spend it too.
    pub volatility: f64,
    /// When its quota last changed, or else when it was first refused.
    pub settled_at: f64,
    /// The closures since then.
    pub agreed: f64,
    #[serde(skip)]
    pub leftovers: Leftovers,
    /// Refusals that fit only if calls were counted at other times.
    #[serde(skip)]
    pub slips: f64,
    pub cost: f64,
    /// Its share of all belief.
    pub weight: f64,
}

impl Guess {
    pub fn new(shape: Shape, settled_at: f64) -> Self {
        let (served, refused, closed_until) = (1.0, LARGEST_QUOTA, LONG_AGO);
        Self {
            shape,
            served,
            refused,
            former: 0.0,
            closed_until,
            volatility: 0.0,
            settled_at,
            agreed: 0.0,
            leftovers: Leftovers::default(),
            slips: 0.0,
            cost: 0.0,
            weight: 1.0,
        }
    }
}

/// A guess in the making.
pub struct Trial {
    pub guess: Guess,
    /// The bounds on the quota that hold whenever calls were counted.
    pub surely: (f64, f64),
    is_closed: bool,
    calls: f64,
    closures: f64,
    changes: f64,
    /// Those of the changes that were a lone refusal, and were undone at once.
    strays: f64,
    /// Closures that ended before their window did.
    breaches: f64,
    long_waits: f64,
    refused_at: f64,
    /// Its quota has risen, and no refusal has shown how far.
    has_grown: bool,
    /// What the last fall of its quota costs on top, if another refusal bears it out.
    owed: f64,
}

impl Trial {
    pub fn new(guess: Guess) -> Self {
        Self {
            guess,
            surely: (1.0, LARGEST_QUOTA),
            is_closed: false,
            calls: 0.0,
            closures: 0.0,
            changes: 0.0,
            strays: 0.0,
            breaches: 0.0,
            long_waits: 0.0,
            refused_at: LONG_AGO,
            has_grown: false,
            owed: 0.0,
        }
    }

    /// A call was served at `load`, or if calls were counted at other times than the likeliest, at `least`.
    pub fn reached(&mut self, load: f64, least: f64, time: f64) {
        let Guess { shape, served, refused, .. } = self.guess;
        self.breaches += f64::from(self.is_closed && least >= self.surely.1 && time < shape.reopens(self.refused_at));
        if least >= self.surely.1 && least <= self.guess.former {
            self.strays += f64::from(self.may_be_stray());
            (self.guess.cost, self.owed) = (self.guess.cost + STRAY.1, 0.0);
            let former = std::mem::take(&mut self.guess.former);
            (self.guess.served, self.guess.refused, self.surely.1) = (load.min(former), former + 1.0, former + 1.0);
        } else if least >= self.surely.1 {
            // Others' share changes from one period to the next, and seldom within one.
            let periods = (time - self.refused_at).max(10.0) / shape.period(served).max(1.0);
            self.change(time, log(load / refused) - log((2.0 * periods).min(1.0)));
            self.has_grown = true;
            (self.guess.served, self.guess.refused, self.surely.1) = (load, MOST_GROWTH * load, MOST_GROWTH * load);
        } else if load >= refused {
            self.guess.cost += self.slip(load + 1.0 - refused) + self.cost_of(served.max(refused - 1.0), refused);
            self.guess.served = served.max(least).max(refused - 1.0);
            self.guess.refused = refused.max(self.guess.served + 1.0);
        } else if load > served {
            // A quota that grows seldom grows by much.
            self.guess.cost += self.cost_of(load, refused) + f64::from(self.has_grown) * 1.5 * log(load / served);
            self.guess.served = load;
        }
        self.surely.0 = self.surely.0.max(least);
    }

    /// Calls were served. A quota that often changes might have refused them, and so might whatever made it slip.
    pub fn served(&mut self, calls: f64) {
        self.calls += calls;
        let by_change =
            0.7 * (self.changes - self.strays) / (self.changes + self.closures + 1.0) / self.guess.served.max(1.5);
        self.guess.cost += calls * by_change.max(1.3 * (self.guess.slips + self.changes - 1.0) / self.calls);
        (self.is_closed, self.guess.closed_until) = (false, LONG_AGO);
    }

    /// A call was refused at `load`, or if calls were counted at other times than the likeliest, at `most`.
    pub fn refused(&mut self, load: f64, most: f64, refusal: &Refusal) {
        let Guess { served, refused, .. } = self.guess;
        let is_first = f64::from(!std::mem::replace(&mut self.is_closed, true));
        (self.closures, self.guess.agreed) = (self.closures + is_first, self.guess.agreed + is_first);
        (self.refused_at, self.has_grown) = (refusal.sent, false);
        self.guess.cost += std::mem::take(&mut self.owed);
        self.guess.leftovers.refused_at(load);
        if refusal.sent < self.guess.closed_until {
            return;
        }
        let repeats = 1.2 * log(refusal.count.into());
        if most <= 1.0 || (most < 1.5 && served >= 1.5) {
            self.change(refusal.sent, STRANGER + repeats);
            self.guess.closed_until = self.guess.shape.reopens(refusal.sent);
            return;
        }
        if most <= self.surely.0 {
            let load = if load < 1.5 { most } else { load };
            // A lone refusal may be a stray, at any load.
            let cost = log((served / 2.0).max(1.0) * served / load);
            self.owed = if refusal.count == 1 { (cost - STRAY.0).max(0.0) } else { 0.0 };
            self.change(refusal.sent, cost - self.owed);
            (self.guess.served, self.guess.refused) = ((load - 1.0).max(1.0), load);
            (self.guess.former, self.surely) = (self.guess.former.max(served), (self.guess.served, most));
        } else if load <= served {
            self.guess.slips += 1.0;
            self.guess.cost += (SLIP_GROWTH.0 * (self.guess.slips - 2.0)).clamp(0.0, SLIP_GROWTH.1);
            self.guess.cost +=
                self.slip(served + 1.0 - load) + repeats + self.cost_of(served, refused.min(served + 1.0));
            self.guess.refused = refused.min(most).min(served + 1.0);
            self.guess.served = served.min(self.guess.refused - 1.0).max(self.surely.0);
        } else if load < refused {
            self.guess.cost += self.cost_of(served, load);
            self.guess.refused = load;
        }
        self.surely.1 = self.surely.1.min(most);
    }

    /// The server stated a wait that is so much longer than the guess stays closed, rounding aside.
    pub fn told(&mut self, wait_ms: f64, excess_ms: f64, weight: f64) {
        let could_be_constant = wait_ms <= ROUND_WAIT_MS || past_multiple(wait_ms, ROUND_WAIT_MS) == 0.0;
        if excess_ms == 0.0 || (could_be_constant && self.may_be_stray()) {
            return;
        }
        if could_be_constant && excess_ms > 0.0 {
            self.long_waits += weight * LONG_WAIT;
        } else {
            // The longer a wait is, the less likely is its figure by chance.
            self.guess.cost += weight * (WRONG_WAIT + log(wait_ms / ROUND_WAIT_MS).max(0.0));
        }
    }

    /// `is_bare` says that refusals state no wait. One that does already holds calls until the edge.
    pub fn finish(mut self, is_bare: bool) -> Guess {
        let Guess { shape, served, cost, agreed, .. } = self.guess;
        if is_bare && matches!(shape, Shape::Fixed { .. }) {
            self.guess.leftovers.weigh(self.changes, self.breaches, agreed);
        }
        // Few buckets take minutes to fill, and only a bucket of one takes no time.
        let fill_ms = shape.period(served);
        let oddness = (fill_ms / 60_000.0).max(if served < 2.0 { 1.0 } else { 200.0 / fill_ms }).max(1.0);
        let odd = if matches!(shape, Shape::Bucket { .. }) { 1.5 * log(oddness) } else { 0.0 };
        Guess {
            cost: cost + self.long_waits.min(ALL_LONG_WAITS) + odd,
            volatility: (self.changes - self.strays) / (self.closures + 1.0),
            ..self.guess
        }
    }

    /// Whether the last refusal may have had nothing to do with the limit.
    fn may_be_stray(&self) -> bool {
        self.owed > 0.0
    }

    /// The quota is not what it was. Each change makes the next less of a surprise.
    fn change(&mut self, time: f64, cost: f64) {
        self.guess.cost += cost - log((self.changes + FIRST_CHANGE) / (self.changes + self.closures + 1.0));
        self.changes += 1.0;
        (self.guess.settled_at, self.guess.agreed) = (time, 0.0);
    }

    /// The cost of being off by so many calls. In a window, the blur of the log itself can make it a few.
    fn slip(&self, calls: f64) -> f64 {
        SLIP * if self.guess.shape.is_window() { (calls / (1.0 + 0.15 * self.guess.served)).min(1.0) } else { 1.0 }
    }

    /// The cost of the quota's being between two loads, out of all that it can be.
    fn cost_of(&self, from: f64, to: f64) -> f64 {
        let width = |from: f64, to: f64| log(to.max(from + 0.3) / from);
        log(width(self.guess.served, self.guess.refused) / width(from, to)).max(0.0)
    }
}
