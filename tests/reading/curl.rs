use serde_json::{Value, json};

use crate::{NOW, explain};

const REFUSAL: &str = "HTTP/2 429 \nretry-after: 7\ncontent-type: application/json\n\n{\"code\":\"slow\"}\n";

fn judge(method: &str, output: &str) -> Result<Value, String> {
    explain(&json!({"curl": output, "request": {"method": method}, "now": NOW}))
}

#[test]
fn the_last_answer_is_judged_however_the_output_was_saved() {
    let clean = judge("GET", REFUSAL).unwrap();
    assert_eq!((&clean["action"], &clean["waitMs"], &clean["code"]), (&json!("retry"), &json!(7000), &json!("slow")));
    for output in [
        REFUSAL.replace('\n', "\r\n"),
        REFUSAL.replace('\n', "\r"),
        REFUSAL.replace("HTTP/2 429 ", "HTTP/1.1 429 Too Many Requests"),
        REFUSAL.replace("\n\n", "\n"),
        REFUSAL.replace('\n', "\n    "),
        REFUSAL.replace("retry-after", "\u{1b}[1mretry-after\u{1b}[0m"),
        format!("\u{feff}{REFUSAL}"),
        format!("$ curl -i https://api.example.com\n{REFUSAL}"),
        format!("HTTP/1.1 100 Continue\r\n\r\nHTTP/2 103\r\nlink: </a>\r\n\r\n{REFUSAL}"),
        format!("HTTP/1.1 200 Connection established\r\n\r\n{REFUSAL}"),
        format!("HTTP/1.1 301 Moved\r\nLocation: /b\r\nRetry-After: 99\r\n\r\n{REFUSAL}"),
    ] {
        assert_eq!(judge("GET", &output).unwrap(), clean, "{output}");
    }
}

#[test]
fn a_post_that_was_redirected_is_not_sent_again() {
    let output = format!("HTTP/1.1 303 See Other\r\nLocation: /b\r\n\r\n{REFUSAL}");
    assert_eq!(judge("POST", &output).unwrap()["reason"], "unsafe_to_repeat");
}

#[test]
fn output_without_a_final_answer_is_refused() {
    assert!(judge("GET", "{\"code\":\"slow\"}").unwrap_err().contains("curl -i"));
    assert!(judge("GET", "HTTP/1.1 100 Continue\r\n\r\n").unwrap_err().contains("interim"));
}

#[test]
fn evidence_names_its_sources_and_holds_no_control_characters() {
    let output = "HTTP/2 429\nretry-after: 7\n\n{\"a\\u001b[2J\":{\"retry_after\":9}}";
    let got = explain(&json!({"curl": output, "now": NOW, "evidence": true})).unwrap();
    let lines = got["evidence"].as_array().unwrap();
    assert!(lines.contains(&json!("header retry-after: wait 7000 ms")), "{got}");
    assert!(lines.contains(&json!("body a[2J.retry_after: wait 9000 ms")), "{got}");
}
