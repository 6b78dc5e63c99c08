//! The parts of a URL.

use std::borrow::Cow;
use std::rc::Rc;

use http::Uri;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::fingerprint;
use crate::profile::Profile;
use crate::read::memo::Memo;
use crate::read::text::{cut, split};

/// What transports encode for their callers, and the parser would refuse.
const UNENCODED: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'{').add(b'}').add(b'|').add(b'^');
const LONGEST_HOST: usize = 255;

thread_local! {
    static SITES: Memo<Rc<Site>> = const { Memo::new(|start| Rc::new(Site::parse(start))) };
}

/// A URL less its query. Its path and user are as they were sent, so they are not for logs.
#[derive(Clone)]
pub struct Address {
    pub site: Rc<Site>,
    pub path: String,
}

/// What a URL says before its path.
pub struct Site {
    pub origin: Rc<str>,
    pub host: String,
    /// The `user:password` before the host.
    pub user: Option<String>,
    /// The built-in profile for the host, else the generic one.
    pub profile: Rc<Profile>,
    /// It does not parse, so what seems to be its path may be part of a password.
    is_opaque: bool,
}

impl Address {
    /// A URL's address and query.
    pub fn parse(url: &str) -> (Address, &str) {
        let url = url.trim_ascii();
        let url = cut(url, b'#').map_or(url, |(url, _)| url);
        let (place, query) = cut(url, b'?').unwrap_or((url, ""));
        let to_third_slash = split(place, b'/').take(3).map(|part| part.len() + 1).sum::<usize>() - 1;
        let (start, path) = if place.starts_with('/') { ("/", place) } else { place.split_at(to_third_slash) };
        let site = SITES.with(|sites| sites.get(start));
        let path = if path.is_empty() || site.is_opaque { "/".to_owned() } else { encoded(path).into_owned() };
        (Address { site, path }, query)
    }
}

impl Site {
    fn parse(start: &str) -> Site {
        let uri = encoded(start).parse::<Uri>().ok();
        let (origin, uri) = uri.and_then(|uri| Some((origin(&uri)?, uri))).unzip();
        let authority = uri.as_ref().and_then(Uri::authority);
        let host = authority.map_or("", |authority| authority.host()).trim_end_matches('.');
        Site {
            is_opaque: origin.is_none(),
            origin: origin.unwrap_or_else(|| format!("opaque:{:x}", fingerprint(&[start.as_bytes()]))).into(),
            host: host.to_owned(),
            user: authority.and_then(|authority| cut(authority.as_str(), b'@')).map(|(user, _)| user.to_owned()),
            profile: Profile::for_host(host),
        }
    }
}

fn encoded(text: &str) -> Cow<'_, str> {
    utf8_percent_encode(text, UNENCODED).into()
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
    split(query, b'&').filter_map(|pair| cut(pair, b'='))
}

pub fn parameter<'a>(query: &'a str, name: &str) -> Option<&'a str> {
    parameters(query).find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}
