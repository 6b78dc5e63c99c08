//! The profiles that are compiled in. Each is parsed when it is first used.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Profile, parse};
use crate::config::node::Node;

const GENERIC: &str = "generic";

struct BuiltIn {
    name: &'static str,
    hosts: &'static [&'static str],
    json: &'static str,
}

const BUILT_INS: &[BuiltIn] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

thread_local! {
    /// The generic profile comes last.
    static PARSED: [OnceCell<Rc<Profile>>; BUILT_INS.len() + 1] = const { [const { OnceCell::new() }; BUILT_INS.len() + 1] };
}

pub fn named(name: &Node) -> Result<Rc<Profile>, String> {
    let mut names: Vec<&str> = BUILT_INS.iter().map(|built_in| built_in.name).collect();
    names.push(GENERIC);
    name.choice(&names).map(load)
}

pub fn for_host(host: &str) -> Rc<Profile> {
    let is_served = |pattern: &&str| match pattern.strip_prefix('*') {
        Some(domain) => {
            host.get(host.len().saturating_sub(domain.len())..).is_some_and(|end| end.eq_ignore_ascii_case(domain))
        }
        None => host.eq_ignore_ascii_case(pattern),
    };
    let serves = |built_in: &BuiltIn| built_in.hosts.iter().any(is_served);
    load(BUILT_INS.iter().position(serves).unwrap_or(BUILT_INS.len()))
}

fn load(index: usize) -> Rc<Profile> {
    let parse = || match BUILT_INS.get(index) {
        Some(built_in) => {
            let value = serde_json::from_str(built_in.json).unwrap_or_default();
            parse::profile(&Node::root(built_in.name, &value)).expect("the tests load every built-in profile")
        }
        None => Profile { name: GENERIC.to_owned(), ..Profile::default() },
    };
    PARSED.with(|parsed| Rc::clone(parsed[index].get_or_init(|| Rc::new(parse()))))
}
