//! When a gauge lets a call go.

use super::Gauge;
use super::room::Room;
use crate::decide::LONGEST_WAIT_MS;
use crate::pace::traffic::Traffic;
use crate::pace::{Ask, Hold, LONG_AGO, NEVER, Turn};
use crate::reading::Unit;
use crate::reason::Reason;

/// How long after a count of zero with no reset the next call tries its luck.
const UNDATED_PAUSE_MS: f64 = 250.0;
/// In a longer window, a slot that others may have taken is worth trying.
const LONGEST_CONTESTED_MS: f64 = 10_000.0;
/// Where answers are too slow to wait for, the first call of a window goes this far ahead of the rest.
const LEAD_MS: f64 = 150.0;
/// A learnt cost is a little off, which must not leave a call's worth unspent.
const COST_TOLERANCE: f64 = 0.85;
/// Others stop short of the end too, so a call needs a little less room than they usually take.
const TAKEN_MARGIN: f64 = 0.4;
/// Our share goes in so many parts, and in so many if answers are slow.
const PARTS: (f64, f64) = (2.0, 1.3);
/// Among others, answers are waited for if they take up to so many times as long.
const MOST_PATIENCE: f64 = 4.0;

impl Gauge {
    pub fn hold(&self, ask: &Ask, traffic: &Traffic, turn: &Turn) -> Option<Hold> {
        let now = turn.now;
        let is_known = self.unit == Unit::Requests || self.given_cost(ask).is_some();
        let amount = self.amount(ask) * if is_known { 1.0 } else { COST_TOLERANCE };
        let room = self.room(traffic, now)?;
        let promise = self.promise(traffic);
        if room.left() >= amount {
            let hold = self.caution(&room, amount, is_known, traffic, turn)?;
            let until = if hold.awaits_answer { hold.until } else { hold.until.min(promise) };
            return (until > now).then_some(Hold { until, ..hold });
        }
        let returned = Some(self.strangers_return(traffic)).filter(|&at| at > now).unwrap_or(NEVER);
        let until = self.turn_for(amount, &room, now).min(promise).min(returned).min(self.lone_scout_at(now));
        if until - now <= turn.patience_ms.max(LONGEST_WAIT_MS) {
            // An answer to a call in flight may yet show more room.
            let in_doubt = traffic.expects_answer(now) && self.last_borrowed > self.sight?.sent;
            let firm = self.is_dated() && is_known && !in_doubt;
            return (until > now).then_some(Hold {
                firm,
                awaits_answer: in_doubt,
                ..Hold::guess(until, Reason::Paced)
            });
        }
        // A count of zero with a far reset, or none, is checked by a real call.
        if traffic.expects_answer(now) && traffic.in_flight + traffic.strangers > self.overdrawn {
            return Some(traffic.await_answer(now));
        }
        let undated = self.sight.filter(|_| !self.is_dated() && self.overdrawn == 0);
        undated
            .map(|sight| Hold::guess(sight.answered + UNDATED_PAUSE_MS, Reason::Paced))
            .filter(|hold| hold.until > now)
    }

    /// The earliest that a call can go with `ahead` others like it before it.
    pub fn turn_of(&self, ask: &Ask, ahead: f64, traffic: &Traffic, now: f64) -> f64 {
        let (Some(room), Some(window), true) = (self.room(traffic, now), self.window_ms(), self.is_dated()) else {
            return now;
        };
        let (amount, left) = (self.amount(ask), room.left().max(0.0));
        let short = ahead * amount - left;
        let reset = self.sight.and_then(|sight| sight.reset).map_or(NEVER, |reset| reset.latest);
        let first = self.turn_for(left + amount, &room, now).min(reset).max(now);
        // A far reset is not taken on trust.
        if short < 0.0 || first - now > LONGEST_WAIT_MS {
            return now;
        }
        let rounds = short / self.size;
        first + window * if self.refill.is_some() { rounds } else { rounds.floor() }
    }

    pub fn is_dated(&self) -> bool {
        self.sight.is_some_and(|sight| sight.reset.is_some()) || self.refill.is_some()
    }

    /// When one more slot is back, on the server's word. It is good for one call, unless that call's answer is lost.
    fn promise(&self, traffic: &Traffic) -> f64 {
        let Some((sight, reset)) = self.sight.and_then(|sight| Some((sight, sight.reset?))) else { return NEVER };
        if self.flying > 0.0 && self.last_borrowed >= sight.sent {
            // A slow server would have refused that call long before it serves it.
            let due_ms = if traffic.is_slow(self.window_ms()) { 0.0 } else { traffic.answer_due_ms() };
            return reset.latest.max(self.last_borrowed + due_ms.max(self.window_ms().unwrap_or(0.0)));
        }
        reset.latest
    }

    /// Reasons to hold a call although there seems to be room for it.
    fn caution(&self, room: &Room, amount: f64, is_known: bool, traffic: &Traffic, turn: &Turn) -> Option<Hold> {
        let now = turn.now;
        let (others, crowding) = (self.shows_others(now), self.crowding(now));
        if self.refill.is_some() {
            // Slots that stay in a bucket are not lost, so a reserve against error costs next to nothing.
            let reserve = if others || !is_known { self.size / 4.0 } else { (self.size / 10.0).min(2.0 * amount) };
            let wanted = (amount + reserve).min(self.size);
            if turn.behind > 0 && room.left() < wanted {
                return Some(Hold::guess(self.turn_for(wanted, room, now), Reason::Paced));
            }
        }
        // The more that others spend, the longer an answer is worth waiting for.
        let worth_ms = self.window_ms().map(|window| window * crowding.min(MOST_PATIENCE));
        let can_wait = traffic.expects_answer(now) && !traffic.is_slow(worth_ms);
        if can_wait {
            // Slots that no answer has shown are spent a few at a time, in case somebody else took them first.
            let trusted = if self.confirmed && !others && !self.is_often_wrong() { self.size / 3.0 } else { 0.0 };
            let unseen = room.seen + trusted < amount && self.refill.is_none();
            let flying = self.flying + f64::from(traffic.strangers) * self.usual_cost();
            let parts = if is_known { self.parts(crowding, traffic) } else { PARTS.0 };
            let greedy = (others || !is_known) && parts * (flying + amount) > room.left() + flying;
            if unseen || greedy {
                return Some(traffic.await_answer(now));
            }
        } else if let Some(window) = self.window_ms().filter(|_| room.seen < amount && traffic.in_flight > 0) {
            // Even a slow server refuses quickly, which shows that its window is longer than it seemed.
            // Until it is confirmed, the last calls of the window before do not count as having led.
            let from = now - if self.confirmed { window } else { window / 2.0 };
            let until = self.ledger.reaches(from, 1e-3) + LEAD_MS.min(window / 8.0);
            if until > now && until < NEVER {
                return Some(Hold::guess(until, Reason::Paced));
            }
        }
        if !self.is_last_slot(room, amount, now) {
            let is_kept = traffic.is_slow(self.window_ms()) && room.own < 2.0 && !others && self.is_on_trial();
            return is_kept.then(|| self.slow_scout_at(now))?.map(|at| Hold::guess(at, Reason::Paced));
        }
        let wanted = turn.behind > 0 || traffic.in_flight > 0 || self.last_borrowed > LONG_AGO;
        let until = match self.scout_at(now).filter(|_| wanted) {
            Some(_) if can_wait => return Some(traffic.await_answer(now)),
            Some(at) => at,
            // Others will have taken the last slots before our next call arrives.
            None if room.left() < amount * (crowding - TAKEN_MARGIN)
                && self.is_short_window()
                && self.fall.is_measured()
                && self.is_dated() =>
            {
                self.turn_for(room.left() + amount, room, now)
            }
            None => now,
        };
        (until > now && until.min(self.promise(traffic)) - now <= LONGEST_WAIT_MS)
            .then(|| Hold::guess(until, Reason::Paced))
    }

    /// Of how many parts of what is left one may be in flight. It is 1 if others spend only as a window opens.
    fn parts(&self, crowding: f64, traffic: &Traffic) -> f64 {
        let of_share = if traffic.is_slow(self.window_ms()) { PARTS.1 } else { PARTS.0 };
        (of_share * crowding).min(3.0 * crowding - 2.0)
    }

    /// Whether one refusal in each window would add up.
    pub(super) fn is_short_window(&self) -> bool {
        self.refill.is_none() && self.window_ms().is_some_and(|window| window <= LONGEST_CONTESTED_MS)
    }

    pub(super) fn is_last_slot(&self, room: &Room, amount: f64, now: f64) -> bool {
        room.left() < amount * (self.crowding(now) - TAKEN_MARGIN).max(2.0) && room.credit < amount
    }

    /// When both counts will have `amount` left.
    fn turn_for(&self, amount: f64, room: &Room, now: f64) -> f64 {
        let (own_short, seen_short) = (amount - room.own, amount - room.seen - room.credit);
        let (Some(sight), Some(window)) = (self.sight, self.window_ms()) else { return NEVER };
        if let Some(refill) = &self.refill {
            return now + own_short.max(seen_short * self.crowding(now)) / refill.per_ms + 0.5;
        }
        let back =
            |from: f64, short: f64| if short > 0.0 { self.ledger.reaches(from - window, short) + window } else { now };
        let (from, opens) = self.returns_after(&sight);
        let seen_back = if seen_short > 0.0 { back(from, amount - room.seen).max(opens) } else { now };
        back(now, own_short).max(seen_back) + 0.5
    }
}
