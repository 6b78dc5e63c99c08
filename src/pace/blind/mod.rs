//! A limit that the server does not state, learnt from its refusals.
//!
//! A refusal closes the lane for a while. What gets through after that, before the next refusal, tells the kind of
//! limit: as much as before is a window, much less is a steady rate, and a refusal at the same number in flight is a
//! bound on concurrency.

mod closure;
mod crowd;
mod diagnosis;
mod model;
mod steady;
mod streak;
mod window;

use serde::{Deserialize, Serialize};

use self::closure::Closure;
use self::model::Model;
pub use self::streak::Streak;
use super::traffic::Traffic;
use super::{Hold, Report, Ticket};
use crate::reading::Reach;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Blind {
    streak: Streak,
    model: Option<Model>,
    /// The server had strays before its limit showed, so a lone bare refusal still means nothing.
    is_wary: bool,
}

impl Blind {
    /// Takes over the answers of a route that joins the lane, and those of all routes if they show more.
    pub fn adopt(&mut self, route: Streak, account: Option<Streak>) {
        match &mut self.model {
            Some(model) => model.add_served(route.served),
            None => self.streak = route.with_evidence_of(account),
        }
    }

    pub fn period_ms(&self) -> f64 {
        self.model.as_ref().map_or(0.0, Model::period_ms)
    }

    pub fn allowance(&self) -> Option<f64> {
        self.model.as_ref().map(Model::allowance)
    }

    pub fn hold(&self, traffic: &Traffic, now: f64) -> Option<Hold> {
        self.model.as_ref()?.hold(traffic, now)
    }

    pub fn charge(&mut self, traffic: &Traffic, now: f64) {
        self.model.take_if(|model| model.is_obsolete(now));
        self.model.iter_mut().for_each(|model| model.charge(traffic, now));
    }

    pub fn served(&mut self, report: &Report) {
        self.streak.note(false, report);
        self.model.iter_mut().for_each(|model| model.served(report));
        if self.model.take_if(|model| model.is_noise()).is_some() {
            self.streak = self.streak.after_noise();
        }
    }

    #[inline(never)]
    pub fn refused(&mut self, ticket: &Ticket, report: &Report, reach: Reach, wait_stated: bool, traffic: &Traffic) {
        if ticket.number > 0 {
            self.streak.note(true, report);
        }
        let (closure, is_crowd) = (Closure::new(ticket, report, wait_stated), reach == Reach::Concurrency);
        match &mut self.model {
            Some(_) if self.is_wary && !wait_stated && self.streak.refusals_in(5) < 2 => {}
            Some(model) => model.refused(closure, report, is_crowd),
            None if (wait_stated && !self.streak.has_strays()) || is_crowd || self.streak.shows_a_limit() => {
                self.is_wary = self.streak.has_strays();
                self.model =
                    Some(Model::new(&self.streak, closure, report, is_crowd, traffic.in_flight + traffic.strangers));
            }
            None => {}
        }
    }
}
