use std::fs;

use holdoff::profile::Profile;
use serde_json::{Value, json};

use crate::{GET, POST, judge_under, target, target_under};

fn file(path: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

fn mistake(profile: Value) -> String {
    Profile::from_option(&profile).unwrap_err()
}

#[test]
fn every_built_in_profile_is_a_valid_users_profile_and_serves_its_hosts() {
    let schema = file("profiles/profile.schema.json");
    let names = schema["properties"]["extends"]["enum"].as_array().unwrap();
    for name in names.iter().map(|name| name.as_str().unwrap()).filter(|&name| name != "generic") {
        let profile = file(&format!("profiles/{name}.json"));
        assert_eq!(Profile::from_option(&profile).unwrap().name, name);
        for host in profile["hosts"].as_array().unwrap() {
            assert_eq!(
                target(&format!("GET https://{}/", host.as_str().unwrap().replace('*', "a")), "").profile.name,
                name
            );
        }
    }
}

#[test]
fn the_schema_has_the_same_keys_and_names_as_the_parser() {
    let schema = file("profiles/profile.schema.json");
    for (pointer, profile) in [
        ("/properties", json!({"?": 1})),
        ("/properties/extends/enum", json!({"extends": "?"})),
        ("/properties/backoff/properties", json!({"backoff": {"?": 1}})),
        ("/properties/limit/properties", json!({"limit": {"?": 1}})),
        ("/$defs/scope/properties", json!({"scopes": {"?": 1}})),
        ("/$defs/statedLimit/properties", json!({"limits": {"?": 1}})),
        ("/$defs/answerSource/anyOf/1/properties", json!({"code": {"?": 1}})),
        ("/$defs/rule/properties", json!({"rules": {"?": 1}})),
        ("/$defs/rule/properties/verdict/enum", json!({"rules": {"verdict": "?"}})),
        ("/$defs/rule/properties/reach/enum", json!({"rules": {"reach": "?"}})),
    ] {
        let mut in_schema: Vec<&str> = match schema.pointer(pointer).unwrap() {
            Value::Object(properties) => properties.keys().map(String::as_str).collect(),
            names => names.as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect(),
        };
        let message = mistake(profile);
        let mut in_parser: Vec<&str> = message.split_once("Valid: ").unwrap().1.split(", ").collect();
        in_schema.sort_unstable();
        in_parser.sort_unstable();
        assert_eq!(in_schema, in_parser, "{pointer}");
    }
}

#[test]
fn a_mistake_is_refused_with_its_path_and_the_nearest_name() {
    for (profile, start) in [
        (json!("githib"), r#"profile cannot be "githib". Did you mean "github"?"#),
        (json!({"timeout_ms": 1}), r#"profile.timeout_ms is not a known key. Did you mean "timeoutMs"?"#),
        (
            json!({"rules": [{"status": 429, "verdict": "throtled"}]}),
            r#"profile.rules[0].verdict cannot be "throtled". Did you mean "throttled"?"#,
        ),
        (json!({"code": ["heder:x"]}), r#"profile.code[0] cannot be "heder". Did you mean "header"?"#),
        (json!({"code": "body:errors[0].code"}), "profile.code must be a path without indexes"),
        (json!({"version": 2, "future": 1}), "profile.version must be 1"),
        (json!({"rules": [{"status": 42, "verdict": "fault"}]}), "profile.rules[0].status must be a status"),
        (json!({"retries": -1}), "profile.retries must be a whole number from 0 to 100"),
        (json!({"backoff": {"baseMs": 5}}), "profile.backoff.capMs is missing"),
        (json!({"safe": ["POST search"]}), "profile.safe[0] must be an optional method and a path"),
        (json!({"rules": [{"verdict": "fault"}]}), "profile.rules[0] must be an object with status, code or match"),
        (json!({"rules": [{"status": 429, "verdict": "spent", "safe": true}]}), "profile.rules[0].safe does not go"),
        (json!({"rules": [{"status": 200, "code": "x", "verdict": "fault"}]}), "profile.rules[0] looks at the body"),
        (json!("{\"name\": \"a\",}"), "profile is not valid JSON: trailing comma at line 1"),
        (json!(7), "profile must be an object"),
    ] {
        let message = mistake(profile);
        assert!(message.starts_with(start), "{message}");
    }
}

#[test]
fn a_profile_that_extends_another_is_asked_first() {
    let profile = json!({"extends": "danadresse", "rules": [{"status": 404, "verdict": "fault"}]});
    assert_eq!(judge_under(&profile, GET, 404, "", "")["action"], "retry");
    assert_eq!(judge_under(&profile, GET, 429, "", r#"{"code":"quota_exceeded"}"#)["action"], "stop");
}

#[test]
fn a_rule_for_a_code_works_without_naming_where_the_code_is() {
    let profile = json!({"errorsInSuccess": "/*", "rules": [{"code": "E17", "verdict": "throttled"}]});
    for status in [200, 400] {
        assert_eq!(judge_under(&profile, POST, status, "", r#"{"error":{"code":"E17"}}"#)["action"], "retry");
        assert_eq!(judge_under(&profile, POST, status, "", r#"{"type":"busy","errorCode":"E17"}"#)["code"], "E17");
    }
    let numeric = json!({"rules": [{"code": 17, "verdict": "throttled"}]});
    assert_eq!(judge_under(&numeric, POST, 400, "", r#"{"type":"AuthError","code":17}"#)["action"], "retry");
}

#[test]
fn a_profile_can_give_a_window_to_a_limit_that_names_none() {
    let part = |header, side: &str| json!({"from": format!("header:x-ratelimit-{header}"), side: ","});
    let profile = json!({"limits": [
        {"name": "short", "limit": part("limit", "before"), "used": part("usage", "before")},
        {"name": "day", "windowMs": 86_400_000, "limit": part("limit", "after"), "used": part("usage", "after")},
    ]});
    let reason = |usage| {
        let headers = format!("X-RateLimit-Limit: 100,1000\nX-RateLimit-Usage: {usage}");
        judge_under(&profile, GET, 429, &headers, "")["reason"].clone()
    };
    assert_eq!([reason("101,200"), reason("3,1001")], ["rate_limited", "quota_spent"]);
}

#[test]
fn the_manuals_profile_does_what_the_manual_says() {
    let manual = fs::read_to_string("docs/profiles.md").unwrap();
    let profile = json!(manual.split_once("```json").unwrap().1.split_once("```").unwrap().0);
    assert!(target_under(Some(&profile), "POST https://api.example.com/v2/search", "").repeatable);
    let reason = |status, code| judge_under(&profile, POST, status, "", &json!({"fault": {"id": code}}).to_string());
    assert_eq!(reason(400, "E17")["reason"], "rate_limited");
    assert_eq!(reason(429, "PLAN_FREE")["reason"], "quota_spent");
}
