//! When the next call is worth its risk: once the slots lost by waiting outweigh the price of a refusal.

use super::belief::Belief;
use super::outlook::Outlook;
use super::timeline::Timeline;
use crate::pace::{NEVER, past_multiple};

/// An opening is probed if its value is within this factor of what waiting to break even would give.
const EAGERNESS: f64 = 2.5;

/// The present, as far as the odds depend on it.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub timeline: &'a Timeline,
    pub now: f64,
    /// When a call was last sent or refused.
    pub since: f64,
    pub last_refused: f64,
    /// The wait that the last refusal stated.
    pub wait_ms: f64,
    pub in_flight: f64,
    pub trip_ms: f64,
}

/// When there is room, by one guess with one quota.
#[derive(Clone, Copy, Debug)]
pub struct Opening {
    pub at: f64,
    pub weight: f64,
    /// The slots that are lost in each millisecond of waiting after `at`.
    pub loss: f64,
    /// The slots that are lost for good in each millisecond by which a stated wait outlasts `at`.
    pub drift: f64,
}

pub struct Odds {
    /// In order of time.
    openings: Vec<Opening>,
    weight: f64,
    /// What a refusal costs, in slots.
    price: f64,
    since: f64,
    /// Waits are stated in whole seconds.
    is_rounded: bool,
}

impl Odds {
    pub fn new(belief: &Belief, scene: &Scene) -> Self {
        let Scene { timeline, since, trip_ms, wait_ms, .. } = *scene;
        let half = (timeline.sent.total() / 2.0).ceil();
        let early_rate = half / (timeline.sent.time(half) - timeline.sent.time(1.0)).max(1_000.0);
        let mut openings = vec![
            Opening {
                at: since,
                weight: belief.noise / (1.0 - belief.noise).max(0.01),
                loss: 2.5 / trip_ms.max(10.0),
                drift: 0.0,
            },
            Opening { at: since, weight: belief.doubt(), loss: early_rate, drift: 0.0 },
        ];
        let mut price = 0.0;
        for guess in &belief.guesses {
            let outlook = Outlook::new(guess, scene);
            price += guess.weight * outlook.price();
            outlook.openings(&mut |new| openings.insert(openings.partition_point(|known| known.at <= new.at), new));
        }
        let weight = openings.iter().map(|opening| opening.weight).sum();
        Self { openings, weight, price, since, is_rounded: wait_ms > 0.0 && past_multiple(wait_ms, 1_000.0) == 0.0 }
    }

    /// The chance that a call sent at `time` is refused.
    pub fn risk(&self, time: f64) -> f64 {
        self.sum(&|opening| f64::from(opening.at > time)) / self.weight
    }

    /// When to send.
    pub fn turn(&self) -> f64 {
        let turn = self.break_even();
        let later = self.openings.iter().filter(|opening| self.is_rounded && opening.at > turn);
        let Some(next) = later.max_by(|one, other| (one.weight * one.drift).total_cmp(&(other.weight * other.drift)))
        else {
            return turn;
        };
        // A refusal's wait is rounded up, which wastes least just after a whole second before the limit reopens.
        let aligned = (turn + past_multiple(next.at - turn, 1_000.0) + 10.0).min(next.at);
        if self.regret(aligned) < self.regret(turn) { aligned } else { turn }
    }

    /// When the slots lost by waiting have come to the price of a refusal. A probe says as much at an opening as it
    /// does later, so it goes at the best one before then.
    fn break_even(&self) -> f64 {
        let (mut open, mut lost, mut loss, mut time) = (0.0, 0.0, 0.0, self.since);
        let (mut best_value, mut best_time) = (NEVER, NEVER);
        for opening in &self.openings {
            let stake = self.price * (self.weight - open);
            let due = time + (stake - lost).max(0.0) / loss;
            if due < opening.at {
                return if best_value < EAGERNESS * stake / open { best_time } else { due };
            }
            lost += loss * (opening.at - time);
            (open, loss, time) = (open + opening.weight, loss + opening.weight * opening.loss, opening.at);
            let value = (lost + self.price * (self.weight - open)) / open;
            if time > self.since && value <= best_value {
                (best_value, best_time) = (value, time);
            }
        }
        best_time.min(time)
    }

    /// The slots that are lost by sending at `time`: by waiting too long, or by a refusal and its rounded wait.
    fn regret(&self, time: f64) -> f64 {
        self.sum(&|opening| match opening.at - time {
            ahead_ms if ahead_ms > 0.0 => self.price + opening.drift * past_multiple(-ahead_ms, 1_000.0),
            ahead_ms => -ahead_ms * opening.loss,
        })
    }

    fn sum(&self, term: &dyn Fn(&Opening) -> f64) -> f64 {
        self.openings.iter().map(|opening| opening.weight * term(opening)).sum()
    }
}
