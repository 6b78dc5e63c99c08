//! What a gauge learns from an answer: its count, its window, whether it is a bucket, and who else spends it.

use super::{Answer, Charge, Gauge, NEVER, Refill, Rivals, Sight, Traffic};
use crate::pace::lane::counted_by;
use crate::reading::{StatedLimit, Unit};

/// For how many windows others are expected back after they were last seen.
const RIVAL_WINDOWS: f64 = 3.0;
const LEAST_SHARE: f64 = 0.2;
const MOST_STRETCH: f64 = 8.0;

impl Gauge {
    /// Takes in an answer. `alone` says that no other call overlapped it. Returns whether this limit accounts for a
    /// refusal.
    pub fn settle(&mut self, answer: &Answer, charges: &[Charge], traffic: &Traffic, alone: bool) -> bool {
        let report = answer.report;
        let stated = answer.reading.limits.iter().find(|stated| self.follows(stated));
        if let Some(stated) = stated {
            self.read_terms(stated, answer);
        }
        let charge = self.charge_in(charges).unwrap_or_else(|| self.charge_late(answer, traffic));
        let mut counted = counted_by(report, traffic.quickest_ms, self.window_ms().unwrap_or(NEVER));
        let exhausted = match stated {
            Some(stated) => stated.remaining < Some(charge.amount),
            None => self.room(traffic, report.now).is_some_and(|room| room.seen < charge.amount),
        };
        if let Some(stated) = stated {
            let mut sight = Sight::new(stated, answer, counted, charge.mark);
            if sight.span_ms > self.span_ms {
                self.span_ms = sight.span_ms;
                counted = counted_by(report, traffic.quickest_ms, self.window_ms().unwrap_or(NEVER));
                sight.counted = counted;
            }
            if answer.refused {
                self.ledger.refund(report.sent, charge.amount);
            } else {
                self.ledger.postpone(report.sent, counted, charge.amount, self.window_ms().unwrap_or(1_000.0));
                self.learn_cost(&sight, stated, answer, &charge);
                self.learn_refill(&sight, stated, answer, &charge, alone);
            }
            self.compare(&sight, answer, &charge, traffic, alone);
            self.adopt(sight, answer, &charge);
        } else if answer.refused {
            self.ledger.refund(report.sent, charge.amount);
        } else if let Some(sight) = self.sight.as_mut().filter(|sight| charge.mark > sight.mark) {
            sight.remaining = (sight.remaining - charge.amount).max(0.0);
        }
        if answer.refused && exhausted {
            self.doubt(answer, &charge, traffic);
        }
        if let Some(window) = self.window_ms() {
            let oldest = self.sight.map_or(report.sent, |sight| sight.counted.min(report.sent));
            self.ledger.forget_before(oldest - traffic.round_trip_ms - 1.1 * window);
        }
        answer.refused && exhausted && (report.wait_ms.is_some() || self.promise < NEVER)
    }

    /// Whether this gauge's counter could not have given the answer, so that another one did.
    pub fn rules_out(&self, stated: &StatedLimit, answer: &Answer) -> bool {
        let Some(last) = self.sight else { return false };
        let sight = Sight::new(stated, answer, answer.report.sent, 0.0);
        let in_order = answer.report.sent >= last.answered && !answer.refused;
        let same_window = last.pending_at(answer.report.now) && self.refill.is_none();
        let none_back = self.came_back(last.counted, answer.report.now + 1_000.0) < 1.0 || !sight.resets_after(&last);
        stated.limit.is_some_and(|size| size != self.size)
            || (in_order && same_window && none_back && sight.remaining >= last.remaining)
    }

    fn read_terms(&mut self, stated: &StatedLimit, answer: &Answer) {
        let remaining = stated.remaining.unwrap_or(0.0);
        let at_least = remaining + if answer.refused { 0.0 } else { 1.0 };
        let size = stated.limit.filter(|&size| size >= remaining).unwrap_or(self.size.max(at_least));
        if size != self.size && stated.limit.is_some() {
            (self.refill, self.base) = (None, None);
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
        self.spend(answer.report.sent, amount);
        Charge { gauge: self.id, amount, mark, behind: self.spent, borrowed: false }
    }

    /// Learns what a call uses, from the fall of the count between two answers.
    fn learn_cost(&mut self, sight: &Sight, stated: &StatedLimit, answer: &Answer, charge: &Charge) {
        if self.unit == Unit::Requests {
            return;
        }
        let between = self.sight.filter(|last| charge.mark > last.mark && last.remaining < self.size * 0.99);
        let measured = between.and_then(|last| {
            let fall = last.remaining + self.came_back(last.counted, sight.counted) - sight.remaining;
            let same_window = self.refill.is_some() || last.pending_at(sight.answered);
            let weight = (charge.mark - last.mark) / charge.amount;
            (same_window && fall > 0.0).then(|| fall / weight.max(1.0))
        });
        let first = || (self.cost.1 == 0).then_some(self.size - sight.remaining);
        let Some(sample) = stated.cost.or(self.given_cost(answer.ask)).or(measured).or_else(first) else { return };
        let (cost, samples) = self.cost;
        // The first sample may hold what others spent, so the second replaces it.
        let weight = 1.0 / f64::from(samples.clamp(1, 8));
        self.cost = ((cost + (sample - cost) * weight).max(1e-3), samples + 1);
    }

    /// Finds out whether slots come back sooner than a window would give them, and how fast.
    fn learn_refill(&mut self, sight: &Sight, stated: &StatedLimit, answer: &Answer, charge: &Charge, alone: bool) {
        let now = sight.answered;
        let used = self.size - sight.remaining;
        let when_full = sight
            .reset
            .map(|reset| (used - 1.0).max(0.5) / (reset.latest - answer.report.sent).min(sight.span_ms).max(1.0));
        let base = *self.base.get_or_insert(*sight);
        if let Some(per_second) = stated.refill_per_second.filter(|&rate| rate > 0.0) {
            return self.become_bucket(per_second / 1_000.0, false, used, now);
        }
        if let Some(refill) = &mut self.refill {
            let surely_between = charge.mark - charge.behind - base.mark;
            let measured = (sight.remaining - base.remaining + surely_between - 1.0) / (now - base.counted + 50.0);
            let stated_rate = when_full.filter(|_| refill.resets_when_full).unwrap_or(0.0);
            refill.set_debt(refill.debt(now), now);
            refill.per_ms =
                refill.per_ms.max(stated_rate).max(if self.unit == Unit::Requests { measured } else { 0.0 });
            if used <= 2.0 * charge.amount {
                self.base = Some(*sight);
            }
            return;
        }
        let base_used = self.size - base.remaining;
        let precise = !sight.rounded && sight.span_ms % 1_000.0 != 0.0 || base.span_ms >= 10_000.0;
        let proportional =
            used >= 1.5 * base_used && (sight.span_ms * base_used / (base.span_ms * used) - 1.0).abs() < 0.1;
        if answer.ask.refills_evenly || (precise && proportional) {
            let by_window = self.stated_window_ms.map(|window| self.size / window);
            if let Some(rate) = when_full.or(by_window) {
                return self.become_bucket(rate, true, used, now);
            }
        }
        if sight.remaining > base.remaining {
            self.base = Some(*sight);
        }
        if let Some(last) = self.sight.filter(|_| alone && self.unit == Unit::Requests) {
            self.read_scout(sight, &last, when_full);
        }
    }

    /// Judges the answer to a call that nothing overlapped, whose count is therefore exact.
    fn read_scout(&mut self, sight: &Sight, last: &Sight, when_full: Option<f64>) {
        let now = sight.answered;
        let used = self.size - sight.remaining;
        let regained = sight.remaining + 1.0 - last.remaining;
        let scouted = self.scout_at().is_some_and(|at| sight.counted >= at);
        let before_reset = last.reset.is_none_or(|reset| sight.counted < reset.latest);
        let window = self.window_ms().unwrap_or(NEVER);
        if regained < 1.0 || self.ledger.since(now - window) - used < 1.0 && !last.pending_at(now) {
            if scouted {
                self.scouted_span_ms = self.span_ms;
            }
            return;
        }
        let shorter = self.span_ms - 1_000.0;
        let aged_out = self.ledger.between(last.counted - window, now - shorter);
        let as_shorter_window =
            used <= 1.0 || (self.ledger.since(sight.counted - shorter) - used).abs() <= 1.0 + aged_out / 2.0;
        let measured = (regained - 1.0).max(0.5) / (now - last.counted).max(1.0);
        if shorter > 0.0 && aged_out >= 1.0 && as_shorter_window {
            self.rounds_up |= before_reset && sight.rounded;
        } else if last.pending_at(now) && sight.resets_after(last) || last.pending_at(now) && aged_out < 1.0 {
            self.become_bucket(when_full.unwrap_or(0.0).max(measured), true, used, now);
        } else if !self.shows_others(now) && self.stretch == 0.0 && (used > 1.0 || (scouted && before_reset)) {
            self.become_bucket(measured, false, used, now);
        }
    }

    fn become_bucket(&mut self, per_ms: f64, resets_when_full: bool, used: f64, now: f64) {
        let debt = self.refill.map_or(used + self.flying, |refill| refill.debt(now));
        self.refill = Some(Refill::new(per_ms, resets_when_full, debt, now));
        self.ledger = Default::default();
    }

    /// Holds our own count against the server's: the difference came back early, or was spent by others.
    fn compare(&mut self, sight: &Sight, answer: &Answer, charge: &Charge, traffic: &Traffic, alone: bool) {
        let (now, sent) = (sight.answered, answer.report.sent);
        let used = self.size - sight.remaining;
        let overlap = if alone { 0.0 } else { self.spent - charge.mark + charge.behind };
        let window = self.window_ms().unwrap_or(NEVER);
        let strangers = f64::from(traffic.strangers) * self.cost.0;
        let ours = match &mut self.refill {
            Some(refill) => {
                let ours = refill.debt(now) + (now - sent) * refill.per_ms + 1.0;
                refill.set_debt(refill.debt(now).clamp(used - (now - sent) * refill.per_ms, used + overlap), now);
                ours
            }
            None => {
                let ours = self.ledger.since(sent - window);
                self.ledger.trim(now - window, used + overlap);
                ours
            }
        } + strangers;
        if self.unit != Unit::Requests {
            self.confirmed |= charge.borrowed && !answer.refused;
        } else if used - ours >= 1.0 {
            let between = self.sight.filter(|last| alone && !sight.resets_after(last));
            let stride = between.map_or(0.0, |last| last.remaining - sight.remaining - 1.0).clamp(0.0, self.size / 8.0);
            let share = if self.refill.is_some() { self.share(now) * 0.7 } else { ours / used };
            let until = now + RIVAL_WINDOWS * if window < NEVER { window } else { 1_000.0 };
            self.rivals = Some(Rivals { until, share: share.max(LEAST_SHARE), stride });
        } else if charge.borrowed && !answer.refused {
            self.confirmed = true;
            self.stretch *= 1.0 - 0.1 / self.size.max(1.0);
        }
    }

    /// Goes by this sight from now on, unless one that overlapped it showed less.
    fn adopt(&mut self, sight: Sight, answer: &Answer, charge: &Charge) {
        let (now, sent) = (sight.answered, answer.report.sent);
        let level = |sight: &Sight| sight.remaining + self.came_back(sight.counted, now);
        let last = self.sight;
        let newer = last.is_none_or(|last| {
            let rolled_over = sight.resets_after(&last) && !last.pending_at(now) && charge.mark > last.mark;
            let stale = last.resets_after(&sight) && !sight.pending_at(now) && charge.mark < last.mark;
            sent >= last.answered || rolled_over || (!stale && level(&sight) <= level(&last))
        });
        if sent >= self.last_borrowed && (newer || self.flying == 0.0) {
            let latest = sight.reset.map_or(NEVER, |reset| reset.latest);
            let fell = last.is_some_and(|last| sight.remaining < last.remaining) && !charge.borrowed;
            let stands = self.promise > sent && (fell || !newer) && !self.shows_others(now) || !newer && latest <= now;
            let same_reset =
                last.is_some_and(|last| !sight.resets_after(&last)) && self.promise > now && !charge.borrowed;
            self.promise = if stands || same_reset { self.promise.min(latest) } else { latest };
        }
        if newer {
            self.sight = Some(sight);
        }
        let unenforced = !answer.refused
            && charge.borrowed
            && sight.remaining < charge.amount
            && last.is_some_and(|last| !sight.resets_after(&last));
        self.overdrawn = if unenforced && self.refill.is_none() { self.overdrawn.saturating_add(1) } else { 0 };
        if let (0, Some(sight), None) = (self.flying as u64, self.sight, self.refill) {
            self.ledger.trim(now - self.window_ms().unwrap_or(NEVER), self.size - sight.remaining);
        }
    }

    /// A refusal: whatever made us expect a slot is trusted less.
    fn doubt(&mut self, answer: &Answer, charge: &Charge, traffic: &Traffic) {
        let report = answer.report;
        if let Some(sight) = &mut self.sight {
            sight.remaining = sight.remaining.min((charge.amount - 1.0).max(0.0));
        }
        if let Some(wait) = report.wait_ms {
            self.promise = report.now + wait;
        }
        self.promise = self.promise.max(report.now + traffic.round_trip_ms);
        let first_of_burst = charge.behind == 0.0 || self.confirmed;
        self.confirmed = false;
        if !charge.borrowed {
            return;
        }
        if self.size < 2.0 {
            self.scouted_span_ms = self.span_ms;
        }
        match &mut self.refill {
            Some(refill) if !refill.resets_when_full && report.wait_ms > Some(1_000.0 + 3.0 / refill.per_ms) => {
                (self.refill, self.stretch, self.scouted_span_ms) = (None, 0.01, self.span_ms);
            }
            Some(refill) => {
                refill.per_ms *= 0.95;
                self.base = None;
            }
            None if first_of_burst => {
                self.stretch = (self.stretch * 2.0 + 0.01).min(MOST_STRETCH);
                if self.rounds_up && self.stretch > 0.05 {
                    (self.rounds_up, self.stretch, self.scouted_span_ms) = (false, 0.01, self.span_ms);
                }
            }
            None => {}
        }
    }
}
