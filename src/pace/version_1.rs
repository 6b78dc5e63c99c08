//! A record of version 1. It differs in what it holds of unstated limits.

use serde::Deserialize;

use super::blind::{self, Laneless, Streak};
use super::block::Block;
use super::flights::Flights;
use super::lane::Lane;
use super::ramp::Ramp;
use super::ration::Ration;
use super::routes::Routes;
use super::server_clock::ServerClock;

/// What a store holds under version 1.
#[derive(Deserialize)]
pub struct Record {
    origin: String,
    account: u32,
    time: f64,
    clock_lead: f64,
    server_clock: ServerClock,
    ramp: Ramp,
    flights: Flights,
    routes: Routes,
    lanes: Vec<Lane<blind::Version1>>,
    joined: Vec<(u32, u32)>,
    last_id: u32,
    block: Option<Block>,
    pauses: Vec<(u64, Block)>,
    rations: Vec<Ration>,
    streak: Streak,
}

impl From<Record> for super::Record {
    fn from(old: Record) -> Self {
        Self {
            origin: old.origin,
            account: old.account,
            time: old.time,
            clock_lead: old.clock_lead,
            server_clock: old.server_clock,
            ramp: old.ramp,
            flights: old.flights,
            routes: old.routes,
            lanes: old.lanes.into_iter().map(migrate).collect(),
            joined: old.joined,
            last_id: old.last_id,
            block: old.block,
            pauses: old.pauses,
            rations: old.rations,
            laneless: Laneless { streak: old.streak, history: Default::default() },
        }
    }
}

fn migrate(old: Lane<blind::Version1>) -> Lane {
    Lane {
        id: old.id,
        counter: old.counter,
        closed: old.closed,
        block: old.block,
        gauges: old.gauges,
        blind: old.blind.into(),
        concurrency: old.concurrency,
        sent: old.sent,
        last_sent: old.last_sent,
        last_route: old.last_route,
        last_refused: old.last_refused,
        round_trip_ms: old.round_trip_ms,
        quickest_ms: old.quickest_ms,
    }
}
