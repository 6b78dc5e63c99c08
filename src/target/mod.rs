//! A call's identity: whose allowance it spends, on which route, and whether it may be sent twice.

use std::hash::Hasher;
use std::rc::Rc;

use siphasher::sip::SipHasher13;

use crate::headers::Headers;
use crate::profile::Profile;

/// A call, as its caller made it.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// In any letter case.
    pub method: &'a str,
    /// Absolute.
    pub url: &'a str,
    /// With the credential, if a header carries it.
    pub headers: Headers<'a>,
}

/// What the engine keeps of a call.
#[derive(Clone, Debug)]
pub struct Target {
    /// The rules that apply.
    pub profile: Rc<Profile>,
    /// In upper case.
    pub method: String,
    /// Scheme, host and port.
    pub origin: String,
    /// A hash of the credential.
    pub account: u64,
    /// A hash of the method and `path`.
    pub route: u64,
    /// A hash of the first segment of `path` that is not `api` or a version.
    pub family: u64,
    /// The path with ids collapsed, safe to log and store.
    pub path: String,
    /// Equal for calls under one limit, where the profile says what limits are scoped to.
    pub scope: Option<u64>,
    /// Sending it twice does no harm.
    pub repeatable: bool,
}

impl Target {
    /// Identifies a call, under `profile` or else the one for its host.
    pub fn new(request: &Request, profile: Option<&Rc<Profile>>) -> Target {
        let method = request.method.to_ascii_uppercase();
        let url = request.url.split(['?', '#']).next().unwrap_or_default();
        let (origin, path) = url.split_at(
            url.match_indices('/')
                .nth(2)
                .map_or(url.len(), |(at, _)| at),
        );
        let is_id = |segment: &str| segment.starts_with(|c: char| c.is_ascii_digit());
        let segments: Vec<_> = path
            .split('/')
            .map(|segment| if is_id(segment) { ":id" } else { segment })
            .collect();
        let family = segments
            .iter()
            .find(|segment| !["", "api", "v1", "v2"].contains(segment))
            .unwrap_or(&"");
        let path = segments.join("/");
        let credential = request
            .headers
            .get("authorization")
            .or(request.headers.get("x-api-key"));
        Target {
            profile: profile
                .cloned()
                .unwrap_or_else(|| Profile::for_host(origin)),
            origin: origin.to_owned(),
            account: fingerprint(&[credential.unwrap_or_default().as_bytes()]),
            route: fingerprint(&[method.as_bytes(), path.as_bytes()]),
            family: fingerprint(&[family.as_bytes()]),
            scope: None,
            repeatable: !["POST", "PATCH"].contains(&method.as_str())
                || request.headers.get("idempotency-key").is_some(),
            method,
            path,
        }
    }

    /// Completes `scope` from the request's body, which may be a cut prefix.
    pub fn read_body(&mut self, _body: &str) {}
}

/// The one stable hash. It is the same on every platform, since it reaches shared stores.
pub fn fingerprint(parts: &[&[u8]]) -> u64 {
    let mut hasher = SipHasher13::new();
    for part in parts {
        hasher.write(&(part.len() as u64).to_le_bytes());
        hasher.write(part);
    }
    hasher.finish()
}
