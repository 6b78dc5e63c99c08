//! A limit that the server states: how much of it is left now, and when more comes back.
//!
//! Two counts are kept, and the lower holds. One is our own: the size, less what we sent in the last window. The other
//! is the server's: its latest `Remaining`, less what was sent since, plus what has come back since.

mod drip;
mod fall;
mod learn;
mod refill;
mod returns;
mod room;
mod rounding;
mod scout;
mod sight;
mod trailing;
mod turn;
mod weighted;

use serde::{Deserialize, Serialize};

use self::fall::Fall;
use self::refill::{Proportion, Refill};
use self::sight::Sight;
use super::ledger::Ledger;
use super::traffic::Traffic;
use super::{Ask, LONG_AGO, LimitView, NEVER, Report};
use crate::read::words::folded;
use crate::reading::{Reading, StatedLimit, Unit};

/// A slow call's slot can be due before its answer has shown how late it was counted, so this much is allowed for.
const JITTER_MS: f64 = 10.0;

/// An answer, with the call that it belongs to.
#[derive(Clone, Copy)]
pub struct Answer<'a> {
    pub ask: &'a Ask,
    pub report: &'a Report<'a>,
    pub reading: &'a Reading,
    /// Those of its limits that are worth following.
    pub limits: &'a [StatedLimit],
    /// The least and the most by which the server's clock is ahead of the record's.
    pub lead: (f64, f64),
    pub refused: bool,
}

/// What one call took from one gauge.
#[derive(Clone, Copy, Debug)]
pub struct Charge {
    gauge: u32,
    amount: f64,
    /// The gauge's total spending, this call included.
    mark: f64,
    /// What was in flight before it.
    behind: f64,
    /// It spent a slot that no answer had shown yet.
    borrowed: bool,
    /// It was the last slot, kept back to see whether others return before the reset.
    scout: bool,
    /// An earlier answer, and the most that could be left for this call if nothing had come back since.
    witness: Option<(Sight, f64)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gauge {
    id: u32,
    name: String,
    unit: Unit,
    size: f64,
    fall: Fall,
    stated_window_ms: Option<f64>,
    /// The furthest that a reset has been, which is the window if that is not stated.
    span_ms: f64,
    /// The span at which a scout or a refusal showed that nothing comes back early.
    scouted_span_ms: f64,
    /// The window is a second shorter than `span_ms`, because the server rounds its resets up.
    rounds_up: bool,
    /// The server rounds its resets down.
    truncates: bool,
    /// Each slot comes back a window after its call, even before the reset.
    rolling: bool,
    /// The part of a window that is waited on top, after slots came back later than expected.
    stretch: f64,
    /// Slots have been seen to come back when expected.
    confirmed: bool,
    /// Set if it is a token bucket.
    refill: Option<Refill>,
    proportion: Proportion,
    /// How often it was wrongly taken for one.
    misreads: u8,
    ledger: Ledger,
    spent: f64,
    flying: f64,
    sight: Option<Sight>,
    /// The window's first sight and the spending by then, against which returns are measured.
    base: Option<(Sight, f64)>,
    last_borrowed: f64,
    /// Until when others are taken to spend it too.
    others_until: f64,
    /// An answer has shown nothing as spent, so counts may leave out the call that they answer.
    #[serde(skip)]
    counts_late: bool,
    /// A slot that its count had shown was refused, so a fault that shows no count may have spent one.
    #[serde(skip)]
    counts_faults: bool,
    /// The last answer showed more spending than the calls known to be under it.
    unexplained: bool,
    /// Calls that were served in a row although nothing remained.
    overdrawn: u32,
}

impl Gauge {
    pub fn can_follow(stated: &StatedLimit) -> bool {
        stated.remaining.is_some() && stated.unit != Unit::Concurrency
    }

    pub fn new(id: u32, stated: &StatedLimit) -> Self {
        Self {
            id,
            name: stated.name.clone(),
            unit: stated.unit.clone(),
            size: 0.0,
            fall: Fall::default(),
            stated_window_ms: None,
            span_ms: 0.0,
            scouted_span_ms: -1.0,
            rounds_up: false,
            truncates: false,
            rolling: false,
            stretch: 0.0,
            confirmed: false,
            refill: None,
            misreads: 0,
            proportion: Proportion::UNTESTED,
            ledger: Ledger::default(),
            spent: 0.0,
            flying: 0.0,
            sight: None,
            base: None,
            last_borrowed: LONG_AGO,
            others_until: LONG_AGO,
            counts_late: false,
            counts_faults: false,
            unexplained: false,
            overdrawn: 0,
        }
    }

    pub fn inherit(&mut self, earlier: &Gauge) {
        if earlier.id == self.id {
            (self.counts_late, self.counts_faults) = (earlier.counts_late, earlier.counts_faults);
        }
    }

    pub fn follows(&self, stated: &StatedLimit) -> bool {
        stated.name == self.name && stated.unit == self.unit && stated.remaining.is_some()
    }

    /// How long after a call its slot is back.
    pub fn window_ms(&self) -> Option<f64> {
        if let Some(refill) = &self.refill {
            return Some(self.size / refill.per_ms);
        }
        let measured = self.span_ms - if self.rounds_up { 1_000.0 } else { 0.0 };
        Some(self.stated_window_ms.unwrap_or(measured) * (1.0 + self.stretch)).filter(|&window| window > 0.0)
    }

    pub fn calls_in_window(&self) -> f64 {
        self.size / self.usual_cost()
    }

    /// Whether it falls by one for such a call.
    pub fn counts_only_calls(&self, ask: &Ask) -> bool {
        self.unit == Unit::Requests && self.given_cost(ask).is_none()
    }

    pub fn counted_at(&self) -> f64 {
        self.sight.map_or(LONG_AGO, |sight| sight.answered)
    }

    pub fn shows_others(&self, now: f64) -> bool {
        now < self.others_until
    }

    pub fn may_cover_more(&self, now: f64) -> bool {
        self.unexplained || self.shows_others(now)
    }

    pub fn charge(&mut self, ask: &Ask, traffic: &Traffic, now: f64) -> Charge {
        let amount = self.amount(ask);
        let room = self.room(traffic, now);
        let borrowed = room.as_ref().is_some_and(|room| room.seen < amount);
        let scout = room.is_some_and(|room| self.is_last_slot(&room, amount, now))
            && self.scout_at(now).is_some_and(|at| at <= now);
        if borrowed {
            self.last_borrowed = now;
        }

        let witness = self.base.zip(self.sight).map(|((base, spent), sight)| {
            let answered_since = (self.spent - self.flying - spent).max(0.0);
            (base, if scout { sight.remaining } else { sight.remaining.min(base.remaining - answered_since) })
        });
        let behind = self.flying;
        self.flying += amount;
        let is_unanswered_for_long = self.refill.is_none() && traffic.is_slow(self.window_ms());
        self.spend(now + if is_unanswered_for_long { JITTER_MS } else { 0.0 }, amount);
        Charge { gauge: self.id, amount, mark: self.spent, behind, borrowed, scout, witness }
    }

    /// A call is no longer in flight. `in_flight` others are.
    pub fn land(&mut self, charges: &[Charge], in_flight: u32, counted: bool) {
        let amount = self.charge_in(charges).map_or(0.0, |charge| charge.amount);
        self.flying = if self.unit == Unit::Requests || in_flight == 0 {
            f64::from(in_flight)
        } else {
            (self.flying - amount).max(0.0)
        };
        // What the server may not have counted must not pass for a slot that came back.
        self.base.iter_mut().filter(|_| !counted).for_each(|base| base.1 += amount);
    }

    /// A call's route is not under this limit after all. If it has one of its own, its answers misled this gauge.
    pub fn part(&mut self, charges: &[Charge], sent: f64, misled: bool) {
        if misled {
            (self.scouted_span_ms, self.rolling, self.stretch, self.base) = (-1.0, false, 0.0, None);
            (self.refill, self.proportion, self.fall) = (None, Proportion::UNTESTED, Fall::default());
        }
        if let Some(charge) = self.charge_in(charges) {
            self.ledger.refund(sent, charge.amount);
        }
    }

    pub fn resembles(&self, other: &Gauge, now: f64) -> bool {
        let resets = |gauge: &Gauge| gauge.sight.and_then(|sight| sight.reset).filter(|reset| reset.latest > now);
        let together = resets(self).zip(resets(other)).is_none_or(|(ours, theirs)| {
            self.refill.is_some() || other.refill.is_some() || (ours.latest - theirs.latest).abs() <= 2_000.0
        });
        self.name == other.name && self.unit == other.unit && self.size == other.size && together
    }

    /// Takes over what another gauge of the same counter knows.
    pub fn absorb(&mut self, other: &Gauge) {
        self.ledger.absorb(&other.ledger);
        self.flying += other.flying;
        self.spent += other.flying;
        self.span_ms = self.span_ms.max(other.span_ms);
        // What looked like others' spending was each other's.
        (self.others_until, self.unexplained, self.fall, self.base) = (LONG_AGO, false, Fall::default(), None);
        let is_later = |theirs: &Sight, ours: Sight| {
            theirs.sent >= ours.answered || (ours.sent < theirs.answered && theirs.remaining < ours.remaining)
        };
        if let Some(theirs) = other.sight.filter(|theirs| self.sight.is_none_or(|ours| is_later(theirs, ours))) {
            self.sight = Some(Sight { mark: self.spent - self.flying, ..theirs });
        }
    }

    pub fn describe(&self, view: LimitView, traffic: &Traffic, now: f64) -> LimitView {
        let reset = self.sight.and_then(|sight| sight.reset).map(|reset| reset.latest);
        let passed = reset.is_some_and(|reset| reset <= now) && self.refill.is_none();
        let left = self.room(traffic, now).map(|room| if passed { room.own.max(1.0) } else { room.left() });
        LimitView {
            name: self.name.clone(),
            unit: if let Unit::Other(unit) = &self.unit { unit.clone() } else { view.unit.clone() },
            limit: Some(self.size),
            remaining: left.map(|left| left.max(0.0).floor()),
            reset_in_ms: reset.filter(|&reset| reset > now).map(|reset| (reset - now).ceil()),
            source: "stated",
            ..view
        }
    }

    fn charge_in(&self, charges: &[Charge]) -> Option<Charge> {
        charges.iter().copied().find(|charge| charge.gauge == self.id)
    }

    fn given_cost(&self, ask: &Ask) -> Option<f64> {
        let is_ours = |given: &str| match &self.unit {
            Unit::Other(unit) => folded(unit) == given,
            _ => given == "requests",
        };
        ask.cost.iter().find(|cost| is_ours(&cost.0)).map(|cost| cost.1)
    }

    fn usual_cost(&self) -> f64 {
        self.fall.per_call().filter(|_| self.unit != Unit::Requests).unwrap_or(1.0)
    }

    /// How many requests are spent for each of ours, by us and by others.
    fn crowding(&self, now: f64) -> f64 {
        let crowded = self.unit == Unit::Requests && self.shows_others(now);
        self.fall.per_call().filter(|_| crowded).map_or(1.0, |fall| fall.max(1.0))
    }

    /// What a call takes. One that could never fit waits for the whole allowance, and lets the server judge.
    fn amount(&self, ask: &Ask) -> f64 {
        self.given_cost(ask).unwrap_or(self.usual_cost()).min(self.size.max(1.0))
    }

    fn spend(&mut self, time: f64, amount: f64) {
        self.spent += amount;
        match &mut self.refill {
            Some(refill) => refill.spend(time, amount),
            None => self.ledger.add(time, amount, self.window_ms().unwrap_or(1_000.0)),
        }
    }
}
