//! A limit that the server does not state, learnt from its refusals.
//!
//! Its `history` is played against many `shape`s of limiter (`replay`, `search`), and each `guess` is weighted by how
//! well it fits (`belief`). Each says when there is room (`outlook`), and a call goes when the `odds` favour it.
//! A fixed window may give only others' `leftovers`. If no guess fits, refusals are `noise`, or `rivals` spend it too.

mod belief;
mod guess;
mod history;
mod laneless;
mod leftovers;
mod meter;
mod model;
mod noise;
mod odds;
mod outlook;
mod replay;
mod rivals;
mod search;
mod shape;
mod streak;
mod timeline;
mod toll;
mod version_1;

use serde::{Deserialize, Serialize};

use self::belief::Hints;
use self::history::{History, Refusal, Run};
pub use self::laneless::{Laneless, Newcomer};
use self::model::Model;
pub use self::streak::Streak;
use self::toll::Toll;
pub use self::version_1::Blind as Version1;
use super::stated::Answer;
use super::traffic::Traffic;
use super::{Hold, NEVER, Report, Ticket, Turn};
use crate::reading::{Reach, Verdict};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Blind {
    streak: Streak,
    model: Option<Box<Model>>,
    /// The server had strays before its limit showed, so a lone bare refusal still means nothing.
    is_wary: bool,
    toll: Toll,
}

impl Blind {
    /// Takes over the answers of a route that joins the lane. A new lane takes those of all routes if they show more.
    pub fn adopt(&mut self, route: &Newcomer, is_new: bool, now: f64) {
        match &mut self.model {
            Some(model) => model.join(route, now),
            None => self.streak = route.streak.with_evidence_of(is_new.then_some(route.laneless.streak)),
        }
    }

    /// Starts from what an earlier copy believed.
    pub fn inherit(&mut self, earlier: &Blind) {
        if let (Some(model), Some(earlier)) = (&mut self.model, &earlier.model) {
            model.inherit(earlier);
        }
    }

    pub fn period_ms(&self) -> f64 {
        self.model.as_ref().map_or(0.0, |model| model.period_ms())
    }

    /// The quickest round trip of a refusal.
    pub fn echo_ms(&self) -> f64 {
        self.model.as_ref().map_or(NEVER, |model| model.echo_ms)
    }

    pub fn allowance(&self, traffic: &Traffic, now: f64) -> Option<f64> {
        let mut model = self.model.clone()?;
        model.refresh(traffic, now, self.is_wary);
        model.allowance()
    }

    /// Whether it accounts for the refusal of a call that had no lane.
    pub fn explains(&self, answer: &Answer, route: &Newcomer) -> bool {
        answer.reading.verdict == Verdict::Throttled(Reach::Limit)
            && self.model.as_ref().is_some_and(|model| model.explains(answer.report, route))
    }

    pub fn runs(&self) -> &[Run] {
        self.model.as_ref().map_or(&[], |model| &model.history.runs)
    }

    pub fn runs_mut(&mut self) -> &mut [Run] {
        self.model.as_mut().map_or(&mut [], |model| &mut model.history.runs)
    }

    pub fn is_known(&self) -> bool {
        self.model.is_some()
    }

    /// Takes in what answers have shown. It comes before [`Blind::hold`].
    pub fn refresh(&mut self, traffic: &Traffic, now: f64) {
        self.model.iter_mut().for_each(|model| model.refresh(traffic, now, self.is_wary));
        if let Some(model) = self.model.take_if(|model| model.is_noise()) {
            // A real limit that no guess fits, as after its rate has changed, is learnt anew.
            self.streak = if model.history.has_varied_waits() { Streak::default() } else { self.streak.after_noise() };
        }
        self.model.take_if(|model| model.is_obsolete(now));
    }

    pub fn hold(&self, traffic: &Traffic, turn: &Turn) -> Option<Hold> {
        match &self.model {
            Some(model) => model.hold(traffic, turn),
            None => self.streak.rest(turn.now),
        }
    }

    pub fn charge(&mut self, traffic: &Traffic, now: f64) {
        self.model.iter_mut().for_each(|model| model.charge(traffic, now));
    }

    pub fn sent_earlier(&mut self, sent: f64) {
        self.model.iter_mut().for_each(|model| model.sent_earlier(sent));
    }

    pub fn served(&mut self, ticket: &Ticket, report: &Report) {
        self.streak.note(false, report);
        self.toll.served(ticket.earlier);
        self.model.iter_mut().for_each(|model| model.served(report));
    }

    pub fn faulted(&mut self, ticket: &Ticket, report: &Report) {
        self.history_of(ticket, report).into_iter().for_each(|history| history.faulted(report.sent));
    }

    /// So many calls were served that were not reported.
    pub fn count_served(&mut self, calls: f64) {
        self.streak.served += calls;
    }

    /// A stated limit, or a cause that is no limit, has refused a call. It did not count.
    pub fn take_back(&mut self, ticket: &Ticket, report: &Report) {
        self.history_of(ticket, report).into_iter().for_each(|history| history.take_back(report.sent));
    }

    /// A refusal that no stated limit explains. `wait_ms` is the wait that it stated, or 0.
    #[inline(never)]
    pub fn refused(&mut self, ticket: &Ticket, answer: &Answer, wait_ms: f64, laneless: &Laneless, traffic: &Traffic) {
        let (report, had_lane) = (answer.report, ticket.number > 0);
        self.toll.refused(ticket.earlier, report.sent, self.model.as_ref().map(|model| &model.history));
        if self.toll.explains(ticket.earlier) {
            self.model = None;
            return;
        }
        if had_lane {
            self.streak.note(true, report);
        }
        let is_crowd = answer.reading.verdict == Verdict::Throttled(Reach::Concurrency);
        let is_believed = (wait_ms > 0.0 && !self.streak.has_strays()) || is_crowd || self.streak.shows_a_limit();
        if self.model.is_none() && is_believed {
            self.is_wary = self.streak.has_strays();
            self.model = Some(Box::new(self.first_model(report, (!had_lane).then_some(laneless), traffic)));
        } else if self.is_wary && wait_ms == 0.0 && self.streak.refusals_in(5) < 2 {
            return self.take_back(ticket, report);
        }
        self.take_back(ticket, report);
        let refusal = Refusal::new(report, wait_ms, traffic.in_flight + traffic.own_strangers);
        self.model.iter_mut().for_each(|model| model.refused(refusal, answer.lead.0, is_crowd));
    }

    fn history_of(&mut self, ticket: &Ticket, report: &Report) -> Option<&mut History> {
        self.model.as_mut()?.history_of(ticket, report)
    }

    /// Only calls with no lane are logged before there is a model. Others are taken to have gone evenly.
    fn first_model(&self, report: &Report, laneless: Option<&Laneless>, traffic: &Traffic) -> Model {
        let Streak { start, served, .. } = self.streak;
        let Some(Laneless { streak, history }) = laneless else {
            let mut runs = vec![Run::new(start.min(report.sent), report.sent, served as u32)];
            runs.push(Run::new(report.sent, traffic.last_sent.max(report.sent), 1 + traffic.in_flight));
            runs.retain(|run| run.calls > 0);
            let refused = f64::from(self.streak.refusals_in(32));
            let hints = Hints { unpaced: (refused, served.min(32.0 - refused)), ..Hints::default() };
            return Model::new(History { runs, refusals: Vec::new() }, 1.0, hints, report.now);
        };
        Model::new(history.clone(), (served + 1.0) / (streak.served + 1.0), Hints::default(), report.now)
    }
}
