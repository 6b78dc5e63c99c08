//! Seeded runs in which servers, callers and the store do anything, and the promises still hold.

use std::collections::BTreeMap;

use fastrand::Rng;
use holdoff::decide::Failure;
use holdoff::engine::{Begin, Context, Engine, Input, Output, Time};
use serde_json::json;

use crate::desk::START;

const CALLS: u64 = 120;
const FIGURES: [&str; 12] =
    ["0", "0", "1", "2", "3", "5", "30", "0.25", "61", "5000", "1800014460", "99999999999999999999999"];
/// The largest whole number that JavaScript holds exactly.
const LARGEST: f64 = 9_007_199_254_740_991.0;

#[derive(Default)]
struct Seen {
    is_safe: bool,
    may_have_acted: bool,
    not_before: f64,
    finishes: u32,
}

struct Chaos {
    rng: Rng,
    calls: Vec<Seen>,
    agenda: BTreeMap<(u64, u64), Input>,
    stored: BTreeMap<String, String>,
    now: f64,
}

impl Chaos {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn later(&mut self, input: Input) {
        let delay = self.pick(&[0.0, 1.0, 5.0, 40.0, 40.0, 700.0, 9_000.0]) * self.rng.f64();
        self.agenda.insert(((self.now + delay).ceil() as u64, self.rng.u64(..)), input);
    }

    fn begin(&mut self, call: u64) {
        let method = self.pick(&["GET", "POST"]);
        let url = format!("https://api.test/{}/{}", self.pick(&["a", "a", "b"]), self.pick(&["x", "y", "z", "w"]));
        let options = match self.rng.u8(..10) {
            0 => json!({ "maxWaitMs": self.pick(&[0, 50, 5_000]) }),
            1 => json!({ "deadlineMs": self.pick(&[1.0, 2_000.0, 1e300]) }),
            2 => {
                json!({ "scope": "s", "cost": { "tokens": self.pick(&[0, 7, 9_999]), "requests": self.pick(&[0, 1, 4]) } })
            }
            3 => json!({ "priority": self.rng.i8(..), "timeoutMs": 1e300 }),
            _ => json!({}),
        };
        self.calls.push(Seen { is_safe: method == "GET", ..Seen::default() });
        self.later(Input::Begin(Begin { call, method: method.into(), url, options, listen: true, ..Begin::default() }));
    }

    fn answer(&mut self, call: u64) -> Input {
        let status = self.pick(&[0, 200, 200, 200, 200, 429, 429, 503, 404]);
        let mut headers = String::new();
        for suffix in ["", "-tokens"] {
            for name in
                ["limit", "remaining", "reset"].into_iter().filter(|_| suffix.is_empty() || call.is_multiple_of(3))
            {
                headers += &format!("x-ratelimit-{name}{suffix}: {}\n", self.pick(&FIGURES))
                    .repeat(self.rng.usize(..4).min(1));
            }
        }
        if status == 429 && self.rng.bool() {
            let seconds = self.pick(&[0, 1, 3, 100]);
            headers += &format!("retry-after: {seconds}\n");
            self.calls[call as usize].not_before = self.now + 1_000.0 * f64::from(seconds);
        }
        let error = self.pick(&[Failure::Connect, Failure::Reset, Failure::Timeout]);
        self.calls[call as usize].may_have_acted |= status != 429 && (status != 0 || error != Failure::Connect);
        match status {
            0 => Input::Failed { call, error, redirected: false },
            _ => Input::Answered { call, status, headers, redirected: false },
        }
    }

    fn obey(&mut self, output: Output) {
        let input = match output {
            Output::Send { call, .. } => {
                let seen = &self.calls[call as usize];
                assert!(self.now >= seen.not_before, "early");
                assert!(seen.finishes == 0 && (seen.is_safe || !seen.may_have_acted), "twice");
                self.answer(call)
            }
            Output::ShowRequest { call, .. } => Input::RequestBody { call, body: "{}".into() },
            Output::ShowResponse { call, .. } => Input::ResponseBody { call, body: String::new() },
            Output::Finish { call, .. } => return self.calls[call as usize].finishes += 1,
            Output::Swap { exchange, .. } if self.rng.u8(..20) == 0 => Input::StoreFailed { exchange },
            Output::Swap { exchange, key, expected, next, .. } => {
                let value = self.stored.get(&key).filter(|_| self.rng.u8(..20) > 0).cloned();
                let next = next.filter(|_| value == expected);
                let swapped = next.is_some();
                self.stored.extend(next.map(|next| (key, next)));
                Input::Swapped { exchange, swapped, value: value.filter(|_| !swapped), now: Some(START + self.now) }
            }
            _ => return,
        };
        self.later(input);
    }
}

fn assert_exact_in_javascript(value: &serde_json::Value) {
    assert!(value.as_u64().is_none_or(|number| number as f64 <= LARGEST), "{value}");
    value.as_array().into_iter().flatten().for_each(assert_exact_in_javascript);
    value.as_object().into_iter().flat_map(|object| object.values()).for_each(assert_exact_in_javascript);
}

#[test]
fn every_call_ends_once_and_none_goes_early_or_twice() {
    for seed in 0..360 {
        let mut chaos = Chaos {
            rng: Rng::with_seed(seed),
            calls: Vec::new(),
            agenda: BTreeMap::new(),
            stored: BTreeMap::new(),
            now: 0.0,
        };
        let mut engine = Engine::new(seed % 3 == 0, seed);
        let options = [
            json!({}),
            json!({ "profile": "openai" }),
            json!({ "limit": { "requests": 5, "perMs": 300, "concurrency": 3 } }),
        ];
        let options = options[seed as usize / 3 % 3].clone();
        let mut wake_at =
            engine.step(Time::default(), [Input::Open { client: 0, options, context: Context::Process }]).wake_at;
        (0..CALLS).for_each(|call| chaos.begin(call));
        for _ in 0..CALLS / 4 {
            let call = chaos.rng.u64(..CALLS);
            let input =
                [Input::Cancel { call }, Input::Cancel { call }, Input::Limits { stored: Vec::new() }, Input::Reset {}];
            let input = input[chaos.rng.usize(..if seed % 5 == 0 { 4 } else { 3 })].clone();
            chaos.later(input);
        }
        for steps in 0.. {
            assert!(steps < 200_000, "seed {seed} spins at {} ms", chaos.now);
            let next = chaos.agenda.first_key_value().map(|(key, _)| key.0 as f64);
            let Some(at) = next.into_iter().chain(wake_at).reduce(f64::min) else { break };
            chaos.now = chaos.now.max(at);
            let input = (next == Some(at)).then(|| chaos.agenda.pop_first().unwrap().1);
            let step = engine.step(Time { now: chaos.now, wall: START + chaos.now }, input);
            assert_exact_in_javascript(&json!(step));
            wake_at = step.wake_at;
            step.outputs.into_iter().for_each(|output| chaos.obey(output));
        }
        assert!(chaos.calls.iter().all(|seen| seen.finishes == 1), "seed {seed}");
    }
}
