//! What stores hold. `tests/cases/stored/` has a value of each released format, and none of them may ever change.

use holdoff::engine::{Context, Input, Output, Stored};
use holdoff::headers::Headers;
use holdoff::pace::Record;
use holdoff::pace::{Admission, Ask, Turn};
use holdoff::share::{Unreadable, decode, encode};
use holdoff::target::{Request, Target};
use serde_json::{Value, json};

use crate::desk::{Desk, START};

const VERSIONS: [&str; 2] = [include_str!("../cases/stored/1.jsonl"), include_str!("../cases/stored/2.jsonl")];

fn samples(version: usize) -> Vec<Value> {
    VERSIONS[version - 1].lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn limits_in(value: &str, now: f64) -> Value {
    let mut desk = Desk::open(json!({}), Context::Process, true);
    desk.tell(Input::Limits { stored: vec![Stored { key: "1".into(), value: value.into(), now }] });
    let Output::Limits { limits, .. } = desk.last() else { panic!() };
    json!(limits)
}

#[test]
fn values_of_every_version_open_whole_and_are_written_whole() {
    for sample in (1..=VERSIONS.len()).flat_map(samples) {
        let (value, now) = (sample["value"].as_str().unwrap(), sample["now"].as_f64().unwrap());
        assert_eq!(limits_in(value, now), sample["limits"], "{}", sample["name"]);
        assert_eq!(limits_in(&encode(&decode(value).unwrap()), now), sample["limits"], "{}", sample["name"]);
    }
}

#[test]
fn the_present_format_has_not_changed() {
    for sample in samples(VERSIONS.len()) {
        let value = sample["value"].as_str().unwrap();
        assert_eq!(encode(&decode(value).unwrap()), value);
    }
}

#[test]
fn counts_of_faults_follow_the_record_and_are_read_back() {
    let sample = samples(2).into_iter().find(|sample| sample["name"] == "a learnt window").unwrap();
    let mut record = decode(sample["value"].as_str().unwrap()).unwrap();
    record.read_faults(&[0, 2, 1]);
    let value = encode(&record);
    let mut faults = Vec::new();
    decode(&value).unwrap().write_faults(&mut faults);
    assert_eq!(faults, [0, 2, 1]);
    assert_eq!(limits_in(&value, sample["now"].as_f64().unwrap()).as_array().unwrap().len(), 1);
}

#[test]
fn what_version_1_learnt_still_paces_calls() {
    // The calls that go in the next four seconds, of as many as are let through. None is answered.
    for (name, expected) in [("a learnt window", 55..=69), ("a learnt rate", 55..=80), ("a long block", 0..=0)] {
        let sample = samples(1).into_iter().find(|sample| sample["name"] == name).unwrap();
        let mut record = decode(sample["value"].as_str().unwrap()).unwrap();
        let route =
            Target::new(&Request { method: "GET", url: "https://api.test/items/1", headers: Headers("") }, None);
        let ask = Ask { route: route.route, family: route.family, ..Ask::default() };
        let mut sent = 0;
        for now in (0..4_000).map(|ms| sample["now"].as_f64().unwrap() + f64::from(ms)) {
            let (patience_ms, guessing_ms) = (120_000.0, 120_000.0);
            let turn =
                Turn { now, owner: 1, patience_ms, guessing_ms, waited_ms: 0.0, behind: 1, just_let_go: 0, earlier: 0 };
            sent += u32::from(matches!(record.admit(&ask, &turn), Admission::Go(_)));
        }
        assert!(expected.contains(&sent), "{name}: {sent}");
    }
}

#[test]
fn a_value_that_is_cut_or_changed_is_never_read() {
    let value = samples(2)[0]["value"].as_str().unwrap().to_owned();
    for length in 0..value.len() {
        assert_eq!(decode(&value[..length]).err(), Some(Unreadable::Damaged));
        assert_eq!(decode(&format!("{}!{}", &value[..length], &value[length + 1..])).err(), Some(Unreadable::Damaged));
    }
    assert_eq!(decode("holdoff3:AAAA").err(), Some(Unreadable::Newer));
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

#[test]
fn a_process_that_takes_turns_with_others_reads_before_it_writes() {
    let mut desk = Desk::open(json!({}), Context::Process, true);
    let (mut stored, mut answered) = (None, 0);
    // Makes one call, and returns how many of its writes met a conflict and how many reads it made.
    let mut call_after = |theirs: Option<String>| {
        desk.pass(10.0);
        stored = theirs.or(stored.take());
        let (call, mut conflicts, mut reads) = (desk.get(), 0, 0);
        loop {
            let pending = desk.log.iter().rev().find_map(|entry| match &entry.1 {
                Output::Swap { exchange, expected, next, .. } if *exchange > answered => {
                    Some((*exchange, expected.clone(), next.clone()))
                }
                _ => None,
            });
            match pending {
                Some((exchange, expected, next)) => {
                    let swapped = next.is_some() && expected == stored;
                    conflicts += u32::from(next.is_some() && !swapped);
                    reads += u32::from(next.is_none());
                    (stored, answered) = (next.filter(|_| swapped).or(stored.take()), exchange);
                    let value = stored.clone().filter(|_| !swapped);
                    desk.tell(Input::Swapped { exchange, swapped, value, now: Some(START + desk.now) });
                }
                None if desk.outcome(call).is_none() => desk.answer(call, 200, ""),
                None => return (conflicts, reads),
            }
        }
    };
    let theirs = |account| Some(encode(&Record::new("https://api.test", account)));
    assert_eq!([call_after(None), call_after(None)], [(0, 1), (0, 0)]);
    assert_eq!([call_after(theirs(1)), call_after(theirs(2))], [(1, 0), (0, 1)]);
    assert_eq!([call_after(None), call_after(None)], [(0, 1), (0, 0)]);
}
