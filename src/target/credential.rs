//! Finds a call's credential wherever it is, by the words of its name.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;

use super::address::parameters;
use super::secrets::Secrets;
use super::{Parts, fingerprint, path};
use crate::profile::Profile;
use crate::read::memo::Memo;
use crate::read::text::cut;
use crate::read::value::{pieces, unquoted};
use crate::read::words::{LONGEST_NAME, Words};

/// What a header or a parameter carries.
#[derive(Clone, Copy, PartialEq)]
enum Carries {
    Nothing,
    /// Says who calls.
    Credential,
    /// Says who calls, if nothing else does.
    Cookie,
    /// Is to be kept secret, but changes from call to call.
    Secret,
    IdempotencyKey,
}

thread_local! {
    static NAMES: Memo<Carries> = const { Memo::new(|name| if name.len() > LONGEST_NAME { Carries::Nothing } else { carries(name) }) };
}

fn carries(name: &str) -> Carries {
    const CHANGING: &str = "sig|sign|signature|hmac|nonce|csrf*|xsrf*|proxy|security token|dpop";
    const NOT_A_CREDENTIAL: &str = "page*|next*|continuation*|cursor|sync*|start|sort*|partition*|row|cache|websocket|\
        max|timestamp|time|date|expires|version|type|method";
    const ENDINGS: [&str; 9] =
        ["key", "token", "secret", "password", "passwd", "auth", "authorization", "credential", "appid"];
    let words = Words::of(name);
    let ends_like_one = words.iter().any(|word| ENDINGS.iter().any(|ending| word.ends_with(ending)));
    if words.has("idempoten*|repeatability request id") {
        if words.has("expir*|ttl|replay*") { Carries::Nothing } else { Carries::IdempotencyKey }
    } else if words.has(CHANGING) {
        Carries::Secret
    } else if words.has("cookie") {
        Carries::Cookie
    } else if !ends_like_one && !words.has("authentication|credentials|jwt|session*|pwd|pass|app id|client id|bearer") {
        Carries::Nothing
    } else if words.has(NOT_A_CREDENTIAL) {
        Carries::Secret
    } else {
        Carries::Credential
    }
}

/// What a request says of who sends it.
pub struct Credentials {
    pub account: u64,
    pub secrets: Secrets,
    pub has_idempotency_key: bool,
}

/// Where a credential was found. Only the first place that has any names the account.
#[derive(Clone, Copy)]
enum Rank {
    Declared,
    Header,
    Url,
    Cookie,
}

#[derive(Default)]
struct Search {
    /// Sums of hashes, so that the order of headers does not count.
    accounts: [Option<u64>; 4],
    secrets: Secrets,
}

impl Credentials {
    #[inline(never)]
    pub fn find(parts: &Parts, profile: &Profile) -> Credentials {
        let mut search = Search::default();
        let mut has_idempotency_key = false;
        for value in profile.credential.iter().filter_map(|source| parts.value(source)) {
            search.add(Rank::Header, value.as_bytes());
        }
        for (name, value) in parts.headers.iter().filter(|(_, value)| !unquoted(value).is_empty()) {
            match NAMES.with(|names| names.get(name)) {
                Carries::Credential => search.add_header(value),
                Carries::Cookie => search.add(Rank::Cookie, value.as_bytes()),
                Carries::Secret => search.secrets.add(value.as_bytes()),
                Carries::IdempotencyKey => has_idempotency_key = true,
                Carries::Nothing => {}
            }
        }
        search.add_url(parts);
        for value in profile.account.iter().filter_map(|source| parts.value(source)) {
            search.add(Rank::Declared, value.as_bytes());
        }
        if let Some(names) = &profile.idempotency_headers {
            has_idempotency_key = names.iter().any(|name| parts.headers.get(name).is_some_and(|key| !key.is_empty()));
        }
        let account = search.accounts.into_iter().flatten().next().unwrap_or(0);
        Credentials { account, secrets: search.secrets, has_idempotency_key }
    }
}

impl Search {
    fn add(&mut self, rank: Rank, value: &[u8]) {
        self.secrets.add(value);
        let account = &mut self.accounts[rank as usize];
        *account = Some(account.unwrap_or(0).wrapping_add(fingerprint(&[value])));
    }

    fn add_header(&mut self, value: &str) {
        let (scheme, value) = cut(value, b' ').map_or(("", value), |(scheme, value)| (scheme, value.trim_ascii()));
        if scheme.eq_ignore_ascii_case("basic")
            && let Ok(user) = BASE64_STANDARD.decode(value)
        {
            self.secrets.add(value.as_bytes());
            return self.add(Rank::Header, &user);
        }
        if !scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
            self.add(Rank::Header, scheme.as_bytes());
        } else if scheme.len() > 16 {
            self.secrets.add(scheme.as_bytes());
        }
        if !is_signed(value) {
            return self.add(Rank::Header, value.as_bytes());
        }
        // Of a signed header, only the parameters that name the signer stay the same from call to call.
        self.secrets.add(value.as_bytes());
        for (name, value) in pieces(value, b',').filter_map(|parameter| cut(parameter, b'=')) {
            let words = Words::of(name);
            if words.has("credential|key|keyid|token|username|id") {
                let value = unquoted(value);
                let signer = cut(value, b'/').filter(|_| words.has("credential")).map_or(value, |(signer, _)| signer);
                self.add(Rank::Header, signer.as_bytes());
            }
        }
    }

    fn add_url(&mut self, parts: &Parts) {
        let decoded = |text| Cow::from(percent_decode_str(text));
        if let Some(user) = &parts.address.site.user {
            self.add(Rank::Header, &decoded(user));
        }
        for (name, value) in parameters(parts.query).filter(|(_, value)| !value.is_empty()) {
            match NAMES.with(|names| names.get(name)) {
                Carries::Credential => self.add(Rank::Url, &decoded(value)),
                Carries::Secret => self.secrets.add(&decoded(value)),
                _ => {}
            }
        }
        for key in path::possible_keys(parts.address) {
            self.secrets.add(key.as_bytes());
        }
        if let Some(secret) = path::credential(parts.address) {
            self.add(Rank::Url, secret.as_bytes());
        }
    }
}

fn is_signed(value: &str) -> bool {
    cut(value, b',').is_some()
        && pieces(value, b',').filter_map(|pair| cut(pair, b'=')).any(|(name, _)| carries(name) == Carries::Secret)
}
