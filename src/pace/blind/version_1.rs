//! An unstated limit as records of version 1 hold it. Fields that nothing reads must still be decoded, in order.

use serde::Deserialize;

use super::guess::Guess;
use super::history::{History, Refusal, Run};
use super::model::Model;
use super::shape::Shape;
use super::streak::Streak;
use crate::pace::ledger::Ledger;
use crate::pace::{LONG_AGO, NEVER};

#[derive(Deserialize)]
pub struct Blind(Streak, Option<Learnt>, bool);

#[derive(Deserialize)]
struct Learnt {
    kind: Kind,
    /// When the calls since the last closure began, and how many they are.
    run: (f64, f64, bool),
    closure: Closure,
    _rest: (bool, u32, u32, Option<u32>, bool, bool),
}

#[derive(Deserialize)]
enum Kind {
    Window { quota: f64, period_ms: f64, _rounds: (f64, u32, f64, f64), ledger: Ledger, _grid: Grid },
    Steady { _since: [f64; 3], per_ms: f64, horizon: f64, served: f64, burst: f64, next_turn: f64, _surprises: u32 },
    Crowd { most: u32, _tries: (f64, bool) },
}

#[derive(Deserialize)]
enum Grid {
    Unknown { _ms: f64 },
    LateBy { _ms: f64 },
    Tried { _at: f64 },
    Off,
}

#[derive(Deserialize)]
struct Closure {
    _since: f64,
    refused_at: f64,
    refused_sent: f64,
    _closed_at: f64,
    reopens: f64,
    stated: bool,
    depth: u32,
    _rest: (f64, u32, u32, Option<(f64, u32)>),
}

impl From<Blind> for super::Blind {
    fn from(Blind(streak, learnt, is_wary): Blind) -> Self {
        Self { streak, model: learnt.map(|learnt| Box::new(learnt.into())), is_wary, toll: Default::default() }
    }
}

impl From<Learnt> for Model {
    fn from(Learnt { kind, run, closure, .. }: Learnt) -> Self {
        let (shape, quota, mut runs) = match kind {
            Kind::Window { quota, period_ms, ledger, .. } => {
                let runs = ledger.after(LONG_AGO).map(|(time, calls)| Run::new(time, time, calls as u32));
                (Shape::Sliding { period: period_ms, delayed: false }, quota, runs.collect())
            }
            Kind::Steady { per_ms, horizon, served, burst, next_turn, .. } => {
                let part = served / horizon;
                let spacing = 1.0 / (per_ms * (1.0 + part * part * part / 3.0));
                // The bucket was kept at least half full.
                let (quota, last) = ((burst / 2.0).floor().max(1.0), next_turn - spacing);
                (Shape::Bucket { spacing }, quota, vec![Run::new(last, last, quota as u32)])
            }
            Kind::Crowd { most, .. } => (Shape::Crowd, most.into(), vec![Run::new(run.0, run.0, 1)]),
        };
        runs.retain(|run: &Run| run.calls > 0);
        let echo_ms = (closure.refused_at - closure.refused_sent).max(0.1);
        let wait_ms = if closure.stated { closure.reopens - closure.refused_at } else { 0.0 };
        let (sent, depth) = (closure.refused_sent, closure.depth);
        let refusal = Refusal { sent, trip_ms: echo_ms as f32, wait_ms: wait_ms as f32, depth, count: 1 };
        let guess =
            Guess { served: quota, refused: quota + 1.0, closed_until: closure.reopens, ..Guess::new(shape, NEVER) };
        Model::new(History { runs, refusals: vec![refusal] }, 1.0, Default::default(), closure.refused_at)
            .assuming(guess, echo_ms)
    }
}
