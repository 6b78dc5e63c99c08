//! The one set of reasons for every wait and every stop.

use serde::Serialize;

/// Why a call waited, was sent again, or ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// The call was served.
    Ok,
    /// A rate limit refused the call, or one that shares its limit.
    RateLimited,
    /// A quota, credit or budget is used up.
    QuotaSpent,
    /// The server failed in a way that may pass.
    ServerError,
    /// No connection was made, or it broke.
    NetworkError,
    /// An attempt got no answer in time.
    Timeout,
    /// The server gave an answer that no repeat will change.
    Rejected,
    /// The call may have been processed, and nothing says that a repeat is harmless.
    UnsafeToRepeat,
    /// The request's body can be read only once.
    NotReplayable,
    /// The transport threw something that holdoff does not recognise.
    UnknownError,
    /// Every allowed retry was used.
    RetriesExhausted,
    /// Retries are already too large a share of the traffic to this API.
    RetryBudget,
    /// The wait would be longer than the caller allows.
    WaitTooLong,
    /// The call's `deadlineMs` passed, or would have.
    Deadline,
    /// The API is down, and calls wait behind one probe.
    Outage,
    /// The call waits for its turn under a limit.
    Paced,
    /// Nothing is known yet of the API's limits, so calls start as a small burst.
    WarmingUp,
    /// The queue is at its bound.
    QueueFull,
    /// The caller gave up.
    Cancelled,
    /// The engine failed; hosts report this one.
    EngineFault,
    /// The store cannot be used, so this process goes by its own knowledge.
    StoreUnavailable,
    /// What the store held is missing or damaged, so this process writes what it knows.
    StoreLost,
    /// The store is in use again.
    StoreRestored,
    /// A process that shares the store stopped with calls in flight, and they no longer count.
    PeerLost,
    /// This machine's clock is far from the store's, which is the one that counts.
    ClockSkew,
}

impl Reason {
    /// The reason in words, for messages.
    pub fn text(self) -> &'static str {
        match self {
            Self::Ok => "it was served",
            Self::RateLimited => "a rate limit was reached",
            Self::QuotaSpent => "the quota is spent",
            Self::ServerError => "the server failed",
            Self::NetworkError => "the connection failed",
            Self::Timeout => "no answer came in time",
            Self::Rejected => "the server rejected it",
            Self::UnsafeToRepeat => "it may have been processed, and is not known to be safe to repeat",
            Self::NotReplayable => "its body can be read only once",
            Self::UnknownError => "the transport threw an unknown error",
            Self::RetriesExhausted => "every retry was used",
            Self::RetryBudget => "too much of the traffic is retries",
            Self::WaitTooLong => "the wait is longer than maxWaitMs allows",
            Self::Deadline => "its deadlineMs leaves no time",
            Self::Outage => "the API is down",
            Self::Paced => "its turn under the limit has not come",
            Self::WarmingUp => "the API's limits are not known yet",
            Self::QueueFull => "the queue is full",
            Self::Cancelled => "the caller gave up",
            Self::EngineFault => "holdoff's engine failed",
            Self::StoreUnavailable => "the store cannot be used, so this process goes by what it knows itself",
            Self::StoreLost => "what the store held is missing or damaged, so this process writes what it knows itself",
            Self::StoreRestored => "the store is in use again",
            Self::PeerLost => "a process that shares the store has gone silent, so what it held is free again",
            Self::ClockSkew => "this machine's clock is over a minute from the store's, so the store's is used",
        }
    }
}
