//! Claims that hold for any input, tried on seeded random ones.

use fastrand::Rng;
use holdoff::reading::Verdict;
use serde_json::{Value, json};

use crate::cases::cases;
use crate::{GET, NOW, POST, explain, judge, read, target};

const SEEDS: std::ops::Range<u64> = 0..2000;
const SPLINTERS: [&str; 20] = [
    "",
    ",",
    ";",
    "=",
    "\"",
    ":",
    "/",
    ".",
    "-",
    " ",
    "\n",
    "\0",
    "å",
    "💥",
    "{",
    "[",
    "<",
    "1e999",
    "0",
    "99999999999999999999999999999999",
];

fn damaged(text: &str, rng: &mut Rng) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    for _ in 0..rng.usize(0..6) {
        let start = rng.usize(..=letters.len());
        let end = (start + rng.usize(..4)).min(letters.len());
        letters.splice(start..end, rng.choice(SPLINTERS).unwrap().chars());
    }
    letters.into_iter().collect()
}

fn answered_cases() -> Vec<Value> {
    let mut all = [cases("responses.jsonl"), cases("responses-more.jsonl")].concat();
    all.retain(|case| case["response"].is_object());
    all
}

fn header_lines(case: &Value) -> Vec<String> {
    let headers = case["response"]["headers"].as_object().unwrap();
    headers.iter().map(|(name, value)| format!("{name}: {}", value.as_str().unwrap())).collect()
}

fn call(case: &Value) -> String {
    format!("{} {}", case["request"]["method"].as_str().unwrap(), case["request"]["url"].as_str().unwrap())
}

fn status_and_body(case: &Value) -> (u16, &str) {
    (case["response"]["status"].as_u64().unwrap() as u16, case["response"]["body"].as_str().unwrap_or_default())
}

#[test]
fn a_damaged_answer_gives_only_finite_figures() {
    let cases = answered_cases();
    for seed in 0..20_000 {
        let rng = &mut Rng::with_seed(seed);
        let case = rng.choice(&cases).unwrap();
        let (status, body) = status_and_body(case);
        let target = target(&format!("POST {}", damaged(case["request"]["url"].as_str().unwrap(), rng)), "");
        let reading = read(&target, status, &damaged(&header_lines(case).join("\n"), rng), &damaged(body, rng));
        let mut figures = vec![reading.date_ms, reading.wait.map(|wait| wait.ms)];
        for limit in reading.limits {
            figures.extend([limit.limit, limit.remaining, limit.window_ms, limit.refill_per_second, limit.cost]);
            figures.push(limit.reset.map(|reset| reset.ms));
        }
        assert!(figures.iter().flatten().all(|figure| figure.is_finite() && *figure >= 0.0), "seed {seed}");
    }
}

#[test]
fn the_order_and_letter_case_of_headers_change_nothing() {
    let cases = answered_cases();
    for seed in SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let case = rng.choice(&cases).unwrap();
        let (status, body) = status_and_body(case);
        let mut lines = header_lines(case);
        let expected = judge(&call(case), status, &lines.join("\n"), body);
        rng.shuffle(&mut lines);
        for line in &mut lines {
            let name = line.find(':').unwrap();
            if rng.bool() { line[..name].make_ascii_uppercase() } else { line[..name].make_ascii_lowercase() }
        }
        assert_eq!(judge(&call(case), status, &lines.join("\r\n"), body), expected, "seed {seed}: {}", case["id"]);
    }
}

#[test]
fn nothing_else_in_an_answer_shortens_retry_after() {
    let cases = answered_cases();
    for seed in SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let case = rng.choice(&cases).unwrap();
        let ms = rng.u64(..) >> rng.u32(24..64);
        let headers = format!("Retry-After: {}.{:03}\n{}", ms / 1000, ms % 1000, header_lines(case).join("\n"));
        let got = judge(&call(case), *rng.choice(&[429, 503]).unwrap(), &headers, status_and_body(case).1);
        let is_waited = got["waitMs"].as_u64().is_some_and(|wait| wait >= ms);
        assert!(is_waited || (got["action"] == "stop" && got["reason"] == "rejected"), "seed {seed}: {ms} {got}");
    }
}

#[test]
fn a_wrong_local_clock_changes_no_wait_that_comes_with_a_date() {
    for seed in SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let seconds = rng.u64(1..100_000);
        let name = rng.choice(["Retry-After", "X-RateLimit-Reset"]).unwrap();
        let headers = format!("{name}: {}\nDate: Sat, 02 Jan 2027 12:00:00 GMT", NOW as u64 / 1000 + seconds);
        let now = NOW + rng.i64(-400 * 86_400_000..400 * 86_400_000) as f64;
        let input = json!({"request": {"url": "/"}, "response": {"status": 429, "headers": headers}, "now": now});
        assert_eq!(explain(&input).unwrap()["waitMs"], seconds * 1000, "seed {seed}");
    }
}

#[test]
fn no_words_make_a_refusal_of_a_500_502_or_504() {
    for case in answered_cases() {
        for status in [500, 502, 504] {
            let verdict =
                read(&target(POST, ""), status, &header_lines(&case).join("\n"), status_and_body(&case).1).verdict;
            assert!(!matches!(verdict, Verdict::Throttled(_) | Verdict::Spent(_)), "{}", case["id"]);
        }
    }
}

#[test]
fn no_credential_is_reported_wherever_it_was_sent() {
    let in_headers = [
        "Authorization: Bearer ",
        "Authorization: ",
        "Proxy-Authorization: Basic ",
        "X-Api-Key: ",
        "apikey: ",
        "Ocp-Apim-Subscription-Key: ",
        "X-Auth-Token: ",
        "PRIVATE-TOKEN: ",
        "Cookie: a=b; sid=",
        "X-Signature: ",
    ];
    let in_urls = [
        "https://ann:SECRET@api.example.com/a",
        "https://api.example.com/a?api_key=SECRET",
        "https://api.example.com/a?b=c&access_token=SECRET",
        "https://api.example.com/a?client_secret=SECRET",
        "https://api.example.com/a?sig=SECRET",
        "https://api.example.com/v2/SECRET/latest",
        "https://api.example.com/bot123:SECRET/send",
        "https://api.example.com/services/T01/B02/SECRET",
        "https://hooks.slack.com/services/T01/B02/SECRET",
        "https://discord.com/api/webhooks/123/SECRET",
    ];
    for seed in SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let secret: String = (0..rng.usize(20..64)).map(|_| rng.alphanumeric()).collect();
        let (call, headers) = match rng.bool() {
            true => (GET.to_owned(), format!("{}{secret}", rng.choice(in_headers).unwrap())),
            false => (format!("GET {}", rng.choice(in_urls).unwrap().replace("SECRET", &secret)), String::new()),
        };
        let echo = format!("X-Request-Id: r-{secret}\nRateLimit: \"{secret}\";r=0\nX-RateLimit-{secret}-Remaining: 1");
        let body = json!({"code": format!("bad:{secret}"), &secret: {"retry_after": 1}}).to_string();
        let target = target(&call, &headers);
        let request = json!({"url": call[4..], "headers": headers});
        let response = json!({"status": 429, "headers": echo, "body": body});
        let explained = explain(&json!({"request": request, "response": response, "now": NOW, "evidence": true}));
        let shown = format!("{target:?} {:?} {explained:?}", read(&target, 429, &echo, &body)).to_lowercase();
        assert!(!shown.contains(&secret[..16].to_lowercase()), "seed {seed}: {call} {headers} {shown}");
    }
}
