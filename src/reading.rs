//! What one answer said, in terms that belong to no API. Classification writes it; retries and pacing read it.

use serde::{Deserialize, Serialize};

/// A time that a server named.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    /// Milliseconds from the answer, or since the epoch on the server's clock if `absolute`. Finite, not negative.
    pub ms: f64,
    /// Whether `ms` is a date rather than a delay.
    pub absolute: bool,
    /// The step to which the server rounded: 1,000 for whole seconds, 1 for anything finer.
    pub grain_ms: f64,
}

impl Moment {
    /// How long from `server_now`, in epoch milliseconds on the server's clock. Never negative.
    pub fn delay_ms(self, server_now: f64) -> f64 {
        if self.absolute { (self.ms - server_now).max(0.0) } else { self.ms }
    }
}

/// What a limit counts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Unit {
    /// One for each call.
    #[default]
    Requests,
    /// Calls in flight.
    Concurrency,
    /// Something of which a call uses a varying amount, in lower case: `tokens`, `input-tokens`, `points`.
    Other(String),
}

/// One limit, as one answer stated it. Numbers are finite and not negative.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StatedLimit {
    /// Tells this limit from the others in the answer, the same in every answer: `""`, `day`, `tokens`, `2`.
    pub name: String,
    /// What it counts.
    pub unit: Unit,
    /// The size of the allowance.
    pub limit: Option<f64>,
    /// What is left of it, after this call.
    pub remaining: Option<f64>,
    /// When some or all of it comes back.
    pub reset: Option<Moment>,
    /// The length of its window, from a policy field or the header's name.
    pub window_ms: Option<f64>,
    /// Units regained each second, where the server or the profile says that it refills evenly.
    pub refill_per_second: Option<f64>,
    /// What this call used of it, where the server says.
    pub cost: Option<f64>,
}

/// Which calls a refusal speaks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    /// Every call under the same limit.
    #[default]
    Limit,
    /// Every call of the account, whatever its route.
    Account,
    /// Calls beyond some number in flight.
    Concurrency,
    /// This call alone, as when one object is locked.
    Call,
}

/// What kind of answer it was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verdict {
    /// The call was served.
    #[default]
    Success,
    /// A limit refused it unprocessed, and will let it through later.
    Throttled(Reach),
    /// A quota, credit or budget refused it unprocessed, and does not come back soon.
    Spent(Reach),
    /// A failure that may pass. The call may have been processed.
    Fault {
        /// The server or the profile says that any method may be sent again.
        repeatable: bool,
        /// A bound on retries after this kind of fault, where it is lower than the call's own.
        most_retries: Option<u32>,
    },
    /// A failure that no repeat will mend.
    Rejected {
        /// It came from inside the server, so the call may have had an effect.
        maybe_processed: bool,
    },
}

impl Verdict {
    /// Which calls it speaks for, if a limit or a quota refused the call.
    pub fn refusal(self) -> Option<Reach> {
        match self {
            Self::Throttled(reach) | Self::Spent(reach) => Some(reach),
            _ => None,
        }
    }

    /// Whether the server failed.
    pub fn is_fault(self) -> bool {
        matches!(self, Self::Fault { .. })
    }
}

/// Everything that holdoff takes from one answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// What kind of answer it was.
    pub verdict: Verdict,
    /// The wait that came with a failure: `Retry-After`, a field of the body, or the profile's least wait.
    /// For `Spent`, when the quota returns. Not the reset of a limit, which is in `limits`.
    pub wait: Option<Moment>,
    /// A fault of the kind with which some servers refuse calls that are over a limit.
    pub may_be_shed: bool,
    /// Such faults have passed for refusals, and what they taught is wrong. The engine sets it.
    pub disproves_limit: bool,
    /// The server is back, and the calls that have piled up must not all go at once. The engine sets it.
    pub ends_outage: bool,
    /// The limits that the answer stated.
    pub limits: Vec<StatedLimit>,
    /// The server's own name for the counter behind `limits`, hashed: routes with different ones share nothing.
    pub counter: Option<u64>,
    /// The `Date` header, in epoch milliseconds.
    pub date_ms: Option<f64>,
    /// The API's own error code. Short, printable, and free of the call's credentials.
    pub code: Option<String>,
    /// The API's name for this request. Short, printable, and free of the call's credentials.
    pub request_id: Option<String>,
}
