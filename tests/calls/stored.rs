//! What stores hold. `tests/cases/stored/` has a value of each released format, and none of them may ever change.

use holdoff::engine::{Context, Input, Output, Stored};
use holdoff::share::{Unreadable, decode, encode};
use serde_json::{Value, json};

use crate::desk::{Desk, START};

const VERSION_1: &str = include_str!("../cases/stored/1.jsonl");

fn samples() -> Vec<Value> {
    VERSION_1.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn values_of_version_1_open_whole() {
    for sample in samples() {
        let value = sample["value"].as_str().unwrap();
        assert_eq!(encode(&decode(value).unwrap()), value);
        let mut desk = Desk::open(json!({}), Context::Process, true);
        let stored = Stored { key: "1".into(), value: value.into(), now: sample["now"].as_f64().unwrap() };
        desk.tell(Input::Limits { stored: vec![stored] });
        let Output::Limits { limits, .. } = desk.last() else { panic!() };
        assert_eq!(json!(limits), sample["limits"], "{}", sample["name"]);
    }
}

#[test]
fn a_value_that_is_cut_or_changed_is_never_read() {
    let value = samples()[0]["value"].as_str().unwrap().to_owned();
    for length in 0..value.len() {
        assert_eq!(decode(&value[..length]).err(), Some(Unreadable::Damaged));
        assert_eq!(decode(&format!("{}!{}", &value[..length], &value[length + 1..])).err(), Some(Unreadable::Damaged));
    }
    assert_eq!(decode("holdoff2:AAAA").err(), Some(Unreadable::Newer));
}

#[test]
fn a_call_goes_on_when_the_store_does_not_answer() {
    let mut desk = Desk::open(json!({}), Context::Process, true);
    let call = desk.get();
    assert!(matches!(desk.last(), Output::Swap { next: None, .. }));
    desk.pass(2_000.0);
    desk.answer(call, 200, "");
    assert!(desk.outcome(call).unwrap().ok && desk.is_idle());
    assert_eq!(desk.events("store").len(), 1);
}

#[test]
fn a_turn_is_taken_back_if_a_wait_is_stated_while_the_store_confirms_it() {
    let mut desk = Desk::open(json!({}), Context::Process, true);
    let confirm = |desk: &mut Desk| {
        let swaps = desk.log.iter().filter_map(|entry| {
            if let Output::Swap { exchange, next, .. } = &entry.1 { Some((*exchange, next.is_some())) } else { None }
        });
        let (exchange, swapped) = swaps.max().unwrap();
        desk.tell(Input::Swapped { exchange, swapped, value: None, now: Some(START + desk.now) });
    };
    let refused = desk.get();
    (0..2).for_each(|_| confirm(&mut desk));
    let other = desk.get();
    desk.answer(refused, 429, "retry-after: 5");
    (0..3).for_each(|_| confirm(&mut desk));
    assert_eq!((desk.sends(refused).len(), desk.sends(other).len()), (1, 0));
}
