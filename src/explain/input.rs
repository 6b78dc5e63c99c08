//! The argument of `explain`.

use std::rc::Rc;

use serde_json::Value;

use super::curl;
use crate::config::node::Node;
use crate::decide::Failure;
use crate::profile::Profile;
use crate::read::text::replaced;

/// The last millisecond that a JavaScript date can hold.
const LATEST_MS: u64 = 8_640_000_000_000_000;

pub struct Input<'a> {
    pub method: &'a str,
    pub url: &'a str,
    pub headers: String,
    pub attempt: Attempt,
    pub now: Option<f64>,
    pub profile: Option<Rc<Profile>>,
    pub wants_evidence: bool,
}

pub enum Attempt {
    Answered(Answer),
    Failed(Failure),
}

pub struct Answer {
    pub status: u16,
    pub headers: String,
    pub body: String,
    pub redirected: bool,
}

impl<'a> Input<'a> {
    pub fn read(value: &'a Value) -> Result<Self, String> {
        let input = Node::root("explain", value);
        input.expect_keys(&["request", "response", "error", "curl", "now", "profile", "evidence"])?;
        let attempt = match (input.get("response"), input.get("error"), input.get("curl")) {
            (Some(response), None, None) => Attempt::Answered(answer(&response)?),
            (None, Some(error), None) => Attempt::Failed(failure(&error)?),
            (None, None, Some(text)) => Attempt::Answered(curl::last_answer(text.text()?)?),
            _ => return Err("explain needs exactly one of response, error and curl".to_owned()),
        };
        let is_from_curl = input.get("curl").is_some();
        let request = match input.get("request") {
            None if is_from_curl => Node::root("request", &Value::Null),
            _ => {
                let request = input.require("request")?;
                request.expect_keys(&["method", "url", "headers", "body"])?;
                request
            }
        };
        Ok(Input {
            method: request.read("method", Node::text)?.unwrap_or("GET"),
            url: if is_from_curl {
                request.read("url", Node::text)?.unwrap_or("/")
            } else {
                request.require("url")?.text()?
            },
            headers: request.read("headers", headers)?.unwrap_or_default(),
            attempt,
            now: input.read("now", |now| now.number(0, LATEST_MS))?,
            profile: input.read("profile", |profile| Profile::from_option(profile.value))?,
            wants_evidence: input.read("evidence", Node::flag)?.unwrap_or(false),
        })
    }
}

fn answer(response: &Node) -> Result<Answer, String> {
    response.expect_keys(&["status", "headers", "body"])?;
    Ok(Answer {
        status: response.require("status")?.whole_number(100, 999)? as u16,
        headers: response.read("headers", headers)?.unwrap_or_default(),
        body: response.read("body", Node::text)?.unwrap_or_default().to_owned(),
        redirected: false,
    })
}

fn failure(error: &Node) -> Result<Failure, String> {
    const FAILURES: [Failure; 4] = [Failure::Connect, Failure::Timeout, Failure::Reset, Failure::Unknown];
    Ok(FAILURES[error.choice(&["connect", "timeout", "reset", "unknown"])?])
}

/// From lines of `name: value`, or an object whose values are texts, numbers or lists of them.
fn headers(node: &Node) -> Result<String, String> {
    if let Some(lines) = node.value.as_str() {
        return Ok(lines.to_owned());
    }
    let mut lines = String::new();
    for (name, values) in node.entries()? {
        for value in values.members().iter().filter(|value| !value.value.is_null()) {
            lines += &replaced(&format!("{name}: {}", value.scalar()?), "\n", " ");
            lines.push('\n');
        }
    }
    Ok(lines)
}
