//! The guesses that fit a history, and whether none does, because refusals come at random or others spend the limit.

use libm::{exp, log};
use serde::{Deserialize, Serialize};

use super::guess::Guess;
use super::noise;
use super::replay::replay;
use super::rivals::Rivals;
use super::search::{Search, normalise};
use super::timeline::Timeline;
use crate::pace::NEVER;

/// Guesses are searched for again once new answers have cost them this much.
const MOST_DRIFT: f64 = 0.7;
/// The other way of counting faults is taken up once it costs this much less.
const CLEAR_LEAD: f64 = 0.5;
/// A history that one shape explains costs less than this.
const GOOD_FIT: f64 = 22.0;
const DOUBT_PER_COST: f64 = 0.006;
const MOST_DOUBT: f64 = 0.1;
/// A guess leaves no room for rivals if it costs so much less than noise: one whose quota never changed, and a window
/// that gives this process several calls.
const STEADY_LEAD: f64 = 3.0;
const WINDOW_LEAD: f64 = 6.0;
/// A guess whose quota keeps changing fits random refusals too. So past this cost, it must lead noise by this much of
/// the rest.
const LOOSE_FIT: (f64, f64) = (30.0, 0.15);
/// Strays do not explain a server that refused so many calls for each that it served.
const PAST_STRAYS: f64 = 1.5;

/// What is known beside the history.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hints {
    /// How far the server's clock is ahead of the record's.
    pub lead_ms: f64,
    /// The server named a bound on calls in flight.
    pub is_crowd: bool,
    /// How many of the last answers before the history were refusals, and how many were not.
    pub unpaced: (f64, f64),
}

#[derive(Clone, Debug)]
pub struct Belief {
    pub guesses: Vec<Guess>,
    pub noise: f64,
    pub rivals: Rivals,
    /// Calls that met a fault had passed the limiter first.
    pub counts_faults: bool,
    /// The cost of all the guesses together.
    cost: f64,
    drift: f64,
}

impl Belief {
    pub fn new(guesses: Vec<Guess>) -> Self {
        Self { guesses, noise: 0.0, rivals: Rivals::Unseen, counts_faults: false, cost: 0.0, drift: NEVER }
    }

    pub fn with_faults_counted_otherwise(&self) -> Self {
        Self { counts_faults: !self.counts_faults, ..Self::new(Vec::new()) }
    }

    /// Whether its last update searched for guesses anew.
    pub fn is_fresh(&self) -> bool {
        self.drift == 0.0
    }

    pub fn fits_better_than(&self, other: &Self) -> bool {
        self.cost + CLEAR_LEAD < other.cost
    }

    pub fn likeliest(&self) -> Option<&Guess> {
        self.guesses.iter().max_by(|one, other| one.weight.total_cmp(&other.weight))
    }

    /// The chance that every guess is wrong, as when others spend the limit and may have stopped.
    pub fn doubt(&self) -> f64 {
        // A new quota in each window costs much, and yet is no misfit.
        let steady: f64 = self.guesses.iter().map(|guess| guess.weight * (1.0 - guess.leftovers.chance)).sum();
        ((self.cost - GOOD_FIT) * DOUBT_PER_COST).clamp(0.0, MOST_DOUBT) * steady
    }

    /// Takes in a longer history. `has_strays` says that the server has refused calls for no limit.
    pub fn update(&mut self, timeline: &Timeline, hints: &Hints, has_strays: bool) {
        let known = self.likeliest().map(|guess| guess.shape);
        self.guesses.retain_mut(|old| {
            let new = replay(old.shape, timeline, old.cost + 8.0);
            new.map(|new| *old = Guess { weight: old.weight * exp(old.cost - new.cost), ..new }).is_some()
        });
        let surprise = -log(normalise(&mut self.guesses));
        (self.cost, self.drift) = (self.cost + surprise, self.drift + surprise.abs() + 0.02);
        if self.drift > MOST_DRIFT || !self.drift.is_finite() {
            let search = if hints.is_crowd {
                Search::of_crowd(timeline)
            } else {
                Search::of_all(timeline, hints.lead_ms, known)
            };
            ((self.guesses, self.cost), self.drift) = (search.guesses(), 0.0);
        }
        let lead = if hints.is_crowd { NEVER } else { noise::cost(timeline, hints.unpaced) - self.cost };
        let explains = |guess: &Guess| {
            (guess.volatility == 0.0 && lead > STEADY_LEAD)
                || (guess.shape.is_window() && guess.served >= 3.0 && lead > WINDOW_LEAD)
        };
        // A stated wait already makes room for others.
        let is_bare = timeline.history.is_bare();
        let may_be_strays = has_strays && hints.unpaced.0 <= PAST_STRAYS * hints.unpaced.1;
        let is_open = is_bare && !may_be_strays && !hints.is_crowd && !self.likeliest().is_some_and(explains);
        self.rivals = if is_open { Rivals::in_history(timeline) } else { Rivals::Unseen };
        let needed_lead = (self.cost - LOOSE_FIT.0).max(0.0) * LOOSE_FIT.1;
        self.noise = if self.rivals == Rivals::Unseen { 1.0 / (1.0 + exp(lead - needed_lead)) } else { 0.0 };
    }
}
