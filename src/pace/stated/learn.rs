//! What a gauge learns from an answer: its count, what a call costs, and who else spends it.

use super::{Answer, Charge, Fall, Gauge, NEVER, Proportion, Sight};
use crate::pace::traffic::{Traffic, counted_by};
use crate::reading::{StatedLimit, Unit};

/// For how many windows others are expected back after they were last seen.
const OTHERS_WINDOWS: f64 = 3.0;
/// Some servers state whichever of several limits is nearest. Sizes that differ by this factor are taken for two.
const OTHER_LIMIT: f64 = 4.0;
/// A smaller limit cannot spare a slot, in case a count of nothing only means that its call was free.
const LEAST_MISCOUNTED: f64 = 5.0;
/// A trip that opens a connection to a far server takes up to so long.
const CONNECTING_MS: f64 = 650.0;

impl Gauge {
    /// Takes in an answer. Returns whether this limit accounts for a refusal.
    pub fn settle(&mut self, answer: &Answer, charges: &[Charge], traffic: &Traffic) -> bool {
        let report = answer.report;
        // A slow answer can state a size that has changed since.
        let is_overtaken = self.sight.is_some_and(|sight| sight.sent > report.sent);
        let is_current = |stated: &&StatedLimit| !is_overtaken || stated.limit.is_none_or(|size| size == self.size);
        let stated = answer.limits.iter().find(|stated| self.follows(stated)).filter(is_current);
        if let Some(stated) = stated {
            self.read_terms(stated, answer);
        }
        let charge = self.charge_in(charges).unwrap_or_else(|| self.charge_late(answer, traffic));
        let exhausted = match stated {
            Some(stated) if self.unit == Unit::Requests => stated.remaining < Some(charge.amount),
            Some(stated) => stated.remaining < Some((3.0 * charge.amount).max(self.size / 10.0)),
            None => self.room(traffic, report.now).is_some_and(|room| room.seen < charge.amount),
        };
        if answer.refused {
            self.ledger.refund(report.sent, charge.amount);
        }
        let was_counted = !answer.refused && (self.counts_faults || !answer.reading.verdict.is_fault());
        if let Some(stated) = stated {
            self.read_count(stated, answer, &charge, traffic);
        } else if let Some(sight) = self.sight.as_mut().filter(|sight| charge.mark > sight.mark && was_counted) {
            sight.remaining = (sight.remaining - charge.amount).max(0.0);
        }
        if let (0, Some(sight), None) = (self.flying as u64, self.sight, self.refill) {
            self.trim_to(&sight, 0.0, report.now);
        }
        if answer.refused && exhausted {
            self.counts_faults |= !charge.borrowed && charge.witness.is_some();
            self.doubt(answer, &charge, traffic);
        }
        if let Some(window) = self.window_ms() {
            let oldest = self.sight.map_or(report.sent, |sight| sight.counted.min(report.sent));
            self.ledger.forget_before(oldest - traffic.round_trip_ms - 1.1 * window);
        }
        answer.refused && exhausted && self.is_dated() && !self.is_often_wrong()
    }

    /// Takes all that the server has counted for our own, since calls have gone unreported. Returns how many they were.
    pub fn claim_unreported(&mut self, answer: &Answer, charges: &[Charge]) -> f64 {
        let stated = answer.limits.iter().find(|stated| self.follows(stated) && !answer.refused);
        let used = stated.and_then(|stated| Some(stated.limit.unwrap_or(self.size) - stated.remaining?));
        let ours = self.used(answer.report.sent) + f64::from(self.charge_in(charges).is_none());
        let unreported = used.map_or(0.0, |used| (used - ours).floor().max(0.0));
        if unreported > 0.0 {
            self.spend_late(answer.report.sent, unreported);
        }
        unreported
    }

    fn read_terms(&mut self, stated: &StatedLimit, answer: &Answer) {
        let remaining = stated.remaining.unwrap_or(0.0);
        let at_least = remaining + if answer.refused { 0.0 } else { 1.0 };
        let size = stated.limit.filter(|&size| size >= remaining).unwrap_or(self.size.max(at_least));
        if size != self.size && stated.limit.is_some() {
            (self.refill, self.base, self.proportion) = (None, None, Proportion::UNTESTED);
            // A busy sliding window never shows its length again, so that is kept unless this is another limit.
            if size.max(self.size) >= OTHER_LIMIT * size.min(self.size) {
                (self.span_ms, self.rounds_up) = (0.0, false);
            }
        }
        self.size = size;
        self.stated_window_ms = stated.window_ms.filter(|&window| window > 0.0).or(self.stated_window_ms);
    }

    /// Counts a call that was sent before this gauge was known to cover it.
    fn charge_late(&mut self, answer: &Answer, traffic: &Traffic) -> Charge {
        let amount = self.amount(answer.ask);
        if self.spent == 0.0 && traffic.in_flight > 0 {
            self.flying = f64::from(traffic.in_flight) * amount;
        }
        let mark = self.spent - self.flying + amount;
        self.spend_late(answer.report.sent, amount);
        Charge { gauge: self.id, amount, mark, behind: self.spent, borrowed: false, scout: false, witness: None }
    }

    /// The window's first sight may hold it already, so it must not pass for slots that came back.
    fn spend_late(&mut self, time: f64, amount: f64) {
        self.spend(time, amount);
        self.base.iter_mut().for_each(|base| base.1 += amount);
    }

    #[inline(never)]
    fn read_count(&mut self, stated: &StatedLimit, answer: &Answer, charge: &Charge, traffic: &Traffic) {
        let report = answer.report;
        let see = |gauge: &Gauge| {
            let window_ms = gauge.window_ms().unwrap_or(NEVER);
            let counted = counted_by(report, traffic.quickest_ms, window_ms, CONNECTING_MS);
            // Once slots have come back in time, and never late, a usual round trip was spent in the server.
            let is_trusted = gauge.confirmed && gauge.stretch == 0.0;
            let counted = if is_trusted { counted.min(traffic.likely_counted_by(report, window_ms)) } else { counted };
            Sight::new(stated, answer, counted, charge.mark, gauge.truncates)
        };
        let first_look = see(self);
        // A refusal whose reset has passed.
        self.truncates |=
            answer.refused && first_look.reset.is_some() && first_look.span_ms == 0.0 && first_look.remaining < 1.0;
        let span_ms = see(self).span_ms;
        if span_ms > self.span_ms {
            // Whatever showed that the window is shorter than the old span was wrong.
            (self.span_ms, self.rounds_up) = (span_ms, false);
        }
        let sight = see(self);
        self.spread_if_carried_over(&sight);
        if !answer.refused {
            self.ledger.postpone(report.sent, sight.counted, charge.amount, self.window_ms().unwrap_or(1_000.0));
            self.learn_returns(&sight, stated, answer, charge);
        }
        self.compare(&sight, answer, charge, traffic);
        let last = self.sight;
        let is_latest = last.is_none_or(|last| self.follows_on(&sight, &last));
        if !answer.refused {
            self.learn_fall(&sight, is_latest, stated.cost.or(self.given_cost(answer.ask)), charge);
        }
        if is_latest {
            self.sight = Some(sight);
            let is_full = self.refill.is_some() && self.size - sight.remaining <= 2.0 * charge.amount;
            let has_ended = |base: &Sight| {
                self.refill.is_none()
                    && (sight.resets_after(base) && !base.pending_at(sight.answered)
                        || sight.remaining > base.remaining)
            };
            if is_full || self.base.is_none_or(|base| has_ended(&base.0)) {
                self.base = Some((sight, self.spent));
            }
        }
        let spent_again = sight.remaining < charge.amount && last.is_some_and(|last| !sight.resets_after(&last));
        let unenforced = !answer.refused && charge.borrowed && spent_again && self.refill.is_none();
        self.overdrawn = if unenforced { self.overdrawn.saturating_add(1) } else { 0 };
    }

    /// Lowers our own count to a sight's, and `overlap` more.
    fn trim_to(&mut self, sight: &Sight, overlap: f64, now: f64) {
        self.counts_late |= sight.remaining >= self.size && self.size >= LEAST_MISCOUNTED;
        let most = self.size - sight.remaining + overlap + f64::from(self.counts_late);
        self.ledger.trim(now - self.window_ms().unwrap_or(NEVER), most);
    }

    /// Whether the server counted one call after another. Of calls that overlapped, the one that shows less was.
    fn follows_on(&self, sight: &Sight, last: &Sight) -> bool {
        let now = sight.answered;
        let level = |sight: &Sight| sight.remaining + self.came_back(sight, now);
        let opens_after = |one: &Sight, other: &Sight| {
            self.refill.is_none() && one.resets_after(other) && !other.pending_at(now) && one.mark > other.mark
        };
        sight.sent >= last.counted.max(last.answered.min(last.sent + 500.0))
            || opens_after(sight, last)
            || (!opens_after(last, sight) && level(sight) <= level(last))
    }

    /// Measures how far the count falls for each call. `cost` is this call's, if the server or the caller says.
    fn learn_fall(&mut self, sight: &Sight, is_latest: bool, cost: Option<f64>, charge: &Charge) {
        let overlap = self.overlap(charge) / charge.amount.max(1.0);
        let in_requests = self.unit == Unit::Requests;
        match (self.sight, cost.filter(|_| !in_requests)) {
            (_, Some(cost)) => self.fall.note(cost, 1.0, overlap),
            // The first count may hold what others spent, so it soon weighs little.
            (None, None) if !in_requests => {
                self.fall.note((self.size - sight.remaining).min(self.size / 10.0), 1.0, overlap)
            }
            (Some(last), None) => {
                let back = self.refill.map_or(self.came_back(&last, sight.counted), |refill| {
                    (sight.counted - last.counted) * refill.per_ms
                });
                let fall = (last.remaining + back).min(self.size) - sight.remaining;
                let same_window = self.refill.is_some() || (!sight.resets_after(&last) && !last.resets_after(sight));
                if same_window && (fall >= 0.0 || !is_latest || self.refill.is_some()) {
                    self.fall.note(
                        if is_latest { fall } else { 0.0 },
                        if in_requests { charge.amount } else { 1.0 },
                        overlap,
                    );
                }
            }
            (None, None) => {}
        }
    }

    /// What other calls took that were in flight with this one.
    fn overlap(&self, charge: &Charge) -> f64 {
        (self.spent - charge.mark + charge.behind).max(0.0)
    }

    /// Holds our own count against the server's: the difference came back early, or was spent by others.
    fn compare(&mut self, sight: &Sight, answer: &Answer, charge: &Charge, traffic: &Traffic) {
        let (now, sent) = (sight.answered, sight.sent);
        let used = self.size - sight.remaining;
        let overlap = self.overlap(charge);
        let window = self.window_ms().unwrap_or(NEVER);
        let ours = match &mut self.refill {
            Some(refill) => {
                let (debt, refilled) = (refill.debt(now), (now - sent) * refill.per_ms);
                refill.set_debt(debt.max(used - refilled).min(used + overlap), now);
                debt + refilled + 1.0
            }
            None => {
                let ours = self.ledger.since(sent - window);
                self.trim_to(sight, overlap, now);
                ours
            }
        };
        self.unexplained = self.unit == Unit::Requests && used - ours >= 1.0 + f64::from(traffic.own_strangers);
        if self.unexplained && self.puts_down_to_a_drip(sight, used - ours, charge, answer) {
            return;
        }
        if self.unexplained && used - ours >= 1.0 + f64::from(traffic.strangers) {
            if !self.shows_others(now) {
                self.fall = Fall::CROWDED;
            }
            self.others_until = now + OTHERS_WINDOWS * if window < NEVER { window } else { 1_000.0 };
        } else if charge.borrowed && !answer.refused {
            self.confirmed = true;
            self.stretch *= 1.0 - 0.1 / self.size.max(1.0);
        }
    }
}
