//! The seeded traces that every language replays, to show that all decide alike.
//!
//! After a change of policy, write them again with `UPDATE_TRACES=1 cargo test --test sim traces`.

use holdoff::exports::wire::Engines;
use serde_json::json;

use crate::world::{Client, Fault, Job, Kind, Limiter, Tells};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/traces.jsonl");

fn jobs() -> Vec<(&'static str, Job)> {
    let small = |kind, tells| Job {
        limits: vec![Limiter::new(kind, 5.0, 2_000.0)],
        tells,
        calls: 14,
        callers: 6,
        ..Job::default()
    };
    let calm = Job { limits: Vec::new(), ..small(Kind::Fixed, Tells::Epoch) };
    let flaky = |profile| Job {
        trouble: |_, _, rng| (rng.f64() < 0.4).then_some(503),
        options: json!({ "profile": profile }),
        calls: 6,
        ..calm.clone()
    };
    let shared = Job { processes: 2, shared: true, calls: 6, callers: 4, ..small(Kind::Fixed, Tells::Epoch) };
    vec![
        ("a stated window", small(Kind::FirstRequest, Tells::Epoch)),
        ("a stated bucket", small(Kind::Bucket, Tells::Precise)),
        ("Retry-After only", small(Kind::Fixed, Tells::Wait)),
        ("bare refusals", small(Kind::Bucket, Tells::Nothing)),
        ("a short maxWaitMs", Job { options: json!({ "maxWaitMs": 500 }), ..small(Kind::Sliding, Tells::Delay) }),
        ("an outage", Job { trouble: |_, at, _| (at < 1_500.0).then_some(0), calls: 6, ..calm.clone() }),
        ("faults at Danadresse", flaky("danadresse")),
        ("faults at DealMachine", flaky("dealmachine")),
        ("a shared store that fails", Job { store_fault: Some((70.0, 900.0, Fault::Down)), ..shared }),
    ]
}

#[test]
fn the_traces_are_what_the_engine_does() {
    let mut text = String::new();
    for (name, job) in jobs() {
        let mut engines = Engines::default();
        let mut steps = Vec::new();
        for (mut request, expected) in job.run_with(Client::Recorded).steps {
            request.engine = format!("{name}: {}", request.engine);
            let response = engines.step(&serde_json::to_vec(&request).unwrap()).unwrap();
            assert_eq!(response, serde_json::to_vec(&expected).unwrap(), "{name}");
            steps.push(json!({ "request": request, "response": expected }));
        }
        text += &format!("{}\n", json!({ "name": name, "steps": steps }));
    }
    if std::env::var_os("UPDATE_TRACES").is_some() {
        std::fs::write(FILE, &text).unwrap();
    }
    assert!(std::fs::read_to_string(FILE).unwrap() == text, "the traces are out of date");
}
