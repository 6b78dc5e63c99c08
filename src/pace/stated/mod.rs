//! A limit that the server states: how much of it is left now, and when more comes back.
//!
//! Two counts are kept, and the lower holds. One is our own: the size, less what we sent in the last window. The other
//! is the server's: its latest `Remaining`, less what was sent since, plus what has come back since.

mod learn;
mod refill;
mod sight;

use serde::{Deserialize, Serialize};

use self::refill::Refill;
use self::sight::Sight;
use super::ledger::Ledger;
use super::{Ask, Hold, LONG_AGO, LimitView, NEVER, Report, Turn};
use crate::decide::LONGEST_WAIT_MS;
use crate::options::unit_name;
use crate::reading::{Reading, StatedLimit, Unit};
use crate::reason::Reason;

/// How long after a count of zero with no reset the next call tries its luck.
const UNDATED_PAUSE_MS: f64 = 250.0;
/// The shortest time after which a scout looks for slots that came back early.
const SOONEST_SCOUT_MS: f64 = 250.0;
/// In a longer window, the second lost to a rounded reset is not worth a scout.
const LONGEST_SCOUTED_MS: f64 = 31_000.0;

/// What a lane has under way.
#[derive(Clone, Copy, Debug)]
pub struct Traffic {
    pub in_flight: u32,
    /// Calls in flight on routes that may turn out to be in this lane.
    pub strangers: u32,
    pub last_sent: f64,
    pub round_trip_ms: f64,
    pub quickest_ms: Option<f64>,
}

impl Traffic {
    /// Holds a call until the next answer.
    pub fn await_answer(&self, now: f64) -> Hold {
        Hold::for_answer(now + self.answer_due_ms(), Reason::Paced)
    }

    /// Whether an answer is still to be expected. A call that hangs must not hold the others for good.
    pub fn expects_answer(&self, now: f64) -> bool {
        self.in_flight + self.strangers > 0 && now < self.last_sent + self.answer_due_ms()
    }

    fn answer_due_ms(&self) -> f64 {
        (4.0 * self.round_trip_ms).max(1_000.0)
    }
}

/// An answer, with the call that it belongs to.
#[derive(Clone, Copy)]
pub struct Answer<'a> {
    pub ask: &'a Ask,
    pub report: &'a Report<'a>,
    pub reading: &'a Reading,
    /// How far the server's clock is ahead of the record's.
    pub lead: f64,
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
}

/// Others who spend the same allowance.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Rivals {
    until: f64,
    /// Our part of the spending.
    share: f64,
    /// What they took between our last two answers.
    stride: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gauge {
    id: u32,
    name: String,
    unit: Unit,
    size: f64,
    /// What a call uses, where the caller does not say, and how many measurements that rests on.
    cost: (f64, u32),
    stated_window_ms: Option<f64>,
    /// The furthest that a reset has been, which is the window if that is not stated.
    span_ms: f64,
    /// The window is a second shorter than `span_ms`, because the server rounds its resets up.
    rounds_up: bool,
    /// The span at which a scout found that nothing comes back early.
    scouted_span_ms: f64,
    /// The part of a window that is waited on top, after slots came back later than expected.
    stretch: f64,
    /// Slots have been seen to come back when expected.
    confirmed: bool,
    /// Set if it is a token bucket.
    refill: Option<Refill>,
    ledger: Ledger,
    spent: f64,
    flying: f64,
    sight: Option<Sight>,
    /// An early sight, against which a refill can be measured.
    base: Option<Sight>,
    /// When one more slot is back, on the server's word.
    promise: f64,
    last_borrowed: f64,
    rivals: Option<Rivals>,
    /// Calls that were served in a row although nothing remained.
    overdrawn: u32,
}

/// How much of a gauge is left.
struct Room {
    /// By our own count.
    own: f64,
    /// By the server's last count, less what was sent since.
    seen: f64,
    /// What has come back since that count.
    credit: f64,
}

impl Room {
    fn left(&self) -> f64 {
        self.own.min(self.seen + self.credit)
    }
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
            cost: (1.0, 0),
            stated_window_ms: None,
            span_ms: 0.0,
            rounds_up: false,
            scouted_span_ms: -1.0,
            stretch: 0.0,
            confirmed: false,
            refill: None,
            ledger: Ledger::default(),
            spent: 0.0,
            flying: 0.0,
            sight: None,
            base: None,
            promise: NEVER,
            last_borrowed: LONG_AGO,
            rivals: None,
            overdrawn: 0,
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
        self.size / self.cost.0
    }

    pub fn shows_others(&self, now: f64) -> bool {
        self.rivals.is_some_and(|rivals| now < rivals.until)
    }

    /// Whether so much is left that calls can open up without care.
    pub fn has_plenty(&self, in_flight: u32) -> bool {
        self.sight.is_some_and(|sight| sight.remaining / self.cost.0 > 8.0 * f64::from(in_flight + 4))
    }

    pub fn hold(&self, ask: &Ask, traffic: &Traffic, turn: &Turn) -> Option<Hold> {
        let (now, amount) = (turn.now, self.amount(ask));
        let room = self.room(traffic, now)?;
        let promised = now >= self.promise;
        if room.left() >= amount {
            return self.caution(&room, amount, traffic, turn).filter(|hold| hold.awaits_answer || !promised);
        }
        if promised {
            return None;
        }
        let until = self.turn_for(amount, &room, now).min(self.promise).min(self.blind_scout_at());
        if until - now <= turn.patience_ms.max(LONGEST_WAIT_MS) {
            // Calls in flight may yet show more room, but only their answers' time is saved by that.
            let firm = self.sight.is_some_and(|sight| sight.reset.is_some()) || self.refill.is_some();
            return (until > now).then_some(Hold { firm, ..Hold::guess(until, Reason::Paced) });
        }
        // A count of zero with a far reset, or none, is checked by a real call.
        if traffic.expects_answer(now) && traffic.in_flight + traffic.strangers > self.overdrawn {
            return Some(traffic.await_answer(now));
        }
        let undated =
            self.sight.filter(|sight| sight.reset.is_none() && self.window_ms().is_none() && self.overdrawn == 0);
        undated
            .map(|sight| Hold::guess(sight.answered + UNDATED_PAUSE_MS, Reason::Paced))
            .filter(|hold| hold.until > now)
    }

    /// Reasons to hold a call although there seems to be room for it.
    fn caution(&self, room: &Room, amount: f64, traffic: &Traffic, turn: &Turn) -> Option<Hold> {
        let now = turn.now;
        let flying = self.flying + f64::from(traffic.strangers) * self.cost.0;
        let quick = self.window_ms().is_none_or(|window| traffic.round_trip_ms < window / 4.0);
        let rivals = self.rivals.filter(|rivals| now < rivals.until);
        if traffic.expects_answer(now) && quick {
            // Slots that no answer has shown are spent a few at a time, in case somebody else took them first.
            let trusted = if rivals.is_some() {
                0.0
            } else if self.confirmed {
                self.size / 3.0
            } else {
                0.0
            };
            let unseen = room.seen + trusted < amount && self.refill.is_none();
            let greedy = rivals.is_some_and(|rivals| flying + amount > room.left() * rivals.share * rivals.share);
            if unseen || greedy {
                return Some(traffic.await_answer(now));
            }
        }
        if let Some(rivals) = rivals {
            // They will have taken the last slots before our next call arrives.
            let taken = room.left() < amount + rivals.stride && self.refill.is_none();
            return (taken && self.promise < NEVER).then(|| Hold::guess(self.promise, Reason::Paced));
        }
        let last_slot = room.left() < 2.0 * amount && room.credit < amount;
        let wanted = turn.backlog || traffic.in_flight > 0 || self.last_borrowed > LONG_AGO;
        let scout_at = self.scout_at().filter(|_| last_slot && wanted && quick)?;
        if traffic.expects_answer(now) {
            return Some(traffic.await_answer(now));
        }
        (scout_at > now).then(|| Hold::guess(scout_at, Reason::Paced))
    }

    /// When to spend the last slot, to see whether others have come back before the stated reset.
    fn scout_at(&self) -> Option<f64> {
        let sight = self.sight?;
        let settled = self.refill.is_some() || self.rounds_up || self.scouted_span_ms == self.span_ms;
        let in_doubt = self.span_ms <= 1_000.0 || (sight.rounded && self.stated_window_ms.is_none());
        if settled || !in_doubt || self.span_ms > LONGEST_SCOUTED_MS || self.unit != Unit::Requests {
            return None;
        }
        let oldest = self.ledger.reaches(sight.counted - self.window_ms().unwrap_or(NEVER), 1.0);
        let at = oldest + (self.span_ms - 1_000.0).max(SOONEST_SCOUT_MS);
        (at < sight.reset.map_or(NEVER, |reset| reset.latest)).then_some(at)
    }

    /// A limit of one has no slot to keep, so its scout risks a refusal.
    fn blind_scout_at(&self) -> f64 {
        let risked = self.size < 2.0 && self.last_borrowed > LONG_AGO && self.span_ms > 1_000.0 && self.flying == 0.0;
        self.scout_at().filter(|_| risked).unwrap_or(NEVER)
    }

    /// The earliest that a call can go with `ahead` others like it before it.
    pub fn turn_of(&self, ask: &Ask, ahead: f64, traffic: &Traffic, now: f64) -> f64 {
        let dated = self.sight.is_some_and(|sight| sight.reset.is_some()) || self.refill.is_some();
        let (Some(room), Some(window), true) = (self.room(traffic, now), self.window_ms(), dated) else {
            return now;
        };
        let amount = self.amount(ask);
        let short = (ahead + 1.0) * amount - room.left().max(0.0);
        if short <= 0.0 {
            return now;
        }
        let first = self.turn_for(room.left().max(0.0) + amount, &room, now).min(self.promise).max(now);
        let rounds = (short - amount) / self.size;
        let turn = first + window * if self.refill.is_some() { rounds } else { rounds.floor() };
        // A far reset is not taken on trust.
        if first - now > LONGEST_WAIT_MS { now } else { turn }
    }

    pub fn charge(&mut self, ask: &Ask, traffic: &Traffic, now: f64) -> Charge {
        let amount = self.amount(ask);
        let borrowed = self.room(traffic, now).is_some_and(|room| room.seen < amount);
        if borrowed {
            self.last_borrowed = now;
            // If this call's answer is lost, another has to find out.
            self.promise = now + traffic.answer_due_ms().max(self.window_ms().unwrap_or(0.0));
        }
        let behind = self.flying;
        self.flying += amount;
        self.spend(now, amount);
        Charge { gauge: self.id, amount, mark: self.spent, behind, borrowed }
    }

    /// A call is no longer in flight. `in_flight` others are.
    pub fn land(&mut self, charges: &[Charge], in_flight: u32) {
        let amount = self.charge_in(charges).map_or(0.0, |charge| charge.amount);
        self.flying = if self.unit == Unit::Requests || in_flight == 0 {
            f64::from(in_flight)
        } else {
            (self.flying - amount).max(0.0)
        };
    }

    /// A call was not counted by this limit after all.
    pub fn refund(&mut self, charges: &[Charge], sent: f64) {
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
        self.span_ms = self.span_ms.max(other.span_ms);
        // What looked like others' spending was each other's.
        self.rivals = None;
        if let Some(theirs) =
            other.sight.filter(|theirs| self.sight.is_none_or(|ours| theirs.remaining < ours.remaining))
        {
            self.sight = Some(Sight { mark: self.spent - other.flying, ..theirs });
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
            Unit::Other(unit) => unit_name(unit) == given,
            _ => given == "requests",
        };
        ask.cost.iter().find(|cost| is_ours(&cost.0)).map(|cost| cost.1)
    }

    /// What a call takes. One that could never fit waits for the whole allowance, and lets the server judge.
    fn amount(&self, ask: &Ask) -> f64 {
        self.given_cost(ask).unwrap_or(self.cost.0).min(self.size.max(1.0))
    }

    fn spend(&mut self, time: f64, amount: f64) {
        self.spent += amount;
        match &mut self.refill {
            Some(refill) => refill.spend(time, amount),
            None => self.ledger.add(time, amount, self.window_ms().unwrap_or(1_000.0)),
        }
    }

    fn room(&self, traffic: &Traffic, now: f64) -> Option<Room> {
        let sight = self.sight?;
        let strangers = f64::from(traffic.strangers) * self.cost.0;
        let used = match &self.refill {
            Some(refill) => refill.debt(now),
            None => self.ledger.since(now - self.window_ms().unwrap_or(NEVER)),
        };
        // Calls sent before the sight are in it, unless they were overtaken; our own count covers that case, but
        // knows nothing of what others spend.
        let unseen = if self.shows_others(now) { used } else { self.spent - sight.mark };
        Some(Room {
            own: self.size - used - strangers,
            seen: sight.remaining - self.flying.min(unseen) - strangers,
            credit: self.came_back(sight.counted, now),
        })
    }

    /// How much is expected to come back between two times.
    fn came_back(&self, from: f64, to: f64) -> f64 {
        match (&self.refill, self.window_ms()) {
            (Some(refill), _) => (to - from).max(0.0) * refill.per_ms * self.share(to),
            (None, Some(window)) => self.ledger.between(from - window, to - window),
            (None, None) => 0.0,
        }
    }

    fn share(&self, now: f64) -> f64 {
        self.rivals.filter(|rivals| now < rivals.until).map_or(1.0, |rivals| rivals.share)
    }

    /// When both counts will have `amount` left.
    fn turn_for(&self, amount: f64, room: &Room, now: f64) -> f64 {
        let (own_short, seen_short) = (amount - room.own, amount - room.seen - room.credit);
        match (&self.refill, self.window_ms()) {
            (Some(refill), _) => now + own_short.max(seen_short / self.share(now)) / refill.per_ms + 0.5,
            (None, Some(window)) => self.ledger.reaches(now - window, own_short.max(seen_short)) + window + 0.5,
            (None, None) => NEVER,
        }
    }
}
