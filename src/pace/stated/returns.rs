//! What a gauge learns of how slots come back: at the reset, a window after each call, or evenly.

use super::sight::{SLOW_MS, Timing, is_slow};
use super::{Answer, Charge, Gauge, NEVER, Proportion, Refill, Sight};
use crate::pace::traffic::Traffic;
use crate::reading::{StatedLimit, Unit};

const FIRST_STRETCH: f64 = 0.01;
/// The stretch passes this at the third window whose slots were not back in time.
const DOUBTFUL_STRETCH: f64 = 0.05;
const MOST_MISREADS: u8 = 3;
const MOST_STRETCH: f64 = 8.0;
/// No bucket is thought to fill from empty sooner than this.
const QUICKEST_FILL_MS: f64 = 250.0;

impl Gauge {
    /// Whether this gauge's counter could not have given the answer, so that another one did.
    pub fn rules_out(&self, stated: &StatedLimit, answer: &Answer, charges: &[Charge]) -> bool {
        let (now, remaining) = (answer.report.now, stated.remaining.unwrap_or(0.0));
        let witness = self.charge_in(charges).and_then(|charge| charge.witness).filter(|_| !answer.refused);
        let too_much_back = witness.is_some_and(|(base, most)| {
            let fill_ms = self.window_ms().unwrap_or(0.0).min(self.span_ms - 1_000.0).max(QUICKEST_FILL_MS);
            let evenly = self.size * (now - base.sent) / fill_ms;
            let rolled = self.ledger.between(base.sent - fill_ms - 1_000.0, now - fill_ms);
            let early = base.timing_of(answer, now) == Timing::Early;
            early && self.unit == Unit::Requests && remaining + 1.0 - most > 1.0 + evenly + rolled
        });
        stated.limit.is_some_and(|size| size != self.size) || too_much_back
    }

    pub(super) fn learn_returns(&mut self, sight: &Sight, stated: &StatedLimit, answer: &Answer, charge: &Charge) {
        let now = sight.answered;
        let used = self.size - sight.remaining;
        if let Some(per_second) = stated.refill_per_second.filter(|&rate| rate > 0.0) {
            return self.refill_at(per_second / 1_000.0, used, now).witnessed = true;
        }
        self.proportion.note(sight, used, if is_slow(answer) { sight.counted } else { now });
        let by_window = self.stated_window_ms.filter(|_| answer.ask.refills_evenly).map(|window| self.size / window);
        // Whole seconds cannot show a bucket that fills in much less than one.
        let is_plausible = |rate: &f64| self.size / rate >= 0.6 * sight.grain_ms();
        match self.proportion.rate(answer.ask.refills_evenly).filter(is_plausible).or(by_window) {
            Some(rate) => drop(self.refill_at(rate.max(self.refill.map_or(0.0, |refill| refill.per_ms)), used, now)),
            None if self.refill.is_some_and(|refill| !refill.witnessed) => self.stop_refill(used, now),
            None => {}
        }

        self.rounds_up |= is_slow(answer) && self.shows_a_shorter_window(sight);
        let Some((base, most)) = charge.witness.filter(|_| self.unit == Unit::Requests) else { return };
        self.rolling = self.rolling || self.shows_a_trailing_reset(sight, &base);
        let regained = sight.remaining + charge.amount - most;
        if regained < 1.0 {
            self.scouted_span_ms = if charge.scout { self.span_ms } else { self.scouted_span_ms };
            return;
        }
        // One slot may have been all but back at the start.
        let measured = (regained - 1.0).max(0.5) / (now - base.sent).max(1.0);
        if let Some(refill) = &mut self.refill {
            refill.set_debt(refill.debt(now), now);
            refill.per_ms = refill.per_ms.max(measured);
            return;
        }
        let window = self.window_ms().unwrap_or(NEVER);
        let aged_out = self
            .ledger
            .between(base.sent - window, now - window + if self.rounds_up { 0.0 } else { sight.rounding_ms() });
        let trails = sight.span_ms >= 0.95 * self.span_ms - sight.rounding_ms();
        match base.timing_of(answer, sight.counted) {
            Timing::Late => self.base = None,
            Timing::WithinRounding if self.span_ms > 1_000.0 => {
                let is_next_window = sight.resets_after(&base) && sight.resets_within(self.span_ms);
                self.rounds_up |= base.is_rounded_date() && (!is_slow(answer) || is_next_window)
            }
            Timing::WithinRounding if !charge.scout => self.base = None,
            // A one-second window can end just after a run begins, but not twice in a row.
            Timing::WithinRounding if used <= 1.0 && !base.is_rounded_date() && !self.rolling => self.rolling = true,
            _ if trails && !charge.scout && (aged_out >= regained || self.resets_unlike_a_bucket(sight)) => {
                self.rolling = true
            }
            // Slow answers leave the order of calls in doubt.
            timing if is_slow(answer) && !(charge.scout && timing == Timing::Early) => {}
            _ if self.misreads >= MOST_MISREADS => {}
            _ => self.refill_at(measured, used, now).witnessed = true,
        }
    }

    /// Whether slots keep failing to come back when expected, so that what the server states is not the whole limit.
    pub(super) fn is_often_wrong(&self) -> bool {
        self.stretch > DOUBTFUL_STRETCH
    }

    /// A refusal: whatever made us expect a slot is trusted less.
    pub(super) fn doubt(&mut self, answer: &Answer, charge: &Charge, traffic: &Traffic) {
        let (now, wait_ms, trip_ms) = (answer.report.now, answer.report.wait_ms, answer.report.round_trip_ms());
        let was_outrun =
            |window: &f64| self.is_short_window() && self.ledger.since(now - 1.5 * window) < self.size / 2.0;
        let window_ms = self.window_ms().filter(was_outrun).filter(|_| charge.borrowed && self.shows_others(now));
        if let Some(sight) = &mut self.sight {
            sight.remaining = sight.remaining.min(charge.amount / 2.0).floor();
            sight.counted = sight.counted.max(answer.report.sent);
            if let Some(reset) = &mut sight.reset {
                // A wait of 0 was rounded down.
                let reopens =
                    wait_ms.filter(|&ms| ms > 0.0).map_or(reset.latest, |wait_ms| now + wait_ms).max(now + trip_ms);
                // Others emptied this window before we came, and a wait in whole seconds makes us as late for the next.
                match window_ms.filter(|_| reopens > reset.latest + 2.0 * trip_ms + 20.0) {
                    Some(window_ms) => {
                        (reset.earliest, reset.latest) = (reset.earliest + window_ms, reset.latest + window_ms)
                    }
                    None => (reset.earliest, reset.latest) = (reset.earliest.min(reopens), reopens),
                }
            }
        }
        if self.rounds_up && traffic.round_trip_ms >= SLOW_MS && self.is_on_trial() {
            (self.rounds_up, self.scouted_span_ms) = (false, self.span_ms);
            return;
        }
        self.compare_wait_with_span(wait_ms.unwrap_or(0.0), traffic);
        if charge.scout {
            self.scouted_span_ms = self.span_ms;
        }
        let was_confirmed = std::mem::take(&mut self.confirmed);
        let first_of_burst = was_confirmed || charge.behind == 0.0;
        if !charge.borrowed || charge.scout || self.unit != Unit::Requests {
            return;
        }
        let is_crowded = self.crowding(now) > 1.3;
        match &mut self.refill {
            // A bucket would have had a slot sooner.
            Some(refill) if wait_ms > Some(1_000.0 + 3.0 / refill.per_ms) && !answer.ask.refills_evenly => {
                self.stop_refill(self.size, now);
                (self.misreads, self.scouted_span_ms) = (self.misreads.saturating_add(1), self.span_ms);
            }
            _ if is_crowded => {}
            Some(refill) if first_of_burst => {
                (refill.per_ms, refill.witnessed) = (refill.per_ms * 0.9, true);
                (self.base, self.proportion) = (None, Proportion::REFUTED);
            }
            None if first_of_burst => {
                self.rolling &= was_confirmed;
                self.stretch = (self.stretch * 2.0 + FIRST_STRETCH).min(MOST_STRETCH);
                if self.rounds_up && self.is_often_wrong() {
                    (self.rounds_up, self.stretch, self.scouted_span_ms) = (false, FIRST_STRETCH, self.span_ms);
                }
            }
            _ => {}
        }
    }

    pub(super) fn refill_at(&mut self, per_ms: f64, used: f64, now: f64) -> &mut Refill {
        self.ledger = Default::default();
        let refill = self.refill.get_or_insert(Refill::new(per_ms, used + self.flying, now));
        refill.set_debt(refill.debt(now), now);
        refill.per_ms = per_ms;
        refill
    }

    fn stop_refill(&mut self, used: f64, now: f64) {
        (self.refill, self.base, self.proportion) = (None, None, Proportion::REFUTED);
        self.ledger.add(now, used + self.flying, self.window_ms().unwrap_or(1_000.0));
    }
}
