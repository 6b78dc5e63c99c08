//! How calls are identified and answers are read.

mod answers;
mod cases;
mod curl;
mod guides;
mod profiles;
mod properties;
mod targets;

use holdoff::classify::{Response, classify};
use holdoff::headers::Headers;
use holdoff::profile::Profile;
use holdoff::reading::Reading;
use holdoff::target::{Request, Target};
use serde_json::{Value, json};

/// Saturday 2027-01-02, 12:00:00 UTC.
const NOW: f64 = 1_798_891_200_000.0;
const GET: &str = "GET https://api.example.com/things";
const POST: &str = "POST https://api.example.com/things";

/// `call` is a method and a URL.
fn target_under(profile: Option<&Value>, call: &str, headers: &str) -> Target {
    let (method, url) = call.split_once(' ').unwrap();
    let profile = profile.map(|profile| Profile::from_option(profile).unwrap());
    Target::new(&Request { method, url, headers: Headers(headers) }, profile.as_ref())
}

fn target(call: &str, headers: &str) -> Target {
    target_under(None, call, headers)
}

fn read(target: &Target, status: u16, headers: &str, body: &str) -> Reading {
    classify(target, &Response { status, headers: Headers(headers), body: Some(body) }, NOW).unwrap()
}

fn explain(input: &Value) -> Result<Value, String> {
    holdoff::explain::explain(input).map(|explanation| serde_json::to_value(explanation).unwrap())
}

fn judge_under(profile: &Value, call: &str, status: u16, headers: &str, body: &str) -> Value {
    let (method, url) = call.split_once(' ').unwrap();
    let response = json!({"status": status, "headers": headers, "body": body});
    explain(&json!({"request": {"method": method, "url": url}, "response": response, "now": NOW, "profile": profile}))
        .unwrap()
}

fn judge(call: &str, status: u16, headers: &str, body: &str) -> Value {
    judge_under(&Value::Null, call, status, headers, body)
}
