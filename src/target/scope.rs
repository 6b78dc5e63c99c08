//! Which limit a call falls under, where its profile says.

use super::address::parameter;
use super::{Parts, fingerprint};
use crate::profile::pattern::Call;
use crate::profile::source::Place;
use crate::profile::{Profile, Scope};
use crate::read::fields::fields;

/// A scope that is known but for the fields of the request's body.
#[derive(Clone, Copy)]
pub struct ScopeInBody {
    index: usize,
    hash: u64,
}

/// The first of the profile's scopes that the call has every source of, and an earlier one that its body may complete.
pub fn find(profile: &Profile, call: Call, parts: &Parts, route: u64) -> (Option<u64>, Option<ScopeInBody>) {
    let mut in_body = None;
    for (index, scope) in profile.scopes.iter().enumerate().filter(|(_, scope)| scope.calls.admit(call)) {
        // Counted from the end, an inherited scope is the same in a profile that extends another.
        let seed = (profile.scopes.len() - index) as u64;
        let Some(hash) = hash_without_body(scope, seed, parts, route) else { continue };
        if !scope.by.iter().any(|source| source.is_in_body()) {
            return (Some(hash), in_body);
        }
        in_body = in_body.or(Some(ScopeInBody { index, hash }));
    }
    (None, in_body)
}

fn hash_without_body(scope: &Scope, seed: u64, parts: &Parts, route: u64) -> Option<u64> {
    scope.by.iter().try_fold(mix(seed, &[]), |hash, source| match source.place {
        Place::Body => Some(hash),
        Place::Route => Some(mix(hash, &route.to_le_bytes())),
        _ => Some(mix(hash, parts.value(source)?.as_bytes())),
    })
}

impl ScopeInBody {
    /// None if the body, which is JSON or a form, lacks a field.
    pub fn complete(self, profile: &Profile, body: &str) -> Option<u64> {
        let mut sources = profile.scopes.get(self.index)?.by.iter().filter(|source| source.is_in_body());
        sources.try_fold(self.hash, |hash, source| {
            let fields = fields(body, Some(&[&source.name]));
            let in_json = source.values(Default::default(), &fields).first().copied();
            let value = in_json.or_else(|| source.trim(parameter(body, &source.name)?))?;
            Some(mix(hash, value.as_bytes()))
        })
    }
}

fn mix(hash: u64, part: &[u8]) -> u64 {
    fingerprint(&[&hash.to_le_bytes(), part])
}
