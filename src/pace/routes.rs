//! Which routes are under which limit.

use serde::{Deserialize, Serialize};

use super::flights::Berth;
use super::{Ask, LONG_AGO, blind::Streak};

const MOST_ROUTES: usize = 48;
/// This many routes of one family under one limit are evidence that the rest of the family is too.
const FAMILY_QUORUM: usize = 3;
/// This many families under one limit, and no route outside it, are evidence that it covers the account.
const ACCOUNT_QUORUM: usize = 6;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Route {
    pub key: u64,
    family: u64,
    pub label: String,
    pub berth: Berth,
    /// Its answers showed that it does not share a limit that looks like its own.
    pub apart: bool,
    pub last_sent: f64,
    /// When the last call that it served was sent.
    pub last_served: f64,
    pub last_answered: f64,
    /// Its calls in flight that were sent before it had a lane.
    pub unplaced: u32,
    pub streak: Streak,
}

impl Route {
    /// A call on this route.
    pub fn ask(&self) -> Ask {
        let scope = self.apart.then_some(self.key);
        Ask { route: self.key, family: self.family, scope, label: self.label.clone(), ..Ask::default() }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Routes(Vec<Route>);

impl Routes {
    pub fn get(&self, key: u64) -> Option<&Route> {
        self.0.iter().find(|route| route.key == key)
    }

    /// The call's route, which takes the place of the least recently used if it is new.
    pub fn entry(&mut self, ask: &Ask, now: f64) -> &mut Route {
        let key = ask.key();
        let place = self.0.iter().position(|route| route.key == key).unwrap_or_else(|| {
            if self.0.len() >= MOST_ROUTES {
                // Routes under a limit stay longest: they are the evidence for their families.
                let worth = |route: &Route| (matches!(route.berth, Berth::Lane(_)), route.last_sent as i64);
                let least = (0..self.0.len()).min_by_key(|&place| worth(&self.0[place]));
                self.0.swap_remove(least.unwrap_or(0));
            }
            self.0.push(Route {
                key,
                family: ask.family,
                label: ask.label.clone(),
                berth: Berth::Unknown,
                apart: ask.scope.is_some(),
                last_sent: now,
                last_served: LONG_AGO,
                last_answered: LONG_AGO,
                unplaced: 0,
                streak: Streak::default(),
            });
            self.0.len() - 1
        });
        &mut self.0[place]
    }

    /// Where a call belongs, by its own route's answers or else by those of routes like it.
    pub fn berth_of(&self, ask: &Ask) -> Berth {
        match self.get(ask.key()).map(|route| route.berth) {
            None | Some(Berth::Unknown) if ask.scope.is_none() => self.presumed(ask.family),
            known => known.unwrap_or_default(),
        }
    }

    fn presumed(&self, family: u64) -> Berth {
        let answered = || self.0.iter().filter(|route| route.berth != Berth::Unknown);
        let kin = || answered().filter(|route| route.family == family);
        let shared_by_kin = kin().map(|route| route.berth).find(|&berth| {
            berth != Berth::Free && kin().filter(|route| route.berth == berth).nth(FAMILY_QUORUM - 1).is_some()
        });
        let shared_by_all = || {
            let berth = answered().map(|route| route.berth).find(|&berth| berth != Berth::Free)?;
            // A route that was served only before the others were refused may be under their limit too.
            let last_joined = self.under(berth).map(|route| route.last_sent).fold(LONG_AGO, f64::max);
            let is_outside =
                |route: &Route| route.berth != berth && (route.berth != Berth::Free || route.last_served > last_joined);
            let is_first_of_family = |route: &&Route| {
                self.under(berth).find(|first| first.family == route.family).is_some_and(|first| first.key == route.key)
            };
            (self.under(berth).filter(is_first_of_family).nth(ACCOUNT_QUORUM - 1).is_some()
                && !answered().any(is_outside))
            .then_some(berth)
        };
        shared_by_kin.or_else(shared_by_all).unwrap_or_default()
    }

    pub fn under(&self, berth: Berth) -> impl Iterator<Item = &Route> {
        self.0.iter().filter(move |route| route.berth == berth)
    }

    pub fn rename(&mut self, from: Berth, to: Berth) {
        for route in self.0.iter_mut().filter(|route| route.berth == from) {
            route.berth = to;
        }
    }
}
