//! Options that are refused, and why.

use holdoff::engine::Output;
use serde_json::json;

use crate::desk::{Desk, URL};

#[track_caller]
fn assert_refused(desk: &Desk, words: &str) {
    assert!(matches!(desk.last(), Output::Invalid { message, .. } if message.contains(words)), "{:?}", desk.last());
}

#[test]
fn a_clients_bad_option_is_refused_by_name() {
    for (options, words) in [
        (json!({ "maxWait": 5 }), "Did you mean \"maxWaitMs\""),
        (json!({ "retries": 1.5 }), "retries must be a whole number"),
        (json!({ "timeoutMs": 0 }), "timeoutMs must be"),
        (json!({ "maxWaitMs": "soon" }), "maxWaitMs must be"),
        (json!({ "limit": { "requests": 5 } }), "limit must be requests with perMs"),
        (json!({ "account": " " }), "account must be"),
        (json!({ "safe": true }), "safe is not a known key"),
        (json!("fast"), "options must be an object"),
    ] {
        assert_refused(&Desk::new(options), words);
    }
}

#[test]
fn a_calls_bad_option_is_refused_by_name() {
    let mut desk = Desk::new(json!({}));
    for (options, words) in [
        (json!({ "saef": true }), "Did you mean \"safe\""),
        (json!({ "cost": 900 }), "cost must be an amount for each unit"),
        (json!({ "cost": { "tokens": -1 } }), "cost.tokens must be"),
        (json!({ "priority": "high" }), "priority must be a number"),
    ] {
        desk.begin("GET", URL, options);
        assert_refused(&desk, words);
    }
}

#[test]
fn an_account_names_one_allowance_however_it_is_written() {
    let mut desk = Desk::new(json!({}));
    let refused = desk.begin("GET", URL, json!({ "account": 42 }));
    desk.answer(refused, 429, "retry-after: 9");
    let sent = [json!(" 42"), json!("43")].map(|account| desk.begin("GET", URL, json!({ "account": account })));
    assert_eq!(sent.map(|call| desk.sends(call).len()), [0, 1]);
}
