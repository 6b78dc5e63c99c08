//! A call's identity: whose allowance it spends, on which route, and whether it may be sent twice.

mod address;
mod credential;
mod path;
mod scope;
mod secrets;

use std::fmt;
use std::hash::Hasher;
use std::rc::Rc;

use siphasher::sip::SipHasher13;

use self::address::Address;
use self::credential::Credentials;
use self::scope::ScopeInBody;
use self::secrets::Secrets;
use crate::headers::Headers;
use crate::profile::Profile;
use crate::profile::pattern::Call;
use crate::profile::source::{Place, Source};
use crate::read::text::holds;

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
#[derive(Clone)]
pub struct Target {
    /// The rules that apply.
    pub profile: Rc<Profile>,
    /// In upper case.
    pub method: String,
    /// Scheme, host and port.
    pub origin: Rc<str>,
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
    pub(crate) has_idempotency_key: bool,
    address: Address,
    secrets: Secrets,
    scope_in_body: Option<ScopeInBody>,
}

impl Target {
    /// Identifies a call, under `profile` or else the one for its host. A URL that does not parse gets an opaque origin.
    pub fn new(request: &Request, profile: Option<&Rc<Profile>>) -> Target {
        let (address, query) = Address::parse(request.url);
        let profile = profile.unwrap_or(&address.site.profile).clone();
        let parts = Parts { headers: request.headers, query, address: &address };
        let Credentials { account, secrets, has_idempotency_key } = Credentials::find(&parts, &profile);
        let method = request.method.trim_ascii().to_ascii_uppercase();
        let path = path::collapse(&address, &secrets);
        let route = fingerprint(&[method.as_bytes(), path.as_bytes()]);
        let call = Call { method: &method, host: &address.site.host, path: &address.path };
        let (scope, scope_in_body) = scope::find(&profile, call, &parts, route);
        Target {
            repeatable: has_idempotency_key || is_safe(&profile, call),
            family: fingerprint(&[path::family(&path).as_bytes()]),
            profile,
            method,
            origin: address.site.origin.clone(),
            account,
            route,
            path,
            scope,
            has_idempotency_key,
            address,
            secrets,
            scope_in_body,
        }
    }

    /// Whether a field of this call's body can name its limit.
    pub fn needs_body(&self) -> bool {
        self.scope_in_body.is_some()
    }

    /// Completes `scope` from the request's body, which may be a cut prefix.
    pub fn read_body(&mut self, body: &str) {
        if let Some(pending) = self.scope_in_body.take() {
            self.scope = pending.complete(&self.profile, body).or(self.scope);
        }
    }

    /// Whether a text from the server gives away any of the call's credentials.
    pub(crate) fn is_revealed_by(&self, text: &str) -> bool {
        self.secrets.are_revealed_by(text)
    }

    pub(crate) fn call(&self) -> Call<'_> {
        Call { method: &self.method, host: &self.address.site.host, path: &self.address.path }
    }
}

/// Shows only what is safe to log.
impl fmt::Debug for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}{}", self.method, self.origin, self.path)
    }
}

fn is_safe(profile: &Profile, call: Call) -> bool {
    let by_method = match &profile.safe_methods {
        Some(methods) => methods.iter().any(|method| method.eq_ignore_ascii_case(call.method)),
        None => matches!(call.method, "GET" | "HEAD" | "OPTIONS" | "TRACE" | "PUT" | "DELETE" | "QUERY"),
    };
    // A path that climbs ends up somewhere else than it says.
    by_method || (profile.safe.name(call) && !holds(call.path, "/.."))
}

/// The parts of a request in which a credential or a scope may be.
struct Parts<'a> {
    headers: Headers<'a>,
    query: &'a str,
    address: &'a Address,
}

impl<'a> Parts<'a> {
    fn value(&self, source: &Source) -> Option<&'a str> {
        let text = match source.place {
            Place::Header => self.headers.get(&source.name)?,
            Place::Query => address::parameter(self.query, &source.name)?,
            Place::Path => &self.address.path,
            Place::Body | Place::Route => return None,
        };
        source.trim(text)
    }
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
