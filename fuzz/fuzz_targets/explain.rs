//! Feeds every reader through `explain`. An input is a URL, request headers, curl's output and a profile, parted by NUL.

#![no_main]

use holdoff::explain::explain;
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut parts = text.split('\0');
    let [url, headers, curl, profile] = std::array::from_fn(|_| parts.next());
    let request = json!({"method": "POST", "url": url, "headers": headers});
    let input = json!({"request": request, "curl": curl, "profile": profile, "now": 1.8e12, "evidence": true});
    if let Ok(explanation) = explain(&input) {
        assert!(explanation.wait_ms.is_none_or(|ms| ms.as_u64().is_some_and(|ms| ms < 1 << 53)));
        let mut shown = explanation.evidence.iter().flatten().chain(&explanation.code);
        assert!(shown.all(|line| !line.contains(char::is_control)));
    }
});
