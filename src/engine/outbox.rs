//! A step's outputs, and the wording of events and errors.

use super::call::Call;
use super::protocol::{Event, Output, Time};
use crate::pace::Hold;
use crate::reading::StatedLimit;
use crate::reason::Reason;

#[derive(Default)]
pub struct Outbox {
    pub outputs: Vec<Output>,
    /// News of the store, for the next call that listens.
    store_news: Vec<Reason>,
}

impl Outbox {
    pub fn push(&mut self, output: Output) {
        self.outputs.push(output);
    }

    pub fn wait(&mut self, call: &Call, hold: Hold, waiting: usize, time: Time) {
        self.event(call, time, || {
            let wait_ms = (!hold.awaits_answer).then(|| time.date_at(hold.until).saturating_sub(time.wall as u64));
            let level = if matches!(hold.reason, Reason::Paced | Reason::WarmingUp) { "debug" } else { "info" };
            let message = format!("waits: {}", hold.reason.text());
            Event {
                kind: "wait",
                level,
                message,
                reason: Some(hold.reason),
                wait_ms,
                waiting: Some(waiting),
                ..Event::default()
            }
        });
    }

    pub fn retry(&mut self, call: &Call, reason: Reason, wait_ms: f64, time: Time) {
        self.event(call, time, || Event {
            kind: "retry",
            level: "notice",
            message: format!("is sent again in {} ms: {}", wait_ms.ceil() as u64, reason.text()),
            reason: Some(reason),
            wait_ms: Some(wait_ms.ceil() as u64),
            retry_at: Some(time.date_at(time.now + wait_ms)),
            ..Event::default()
        });
    }

    pub fn low(&mut self, call: &Call, stated: &StatedLimit, time: Time) {
        let (limit, remaining) = (stated.limit.unwrap_or(0.0) as u64, stated.remaining.unwrap_or(0.0) as u64);
        let space = if stated.name.is_empty() { "" } else { " " };
        self.event(call, time, || Event {
            kind: "low",
            level: "warning",
            message: format!("leaves {remaining} of {limit} under its {}{space}limit", stated.name),
            limit: Some(limit),
            remaining: Some(remaining),
            ..Event::default()
        });
    }

    pub fn backlog(&mut self, call: &Call, waiting: usize, time: Time) {
        self.event(call, time, || Event {
            kind: "backlog",
            level: "warning",
            message: format!("is one of {waiting} calls that wait"),
            waiting: Some(waiting),
            ..Event::default()
        });
    }

    /// Keeps news of the store. Of each kind only the latest is told.
    pub fn note(&mut self, reason: Reason) {
        self.store_news.retain(|&old| old != reason);
        self.store_news.push(reason);
    }

    pub fn tell_store_news(&mut self, call: &Call, time: Time) {
        if !call.listen {
            return;
        }
        for reason in std::mem::take(&mut self.store_news) {
            let level = if reason == Reason::StoreRestored { "info" } else { "warning" };
            let message = reason.text().to_owned();
            let event =
                Event { kind: "store", level, message, reason: Some(reason), at: time.wall as u64, ..Event::default() };
            self.push(Output::Event { call: call.id, event: Box::new(event) });
        }
    }

    pub fn finish(&mut self, call: Box<Call>, time: Time) {
        let (reason, retry_at) = (call.outcome.reason, call.outcome.retry_at);
        let why = || match retry_at {
            Some(at) => {
                format!("{}. Try again in {} s", reason.text(), at.saturating_sub(time.wall as u64).div_ceil(1_000))
            }
            None => reason.text().to_owned(),
        };
        self.tell_store_news(&call, time);
        if !call.outcome.ok {
            let level = if matches!(reason, Reason::Rejected | Reason::Cancelled) { "info" } else { "error" };
            self.event(&call, time, || Event {
                kind: "stop",
                level,
                message: format!("stopped: {}", why()),
                reason: Some(reason),
                retry_at,
                ..Event::default()
            });
        }
        let unsent = call.outcome.attempts == 0;
        let message = if unsent {
            format!("{} {} was not sent: {}", call.target.method, url_of(&call), why())
        } else {
            String::new()
        };
        self.push(Output::Finish { call: call.id, outcome: call.outcome, message });
    }

    fn event(&mut self, call: &Call, time: Time, particulars: impl FnOnce() -> Event) {
        if call.listen {
            self.complete(call, time, particulars());
        }
    }

    fn complete(&mut self, call: &Call, time: Time, event: Event) {
        let (method, url, last) = (&call.target.method, url_of(call), &call.outcome);
        let event = Event {
            message: format!("{method} {url} {}", event.message),
            at: time.wall as u64,
            method: Some(method.clone()),
            url: Some(url),
            attempt: Some(last.attempts),
            status: last.status,
            code: last.code.clone(),
            request_id: last.request_id.clone(),
            ..event
        };
        self.push(Output::Event { call: call.id, event: Box::new(event) });
    }
}

/// With no query, and with ids and secrets in the path collapsed.
fn url_of(call: &Call) -> String {
    [&*call.target.origin, &call.target.path].concat()
}
