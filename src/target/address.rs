//! The parts of a URL.

use std::borrow::Cow;

use http::Uri;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::fingerprint;
use crate::read::value::cut;

/// What transports encode for their callers, and the parser would refuse.
const UNENCODED: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'{').add(b'}').add(b'|').add(b'^');
const LONGEST_HOST: usize = 255;

/// A URL less its query. Its path and user are as they were sent, so they are not for logs.
#[derive(Clone)]
pub struct Address(Uri);

impl Address {
    /// A URL's address, origin and query.
    pub fn parse(url: &str) -> (Address, String, &str) {
        let url = url.trim_ascii();
        let url = cut(url, b'#').map_or(url, |(url, _)| url);
        let (place, query) = cut(url, b'?').unwrap_or((url, ""));
        let uri = Cow::from(utf8_percent_encode(place, UNENCODED)).parse::<Uri>().ok();
        match uri.and_then(|uri| Some((origin(&uri)?, uri))) {
            Some((origin, uri)) => (Address(uri), origin, query),
            None => {
                let start = place.match_indices('/').nth(2).map_or(place, |(at, _)| &place[..at]);
                (Address(Uri::default()), format!("opaque:{:x}", fingerprint(&[start.as_bytes()])), query)
            }
        }
    }

    pub fn host(&self) -> &str {
        self.0.host().unwrap_or_default().trim_end_matches('.')
    }

    pub fn path(&self) -> &str {
        self.0.path()
    }

    /// The `user:password` before the host.
    pub fn user(&self) -> Option<&str> {
        Some(cut(self.0.authority()?.as_str(), b'@')?.0)
    }
}

fn origin(uri: &Uri) -> Option<String> {
    let Some(authority) = uri.authority() else {
        return Some("relative:".to_owned());
    };
    let scheme = uri.scheme_str()?;
    let authority = authority.as_str();
    let place = &authority[authority.bytes().rposition(|byte| byte == b'@').map_or(0, |at| at + 1)..];
    let (host, port) = place.split_at_checked(uri.host()?.len())?;
    // What follows a host's colon and is no port is the start of a password with a slash in it.
    if host.len() > LONGEST_HOST || port.len() > 6 || !port.bytes().skip(1).all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let is_default = matches!((scheme, port), ("https", ":443") | ("http", ":80") | (_, ":"));
    let mut origin = [scheme, "://", host, if is_default { "" } else { port }].concat();
    origin.make_ascii_lowercase();
    Some(origin)
}

/// The names and values of a query or a form, still encoded.
pub fn parameters(query: &str) -> impl Iterator<Item = (&str, &str)> {
    query.split('&').filter_map(|pair| cut(pair, b'='))
}

pub fn parameter<'a>(query: &'a str, name: &str) -> Option<&'a str> {
    parameters(query).find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}
