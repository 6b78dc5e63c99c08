//! What `limits()` shows of a record.

use serde::{Serialize, Serializer};

use super::flights::Berth;
use super::record::Record;
use super::{Ask, LONG_AGO};

/// One limit, as the caller sees it.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LimitView {
    /// The API's origin.
    pub origin: String,
    /// A digest that tells accounts apart.
    pub account: String,
    /// The routes that are known to be under it. Empty if it is the account's.
    pub routes: Vec<String>,
    /// The server's name for it, if it has several.
    pub name: String,
    /// What it counts.
    pub unit: String,
    /// The size of the allowance.
    #[serde(serialize_with = "figure")]
    pub limit: Option<f64>,
    /// What is thought to be left.
    #[serde(serialize_with = "figure")]
    pub remaining: Option<f64>,
    /// When more comes back.
    #[serde(serialize_with = "figure")]
    pub reset_in_ms: Option<f64>,
    /// What is left of a wait that the server stated.
    #[serde(serialize_with = "figure")]
    pub blocked_for_ms: Option<f64>,
    /// `stated`, `learnt`, `configured`, or `none` where no limit is known.
    pub source: &'static str,
    /// Calls in flight under it, in every process.
    pub in_flight: u32,
    /// Calls that wait for it, in this process.
    pub waiting: usize,
}

/// A whole number is written as one, so that PHP reads an integer.
fn figure<S: Serializer>(number: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    match *number {
        Some(whole) if whole.fract() == 0.0 && whole < 9e15 => serializer.serialize_u64(whole as u64),
        other => other.serialize(serializer),
    }
}

impl Record {
    /// Its limits. `queues` gives a call from each of this process's queues, with the queue's length.
    pub fn limits(&self, queues: &[(&Ask, usize)], now: f64) -> Vec<LimitView> {
        let left_of = |until: f64| (until > now).then(|| (until - now).ceil());
        let waiting_in = |wanted: &dyn Fn(Berth) -> bool| {
            queues.iter().filter(|queue| wanted(self.routes.berth_of(queue.0))).map(|queue| queue.1).sum()
        };
        let account = LimitView {
            origin: self.origin.clone(),
            account: format!("{:08x}", self.account),
            unit: "requests".to_owned(),
            blocked_for_ms: self.block.and_then(|block| left_of(block.until)),
            source: "none",
            in_flight: self.flights.total(),
            waiting: waiting_in(&|_| true),
            ..LimitView::default()
        };
        let mut views = Vec::new();
        for lane in &self.lanes {
            let common = LimitView {
                routes: self.routes.under(lane.berth()).map(|route| route.label.clone()).collect(),
                blocked_for_ms: lane.block.and_then(|block| left_of(block.until)).or(account.blocked_for_ms),
                in_flight: self.flights.count(lane.berth(), LONG_AGO),
                waiting: waiting_in(&|berth| berth == lane.berth()),
                ..account.clone()
            };
            let traffic = self.traffic(lane, now);
            views.extend(lane.gauges.iter().map(|gauge| gauge.describe(common.clone(), &traffic, now)));
            let learnt = lane.blind.allowance(&traffic, now);
            if learnt.is_some() || (lane.gauges.is_empty() && common.blocked_for_ms.is_some()) {
                views.push(LimitView { limit: learnt, source: "learnt", ..common });
            }
        }
        views.extend(self.rations.iter().map(|ration| LimitView {
            limit: Some(ration.requests),
            remaining: Some(ration.remaining(now)),
            reset_in_ms: ration.hold(now).and_then(|hold| left_of(hold.until)),
            source: "configured",
            ..account.clone()
        }));
        let unlisted = account.waiting > views.iter().map(|view| view.waiting).sum();
        if unlisted || (views.is_empty() && account.blocked_for_ms.is_some()) {
            views.push(LimitView { waiting: waiting_in(&|berth| self.place_of(berth).is_none()), ..account });
        }
        views
    }
}
