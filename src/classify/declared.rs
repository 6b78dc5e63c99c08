//! What an answer says in the places that its profile names.

use crate::headers::Headers;
use crate::profile::pattern::{Pattern, is_match};
use crate::profile::source::{Place, Source};
use crate::profile::{DeclaredLimit, Rule};
use crate::read::body::without_namespace;
use crate::read::evidence::Evidence;
use crate::read::fields::Field;
use crate::read::time::{SECOND_MS, delay, moment, wait};
use crate::read::value::number;
use crate::reading::{Moment, StatedLimit};
use crate::target::Target;

/// One answer, seen through its profile.
pub struct Declared<'a> {
    pub target: &'a Target,
    pub status: u16,
    pub headers: Headers<'a>,
    pub fields: &'a [Field],
}

/// The headers that the profile reads as waits or limits, and that the generic rules therefore leave alone.
pub fn claimed_headers(target: &Target) -> Vec<&str> {
    let in_limits = limits_for(target).flat_map(DeclaredLimit::sources);
    let sources = target.profile.waits.iter().chain(in_limits);
    sources.filter(|source| source.place == Place::Header).map(|source| source.name.as_str()).collect()
}

fn limits_for(target: &Target) -> impl Iterator<Item = &DeclaredLimit> {
    target.profile.limits.iter().filter(|limit| limit.calls.admit(target.call()))
}

impl<'a> Declared<'a> {
    fn values(&self, source: &Source) -> Vec<&'a str> {
        source.values(self.headers, self.fields)
    }

    fn all_values(&self, sources: &[Source]) -> Vec<&'a str> {
        let mut values = Vec::new();
        for source in sources {
            values.append(&mut self.values(source));
        }
        values.retain(|value| !value.is_empty());
        values
    }

    fn number(&self, source: Option<&Source>) -> Option<f64> {
        number(self.values(source?).first()?)
    }

    pub fn codes(&self) -> Vec<&'a str> {
        self.all_values(&self.target.profile.code).into_iter().map(without_namespace).collect()
    }

    pub fn request_id(&self) -> Option<&'a str> {
        self.all_values(&self.target.profile.request_id).first().copied()
    }

    pub fn waits(&self, server_now: f64, evidence: &mut Evidence) -> Vec<Moment> {
        let mut waits = Vec::new();
        for source in &self.target.profile.waits {
            for wait in self.values(source).iter().filter_map(|text| wait(text, source.unit_ms, server_now)) {
                evidence.note_wait("the profile's wait in", &source.name, wait);
                waits.push(wait);
            }
        }
        waits
    }

    /// Adds the profile's limits, and gives the time until one of them has regained what the call needs.
    pub fn add_limits(&self, limits: &mut Vec<StatedLimit>) -> Option<Moment> {
        let mut shortfall_wait = None;
        for declared in limits_for(self.target) {
            let Some(limit) = self.limit(declared) else { continue };
            if let (Some(needed), Some(remaining), Some(rate)) =
                (self.number(declared.needed.as_ref()), limit.remaining, limit.refill_per_second)
                && needed > remaining
            {
                shortfall_wait = Some(delay((needed - remaining) / rate * SECOND_MS, 1.0));
            }
            limits.retain(|other| other.name != limit.name);
            limits.push(limit);
        }
        shortfall_wait
    }

    #[inline(never)]
    fn limit(&self, declared: &DeclaredLimit) -> Option<StatedLimit> {
        let limit = self.number(declared.limit.as_ref());
        let unused = || Some((limit? - self.number(declared.used.as_ref())?).max(0.0));
        let remaining = self.number(declared.remaining.as_ref()).or_else(unused);
        limit.or(remaining)?;
        Some(StatedLimit {
            name: declared.name.clone(),
            unit: declared.unit.clone(),
            limit,
            remaining,
            reset: declared.reset.as_ref().and_then(|source| moment(self.values(source).first()?, source.unit_ms)),
            window_ms: declared.window_ms,
            refill_per_second: self.number(declared.refill_per_second.as_ref()).filter(|&rate| rate > 0.0).or_else(
                || {
                    let window_ms = declared.window_ms.filter(|_| self.target.profile.refills_evenly)?;
                    Some(limit? * SECOND_MS / window_ms).filter(|&rate| rate > 0.0)
                },
            ),
            cost: self.number(declared.cost.as_ref()),
        })
    }

    /// The first of the profile's rules that the answer meets.
    #[inline(never)]
    pub fn rule(&self, codes: &[&str]) -> Option<&'a Rule> {
        let fits = |patterns: &[Pattern], values: &[&str]| {
            patterns.iter().any(|pattern| values.iter().any(|value| is_match(pattern, value)))
        };
        let holds = |(source, patterns): &(Source, Vec<Pattern>)| match self.values(source) {
            values if patterns.is_empty() => values.is_empty(),
            values => fits(patterns, &values),
        };
        self.target.profile.rules.iter().find(|rule| {
            let has_status = match rule.statuses.as_slice() {
                [] => self.status >= 400 || !self.fields.is_empty(),
                statuses => statuses.iter().any(|statuses| statuses.contains(&self.status)),
            };
            has_status
                && (rule.codes.is_empty() || fits(&rule.codes, codes))
                && rule.calls.admit(self.target.call())
                && rule.matches.iter().all(holds)
        })
    }
}
