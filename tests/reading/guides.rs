//! What the two guides ask, beyond the verdicts in the case files.

use holdoff::profile::Backoff;
use holdoff::reading::{Reach, Verdict};

use crate::{judge, read, target};

const LOOKUP: &str = "GET https://api.danadresse.dk/autocomplete?q=Torvet&api_key=dk_live_4eC39HqLyjWD";
const ENRICH: &str = "POST https://api.v2.dealmachine.com/v1/enrichment/address";

#[test]
fn each_row_of_the_danadresse_table_holds_wherever_the_code_is() {
    let (throttled, spent) = (Verdict::Throttled(Reach::Limit), Verdict::Spent(Reach::Account));
    let fault = |most_retries| Verdict::Fault { repeatable: false, most_retries };
    let rejected = Verdict::Rejected { maybe_processed: false };
    for (status, code, verdict) in [
        (429, "rate_limit_per_minute", throttled),
        (429, "rate_limit_per_visitor", throttled),
        (429, "quota_exceeded", spent),
        (429, "rate_limit_exceeded", spent),
        (503, "upstream_unavailable", fault(None)),
        (502, "any", fault(None)),
        (504, "any", fault(None)),
        (500, "internal_error", fault(Some(1))),
        (400, "invalid_query_parameter", rejected),
        (422, "validation_error", rejected),
        (401, "missing_api_key", rejected),
        (401, "invalid_api_key", rejected),
        (403, "key_blocked", rejected),
        (403, "origin_not_allowed", rejected),
        (403, "sandbox_scope", rejected),
        (403, "rate_limited", rejected),
        (404, "route_not_found", rejected),
    ] {
        for body in [format!(r#"{{"code":"{code}"}}"#), format!(r#"{{"error":{{"code":"{code}"}}}}"#)] {
            let reading = read(&target(LOOKUP, ""), status, "", &body);
            assert_eq!((reading.verdict, reading.code.as_deref()), (verdict, Some(code)), "{status} {body}");
        }
    }
}

#[test]
fn a_spent_danadresse_quota_is_not_retried_however_near_its_reset() {
    for (code, key) in [("quota_exceeded", "resets_at"), ("rate_limit_exceeded", "reset_at")] {
        let body = format!(r#"{{"code":"{code}","details":{{"{key}":"2027-01-02T12:00:05Z"}}}}"#);
        let got = judge(LOOKUP, 429, "", &body);
        assert_eq!((&got["reason"], &got["waitMs"]), (&"quota_spent".into(), &5000.into()));
    }
}

#[test]
fn danadresse_repeats_only_get_and_datavask() {
    let is_safe =
        |method, path| target(&format!("{method} https://api.danadresse.dk{path}"), "Idempotency-Key: 1").repeatable;
    assert!(is_safe("GET", "/adresser") && is_safe("POST", "/datavask/adresser"));
    assert!(!is_safe("POST", "/api/v1/bulk") && !is_safe("POST", "/datavask/../api/v1/webhooks"));
    assert!(!is_safe("PUT", "/api/v1/webhooks/1") && !is_safe("DELETE", "/api/v1/webhooks/1"));
}

#[test]
fn each_guide_has_its_schedule() {
    let (lookup, enrich) = (target(LOOKUP, "").profile, target(ENRICH, "").profile);
    assert_eq!((lookup.retries, lookup.timeout_ms, enrich.retries), (Some(4), Some(10_000.0), Some(5)));
    let full = Backoff { base_ms: 500.0, cap_ms: 30_000.0, full_jitter: true, added_jitter_ms: 0.0 };
    let added = Backoff { base_ms: 1000.0, cap_ms: 30_000.0, full_jitter: false, added_jitter_ms: 500.0 };
    assert_eq!((lookup.backoff, enrich.backoff), (Some(full), Some(added)));
}

#[test]
fn dealmachine_repeats_only_its_enrichment_post_after_a_5xx() {
    for status in [500, 502, 503, 504] {
        assert_eq!(judge(ENRICH, status, "", "")["action"], "retry");
        assert_eq!(judge("POST https://api.v2.dealmachine.com/v1/lists", status, "", "")["reason"], "unsafe_to_repeat");
    }
}

#[test]
fn a_dealmachine_refusal_gives_both_limits_its_wait_and_its_request_id() {
    let headers = "X-RateLimit-Limit: 60\nX-RateLimit-Remaining: 0\nX-RateLimit-Reset: 1798891212\n\
        X-RateLimit-Day-Limit: 5000\nX-RateLimit-Day-Remaining: 4000";
    let body = |kind, wait| {
        format!(
            r#"{{"error":{{"code":"rate_limit_exceeded","request_id":"req_1","details":{{"limit_type":"{kind}","retry_after":{wait}}}}}}}"#
        )
    };
    let reading = read(&target(ENRICH, ""), 429, headers, &body("minute", 12));
    let limits: Vec<_> =
        reading.limits.iter().map(|limit| (limit.name.as_str(), limit.limit, limit.remaining)).collect();
    assert_eq!(limits, [("", Some(60.0), Some(0.0)), ("day", Some(5000.0), Some(4000.0))]);
    assert_eq!((reading.wait.unwrap().ms, reading.request_id.as_deref()), (12_000.0, Some("req_1")));
    assert_eq!(judge(ENRICH, 429, "", &body("day", 600))["reason"], "quota_spent");
}
