//! Whether an attempt may be followed by another, before any bound on waits or retries.

use serde::{Deserialize, Serialize};

use crate::reading::Verdict;
use crate::reason::Reason;

/// The longest single wait that a call sits out, unless its caller says otherwise.
pub const LONGEST_WAIT_MS: f64 = 120_000.0;

/// How an attempt ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    /// No connection was made, so nothing was sent.
    Connect,
    /// No answer came in time.
    Timeout,
    /// The connection broke.
    Reset,
    /// The transport threw something that holdoff does not recognise.
    Unknown,
}

/// Whether the server acted on the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Processed {
    /// It did.
    Yes,
    /// It provably did not.
    No,
    /// The caller has to look.
    Maybe,
}

/// What follows from one attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ruling {
    /// Another attempt could succeed, and would do no harm.
    pub retry: bool,
    /// Why the call is sent again, or ends.
    pub reason: Reason,
    /// Whether the server acted on this attempt.
    pub processed: Processed,
}

impl Ruling {
    fn stop(reason: Reason, processed: Processed) -> Self {
        Self { retry: false, reason, processed }
    }

    fn retry_if(harmless: bool, reason: Reason, processed: Processed) -> Self {
        let reason = if harmless { reason } else { Reason::UnsafeToRepeat };
        Self { retry: harmless, reason, processed }
    }
}

/// A refusal by a redirect's target says nothing of what the first server did.
fn after_refusal(redirected: bool) -> Processed {
    if redirected { Processed::Maybe } else { Processed::No }
}

/// Rules on an attempt that got an answer.
pub fn rule_on_answer(verdict: Verdict, repeatable: bool, redirected: bool) -> Ruling {
    let refused = after_refusal(redirected);
    match verdict {
        Verdict::Success => Ruling::stop(Reason::Ok, Processed::Yes),
        Verdict::Throttled(_) => Ruling::retry_if(repeatable || !redirected, Reason::RateLimited, refused),
        Verdict::Spent(_) => Ruling::stop(Reason::QuotaSpent, refused),
        Verdict::Fault { repeatable: invited, .. } => {
            Ruling::retry_if(repeatable || (invited && !redirected), Reason::ServerError, Processed::Maybe)
        }
        Verdict::Rejected { maybe_processed: true } => Ruling::stop(Reason::Rejected, Processed::Maybe),
        Verdict::Rejected { maybe_processed: false } => Ruling::stop(Reason::Rejected, refused),
    }
}

/// Rules on an attempt that got no answer.
pub fn rule_on_failure(failure: Failure, repeatable: bool, redirected: bool) -> Ruling {
    match failure {
        Failure::Connect => {
            Ruling::retry_if(repeatable || !redirected, Reason::NetworkError, after_refusal(redirected))
        }
        Failure::Timeout => Ruling::retry_if(repeatable, Reason::Timeout, Processed::Maybe),
        Failure::Reset => Ruling::retry_if(repeatable, Reason::NetworkError, Processed::Maybe),
        Failure::Unknown => Ruling::stop(Reason::UnknownError, Processed::Maybe),
    }
}
