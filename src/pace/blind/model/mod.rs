//! An unstated limit: its history, what is believed of it, and when that lets a call go.

mod closure;
mod joining;

use serde::{Deserialize, Serialize};

use super::belief::{Belief, Hints};
use super::guess::Guess;
use super::history::{History, Refusal};
use super::odds::{Odds, Scene};
use super::outlook::quota;
use super::shape::Shape;
use super::timeline::Timeline;
use crate::pace::traffic::Traffic;
use crate::pace::{Hold, LONG_AGO, NEVER, Report, Ticket, Turn};
use crate::reason::Reason;

const MOST_RUNS: usize = 64;
/// A limit that has refused nothing for this long, or for ten of its periods, is forgotten.
const MEMORY_MS: f64 = 300_000.0;
/// So many calls include a test of whether it is still there.
const TESTED_CALLS: f64 = 100.0;
/// Answers that come within this time are taken in together.
const REFIT_MS: f64 = 3.0;
/// Answers are news once so many refusals were expected of their calls. Each call counts for a little.
const NEWS_RISK: f64 = 0.1;
const LEAST_RISK: f64 = 0.003;
/// The most refusals that may be expected of the calls in flight at first, and the served calls that allow one more.
const FIRST_RISK: f64 = 0.2;
const CALLS_FOR_RISK: f64 = 100.0;
/// A limit can be learnt anew from so many calls.
const FRESH_CALLS: f64 = 10.0;
/// Calls that cannot wait for their turn go this far apart.
const LONGEST_PAUSE_MS: f64 = 60_000.0;
/// Refusals are taken to be random once that is this likely.
const SURELY_NOISE: f64 = 0.9;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Model {
    pub(super) history: History,
    /// Its history until this time is the account's, of which `share` is known to be this limit's.
    began: f64,
    share: f64,
    /// The quickest round trip of a refusal, which is the network's own.
    pub echo_ms: f64,
    hints: Hints,
    last_refused: f64,
    /// What a record of version 1 had learnt. It holds until the next refusal.
    assumed: Option<Guess>,
    /// It follows from the rest, so it is not stored.
    #[serde(skip)]
    fit: Option<Fit>,
}

/// A belief, and what has happened since it was last updated.
#[derive(Clone, Debug)]
struct Fit {
    belief: Belief,
    at: f64,
    /// The calls that were known to be served, and the last call whose answer will be news.
    sure: f64,
    news_until: f64,
    risked: f64,
    is_stale: bool,
}

impl Model {
    pub fn new(history: History, share: f64, hints: Hints, now: f64) -> Self {
        let (began, last_refused) = (now, now);
        Self { history, began, share, echo_ms: NEVER, hints, last_refused, assumed: None, fit: None }
    }

    pub fn assuming(self, guess: Guess, echo_ms: f64) -> Self {
        Self { assumed: Some(guess), echo_ms, ..self }
    }

    /// Starts from the belief of an earlier copy, which spares a search.
    pub fn inherit(&mut self, earlier: &Model) {
        self.fit = earlier.fit.clone().map(|fit| Fit { at: LONG_AGO, news_until: NEVER, is_stale: true, ..fit });
    }

    pub fn period_ms(&self) -> f64 {
        self.likeliest().map_or(0.0, |guess| guess.shape.period(guess.served))
    }

    /// Calls in a window, in a second, or in flight.
    pub fn allowance(&self) -> Option<f64> {
        self.likeliest().map(|guess| match guess.shape {
            Shape::Bucket { spacing } => (1e5 / spacing).round() / 100.0,
            _ => quota(guess).round(),
        })
    }

    pub fn is_noise(&self) -> bool {
        self.fit.as_ref().is_some_and(|fit| fit.belief.noise > SURELY_NOISE)
    }

    /// Whether the limit seems to be gone, or has been out of use for long.
    pub fn is_obsolete(&self, now: f64) -> bool {
        // A small limit is seldom tested, so its calm means nothing while calls keep to it.
        let is_untested = self.history.calls_after(self.last_refused) < TESTED_CALLS;
        let calm_ms = now - self.last_refused.max(self.history.last_sent().filter(|_| is_untested).unwrap_or(LONG_AGO));
        calm_ms > MEMORY_MS.max(10.0 * self.period_ms().max(self.history.last_wait_ms()))
    }

    /// Updates the belief, if answers have brought news.
    #[inline(never)]
    pub fn refresh(&mut self, traffic: &Traffic, now: f64, has_strays: bool) {
        if self.refit_at(traffic, now) > now {
            return;
        }
        let (mut belief, news_until) =
            self.fit.take().map_or((Belief::new(Vec::new()), NEVER), |fit| (fit.belief, fit.news_until));
        match self.assumed {
            Some(guess) => belief = Belief::new(vec![guess]),
            None => {
                let update =
                    |belief: &mut Belief| belief.update(&self.timeline(belief, traffic, now), &self.hints, has_strays);
                update(&mut belief);
                if belief.is_fresh() && self.history.runs.iter().any(|run| run.faults > 0) {
                    let mut other = belief.with_faults_counted_otherwise();
                    update(&mut other);
                    if other.fits_better_than(&belief) {
                        belief = other;
                    }
                }
            }
        }
        let (sent, unsure) = (self.history.calls(|_| true), self.unsure(traffic, now));
        self.fit = Some(Fit {
            belief,
            at: now,
            sure: sent - unsure,
            news_until: news_until.min(sent),
            risked: 0.0,
            is_stale: false,
        });
    }

    #[inline(never)]
    pub fn hold(&self, traffic: &Traffic, turn: &Turn) -> Option<Hold> {
        let (now, is_closed) = (turn.now, traffic.last_sent <= self.last_refused);
        let reason = if is_closed { Reason::RateLimited } else { Reason::Paced };
        let refit_at = self.refit_at(traffic, now);
        let Some(fit) = self.fit.as_ref().filter(|fit| !fit.is_stale) else {
            return is_closed.then(|| Hold::guess(refit_at.max(now + 0.1), reason));
        };
        // The server has said when to come back.
        if is_closed && self.history.last_wait_ms() > 0.0 {
            return None;
        }
        // Every guess can be wrong, so after a refusal calls go one at a time, and then ever more.
        let (timeline, unsure) = (self.timeline(&fit.belief, traffic, now), self.unsure(traffic, now));
        let odds = self.odds(&fit.belief, &timeline, traffic, now);
        let served = (self.history.calls_after(self.last_refused) - unsure).max(0.0);
        let since = traffic.last_sent.max(self.last_refused);
        let mut until = fit.belief.rivals.turn(&timeline, since, self.last_refused).unwrap_or_else(|| odds.turn());
        if unsure >= 1.0 + 2.0 * served || unsure * odds.risk(until.max(now)) > self.most_risk(served, now) {
            return self.next_sure_at(now).map(|at| Hold::for_answer(at, reason));
        }
        if is_closed {
            until = until.max(self.earliest_probe(&fit.belief)).min(self.next_minute(&timeline));
        }
        if until - now > turn.guessing_ms {
            until = until.min(since + LONGEST_PAUSE_MS);
        }
        let awaits_answer = traffic.in_flight > 0 && until - now < 1.1 * traffic.round_trip_ms.max(self.patience_ms());
        (until > now).then(|| match refit_at < until {
            true => Hold::for_answer(refit_at, reason),
            false => Hold { awaits_answer, ..Hold::guess(until, reason) },
        })
    }

    #[inline(never)]
    pub fn charge(&mut self, traffic: &Traffic, now: f64) {
        let odds = |fit: &Fit| self.odds(&fit.belief, &self.timeline(&fit.belief, traffic, now), traffic, now);
        let risk = self.fit.as_ref().map_or(0.0, |fit| odds(fit).risk(now));
        self.history.sent(now, traffic.in_flight + traffic.own_strangers + 1, MOST_RUNS);
        if let Some(fit) = &mut self.fit {
            fit.risked += risk + LEAST_RISK;
            if fit.risked > NEWS_RISK {
                fit.news_until = self.history.calls(|_| true);
            }
        }
    }

    /// A call that had no lane is logged late. Only the history from before the model began holds such calls.
    pub fn sent_earlier(&mut self, sent: f64) {
        if sent <= self.began {
            self.history.sent(sent, 1, MOST_RUNS);
            self.fit = None;
        }
    }

    pub fn served(&mut self, report: &Report) {
        self.history.served(report);
    }

    /// The history, if the call is in it. One that had no lane is logged only if it went before the model began.
    pub fn history_of(&mut self, ticket: &Ticket, report: &Report) -> Option<&mut History> {
        (ticket.number > 0 || report.sent <= self.began).then_some(&mut self.history)
    }

    pub fn refused(&mut self, refusal: Refusal, lead_ms: f64, is_crowd: bool) {
        // A guess can follow a bucket's size as it changes, but not its rate, so one that gave more is learnt anew.
        let has_grown =
            |guess: &Guess| matches!(guess.shape, Shape::Bucket { .. }) && guess.settled_at > self.last_refused;
        if self.likeliest().is_some_and(has_grown) && self.history.calls_after(self.last_refused) >= FRESH_CALLS {
            self.history.forget_until(self.last_refused);
            self.fit = None;
        }
        self.history.refused(refusal);
        self.echo_ms = self.echo_ms.min(refusal.trip_ms.into()).max(0.1);
        self.last_refused = self.last_refused.max(refusal.sent + f64::from(refusal.trip_ms));
        (self.hints.lead_ms, self.hints.is_crowd, self.assumed) = (lead_ms, is_crowd, None);
        self.fit.iter_mut().for_each(|fit| fit.is_stale = true);
    }

    fn first_refused(&self) -> f64 {
        self.history.refusals.first().map_or(LONG_AGO, |first| first.sent)
    }

    fn likeliest(&self) -> Option<&Guess> {
        self.fit.as_ref()?.belief.likeliest()
    }

    /// The most refusals that may be expected of the calls in flight, after so many were served with none. It grows only
    /// where the rate needs several calls in flight.
    fn most_risk(&self, served: f64, now: f64) -> f64 {
        let needed = served * self.patience_ms() / (now - self.last_refused).max(1.0);
        FIRST_RISK + (served / CALLS_FOR_RISK - 0.5).min(needed - 1.0).clamp(0.0, 10.0)
    }

    /// How long a refusal can take to come back.
    fn patience_ms(&self) -> f64 {
        1.3 * self.echo_ms + 15.0
    }

    /// How many calls may yet be refused. One that went before a refusal which has come back was served.
    fn unsure(&self, traffic: &Traffic, now: f64) -> f64 {
        let overtaken = self.history.refusals.last().map_or(LONG_AGO, |last| last.sent - 0.2 * self.echo_ms - 3.0);
        let sure_until = overtaken.max(now - self.patience_ms());
        self.history.calls_after(sure_until).min(f64::from(traffic.in_flight + traffic.strangers))
    }

    /// When the next call has been out for longer than a refusal takes.
    fn next_sure_at(&self, now: f64) -> Option<f64> {
        self.history.runs.iter().map(|run| run.to() + self.patience_ms() + 0.1).find(|&at| at > now)
    }

    /// When there is news.
    fn refit_at(&self, traffic: &Traffic, now: f64) -> f64 {
        let Some(fit) = &self.fit else { return LONG_AGO };
        let sent = self.history.calls(|_| true);
        let awaits_news = fit.sure < fit.news_until.min(sent);
        if fit.is_stale || (awaits_news && sent - self.unsure(traffic, now) > fit.sure) {
            return fit.at + REFIT_MS;
        }
        self.next_sure_at(now).filter(|_| awaits_news).unwrap_or(NEVER)
    }

    fn timeline(&self, belief: &Belief, traffic: &Traffic, now: f64) -> Timeline {
        let mut history = self.history.clone();
        for run in history.runs.iter_mut().filter(|_| !belief.counts_faults) {
            run.calls = run.calls.saturating_sub(run.faults.into());
        }
        let (mut owed, first_refused) = (0.0, self.first_refused());
        for run in history.runs.iter_mut().filter(|run| run.from < self.began && self.share < 0.8) {
            // Calls that went after it had closed were most likely other routes'.
            owed += if run.from > first_refused { 0.0 } else { f64::from(run.calls) * self.share };
            run.calls = owed.round() as u32;
            owed -= f64::from(run.calls);
        }
        history.runs.retain(|run| run.calls > 0);
        Timeline::new(history, self.echo_ms, self.unsure(traffic, now))
    }

    fn odds(&self, belief: &Belief, timeline: &Timeline, traffic: &Traffic, now: f64) -> Odds {
        let in_flight = f64::from(traffic.in_flight + traffic.own_strangers);
        // Until answers have shown how long they take, that is at least as long as calls have been out.
        let out_ms = now - timeline.sent.time((timeline.sent.total() + 1.0 - in_flight).max(1.0));
        let scene = Scene {
            timeline,
            now,
            since: traffic.last_sent.max(self.last_refused),
            last_refused: self.last_refused,
            wait_ms: self.history.last_wait_ms(),
            in_flight: if traffic.expects_answer(now) { in_flight } else { 0.0 },
            trip_ms: self.echo_ms.max(if traffic.round_trip_ms > 0.0 { traffic.round_trip_ms } else { out_ms }),
        };
        Odds::new(belief, &scene)
    }
}
