use holdoff::classify::{Response, classify};
use holdoff::headers::Headers;
use holdoff::reading::{Unit, Verdict};
use serde_json::json;

use crate::{GET, NOW, POST, judge, read, target};

#[test]
fn a_wait_in_a_header_is_read_in_every_spelling() {
    for header in [
        "Retry-After: 90",
        "RETRY-AFTER:90.0",
        "Retry-After: \"90\"",
        "Retry-After: 1m30s",
        "Retry-After: 90 seconds",
        "Retry-After: PT1M30S",
        "Retry-After: 00:01:30",
        "Retry-After: 1798891290",
        "Retry-After: 1798891290000",
        "Retry-After: Sat, 02 Jan 2027 12:01:30 GMT",
        "Retry-After: Mon, 02 Jan 2027 12:01:30 GMT",
        "Retry-After: Sat, 2 Jan 2027 12:01:30 UTC",
        "Retry-After: Sat, 02 Jan 2027 13:01:30 +0100",
        "Retry-After: Saturday, 02-Jan-27 12:01:30 GMT",
        "Retry-After: Sat Jan  2 12:01:30 2027",
        "Retry-After: Sat Jan 02 2027 13:01:30 GMT+0100 (Central European Standard Time)",
        "Retry-After: 2027-01-02T12:01:30.000Z",
        "Retry-After: 2027-01-02T07:01:30-0500",
        "Retry-After: 2027-01-02 12:01:30",
        "Retry-After: 2027-01-02 12:01:30 +0000 UTC",
        "Retry-After: 5, Sat, 02 Jan 2027 12:01:30 GMT",
        "Retry-After: 90\nRetry-After: 5",
        "Retry-After-Ms: 90000",
        "x-ms-retry-after-ms: 90000",
        "x-ms-retry-after: 90",
        "X-RateLimit-Retry-After-Seconds: 90",
        "X-RetryAfter: 90",
    ] {
        assert_eq!(judge(GET, 429, header, "")["waitMs"], 90_000, "{header}");
    }
}

#[test]
fn a_value_that_fits_no_format_whole_is_ignored() {
    for value in
        ["", "soon", "12abc", "1e3", "-5", "0x10", "1.2.3", "NaN", "2027-13-45", "2027-01-02T12:01:30Zulu", "٣"]
    {
        let got = judge(GET, 429, &format!("Retry-After: {value}\nX-RateLimit-Remaining: {value}"), "");
        assert_eq!((&got["waitMs"], &got["remaining"]), (&json!(null), &json!(null)), "{value}");
    }
}

#[test]
fn a_wait_in_the_body_is_read_from_a_field_or_a_sentence() {
    for body in [
        r#"{"retry_after":90}"#,
        r#"{"error":{"details":[{"retryDelay":"90s"}]}}"#,
        r#"{"retryDelay":{"seconds":90}}"#,
        r#"{"retryAfterMs":90000.0}"#,
        r#"{"msBeforeNext":90000}"#,
        r#"{"wait_seconds":"90"}"#,
        r#"{"nextValidRequestDate":"2027-01-02T12:01:30Z"}"#,
        r#"{"seconds_until_reset":90}"#,
        r#"{"retry_after":90,"cut short":"#,
        "\u{feff}{\"retry_after\":90}",
        "<Error><RetryAfter>90</RetryAfter></Error>",
        "Limit of 100 requests in 60 seconds. Please try again in 1m30s.",
        "Request was throttled. Expected available in 90 seconds.",
        "Take a break for 1 minute and 30 seconds before trying again.",
        "You can make another request in 90 seconds",
        "<html><p>Blocked until 2027-01-02 12:01:30 UTC.</p></html>",
    ] {
        assert_eq!(judge(GET, 429, "", body)["waitMs"], 90_000, "{body}");
    }
}

#[test]
fn a_window_or_a_count_in_a_sentence_is_no_wait() {
    for body in ["Only 100 requests in 15 minutes", "Gave up the retry after 5 attempts", "60 per 1 minute"] {
        assert!(judge(GET, 429, "", body)["waitMs"].is_null(), "{body}");
    }
}

#[test]
fn a_limit_is_read_whatever_the_order_and_hyphenation_of_its_words() {
    for headers in [
        "X-RateLimit-Limit: 60\nX-RateLimit-Remaining: 7\nX-RateLimit-Reset: 30",
        "Acme-Rate-Limit-Max: 60\nAcme-Rate-Limit-Left: 7\nAcme-Rate-Limit-Reset-Ms: 30000",
        "x_rate_limit_limit: 60\nx_rate_limit_remaining: 7\nx_rate_limit_reset: 1798891230",
        "X-Minute-RateLimit-Limit: 60\nX-RateLimit-Remaining-Minute: 7\nX-RateLimit-Minute-Reset: 30s",
        "X-Quota-Limit: 60\nX-Quota-Used: 53\nX-Quota-Reset: 2027-01-02T12:00:30Z",
        "X-Api-Call-Limit: 53/60\nX-RateLimit-Reset: 30",
        "X-RateLimit-Limit: 900\nX-RateLimit-Remaining: 800\nX-RateLimit-Reset: 9\n\
         X-RateLimit-Limit: 60\nX-RateLimit-Remaining: 7\nX-RateLimit-Reset: 30",
        "X-RateLimit-Limit: 60\nX-RateLimit-Remaining: 7\nX-RateLimit-Reset: 30\nX-RateLimit-Tier: 2",
        "RateLimit: limit=60, remaining=7, reset=30",
        "RateLimit-Policy: \"day\";q=900;w=86400, \"a,b\";q=60;w=60\nRateLimit: \"a,b\";r=7;t=30, \"day\";r=800;t=999",
        "RateLimit-Policy: \"60-in-1min\"; q=60; w=60; pk=:MTJjYTE3YjQ5YWYy:\nRateLimit: \"60-in-1min\"; r=7; t=30",
    ] {
        let got = judge(GET, 200, headers, "");
        assert_eq!([&got["limit"], &got["remaining"], &got["resetInMs"]], [60, 7, 30_000], "{headers}");
    }
}

#[test]
fn one_limit_in_two_families_is_one_limit() {
    let headers = "RateLimit-Limit: 60\nRateLimit-Remaining: 7\nX-RateLimit-Limit: 60\nX-RateLimit-Remaining: 7";
    assert_eq!(read(&target(GET, ""), 200, headers, "").limits.len(), 1);
}

#[test]
fn a_name_gives_the_unit_and_the_window() {
    let headers = "x-ratelimit-remaining-input-tokens-day: 5\nx-concurrency-limit: 4";
    let limits = read(&target(GET, ""), 200, headers, "").limits;
    assert_eq!((&limits[0].unit, limits[0].window_ms), (&Unit::Other("input-tokens".into()), Some(86_400_000.0)));
    assert_eq!((&limits[1].unit, limits[1].limit), (&Unit::Concurrency, Some(4.0)));
}

#[test]
fn other_counts_and_cached_counts_are_no_limits() {
    for headers in [
        "X-Pagination-Limit: 50\nX-Total-Count: 0",
        "X-Storage-Quota-Remaining: 0",
        "X-RateLimit-Tier: 2",
        "Age: 30\nX-RateLimit-Limit: 60\nX-RateLimit-Remaining: 0",
    ] {
        assert_eq!(read(&target(GET, ""), 200, headers, "").limits, [], "{headers}");
    }
}

#[test]
fn only_a_long_limit_or_money_with_no_near_reset_is_spent() {
    for (headers, body, reason) in [
        ("", "Quota exceeded", "rate_limited"),
        ("", "Too many requests. Upgrade today!", "rate_limited"),
        ("", "Limits are 10 requests per second and 1000 per day", "rate_limited"),
        ("Retry-After: 20", "Daily limit reached", "rate_limited"),
        ("", "Daily limit reached", "quota_spent"),
        ("", r#"{"code":"daily_limit","message":"10 per second, 1000 per day"}"#, "quota_spent"),
        ("", r#"{"error":{"code":"insufficient_credits"}}"#, "quota_spent"),
        ("X-RateLimit-Remaining-Month: 0", "", "quota_spent"),
    ] {
        assert_eq!(judge(POST, 429, headers, body)["reason"], reason, "{headers} {body}");
    }
}

#[test]
fn an_ordinary_error_never_repeats_a_post() {
    let last_call = "X-RateLimit-Remaining: 0\nX-RateLimit-Reset: 5";
    for (status, headers, body) in [
        (400, last_call, r#"{"code":"validation_error"}"#),
        (403, last_call, r#"{"message":"You lack permission"}"#),
        (404, last_call, ""),
        (500, last_call, r#"{"code":"rate_limit_exceeded"}"#),
        (502, "Retry-After: 1", "Upstream said: too many requests"),
        (503, "Retry-After: 1", "Down for maintenance"),
        (503, "", r#"{"code":"upstream_rate_limited"}"#),
        (400, "", r#"{"code":"invalid_rate_limit"}"#),
        (400, "", r#"{"code":"rate_limit_not_found"}"#),
        (400, "", r#"{"code":"too_many_items","message":"Batch limit exceeded"}"#),
        (400, "", r#"{"error":"bad input","input":{"code":"rate_limited"}}"#),
        (422, "", r#"{"errors":[{"name":"rate_limit","message":"is too large"}]}"#),
        (422, "", r#"{"errors":{"rate_limit":["is too large"]}}"#),
        (403, "", r#"{"code":"quota_exceeded","message":"Storage is full"}"#),
    ] {
        assert_eq!(judge(POST, status, headers, body)["action"], "stop", "{status} {body}");
    }
}

#[test]
fn a_body_is_asked_for_only_when_it_can_change_the_verdict() {
    let asks = |call, status, headers| {
        classify(&target(call, ""), &Response { status, headers: Headers(headers), body: None }, NOW).is_none()
    };
    let json = "content-type: application/json";
    assert!(asks(GET, 429, json) && asks(GET, 403, "") && asks(GET, 503, json));
    assert!(!asks(GET, 200, json) && !asks(GET, 302, json) && !asks(GET, 404, json));
    assert!(!asks(GET, 429, "content-length: 0") && !asks("HEAD https://api.example.com/", 429, json));
    assert!(asks("POST https://api.github.com/graphql", 200, json));
    assert!(!asks("POST https://api.github.com/graphql", 200, "content-type: text/event-stream"));
    assert!(!asks("GET https://api.github.com/user", 200, json));
}

#[test]
fn nothing_past_the_bound_on_a_body_is_read() {
    let body =
        format!(r#"{{"padding":"{}","code":"rate_limited"}}"#, "x".repeat(holdoff::classify::LONGEST_ERROR_BODY));
    assert_eq!(read(&target(POST, ""), 400, "", &body).verdict, Verdict::Rejected { maybe_processed: false });
}

#[test]
fn a_unit_is_a_whole_word_in_any_script() {
    let wait = |body| judge(GET, 429, "", body)["waitMs"].clone();
    for body in ["Try again in 90s。", "Try again in 90s…", "Try again in 90000000µs", "Retry after 90. Thank you"]
    {
        assert_eq!(wait(body), 90_000, "{body}");
    }
    for body in ["Try again in 90 sær", "Try again in 90 mеs", "Retry after 90 попыток"] {
        assert_eq!(wait(body), json!(null), "{body}");
    }
}
