//! The ways in which servers count. Each gives a call a load, and refuses it if that is above some quota.

use serde::{Deserialize, Serialize};

/// `delayed` says that slow round trips were slow on the way to the server, so that their slots come back later.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// The calls since the first that came after the last window had ended.
    Opened { period: f64, delayed: bool },
    /// The calls of the last period.
    Sliding { period: f64, delayed: bool },
    /// The calls since the last edge. Edges are a period apart, and one is at `phase`.
    Fixed { period: f64, phase: f64 },
    /// As `Fixed`, plus the window before for the part of it that a sliding one would cover.
    Weighted {
        period: f64,
        phase: f64,
        /// Refused calls add to the load. No stored guess has this shape.
        #[serde(skip)]
        counts_refusals: bool,
    },
    /// The calls that have not drained, at one in each `spacing`.
    Bucket { spacing: f64 },
    /// The calls in flight.
    Crowd,
}

impl Shape {
    /// How long `quota` calls take to come back.
    pub fn period(self, quota: f64) -> f64 {
        match self {
            Self::Opened { period, .. }
            | Self::Sliding { period, .. }
            | Self::Fixed { period, .. }
            | Self::Weighted { period, .. } => period,
            Self::Bucket { spacing } => spacing * quota,
            Self::Crowd => 0.0,
        }
    }

    /// When it has room again, if others had used it all up at `time`.
    pub fn reopens(self, time: f64) -> f64 {
        match self {
            Self::Fixed { period, phase } | Self::Weighted { period, phase, .. } => edge(time, period, phase) + period,
            _ => time + self.period(1.0),
        }
    }

    pub fn is_window(self) -> bool {
        !matches!(self, Self::Bucket { .. } | Self::Crowd)
    }

    /// Whether a call that goes late makes all later ones late.
    pub fn drifts(self) -> bool {
        matches!(self, Self::Opened { .. } | Self::Sliding { .. })
    }

    pub fn is_delayed(self) -> bool {
        matches!(self, Self::Opened { delayed: true, .. } | Self::Sliding { delayed: true, .. })
    }
}

/// The last edge up to `time`.
pub fn edge(time: f64, period: f64, phase: f64) -> f64 {
    ((time - phase + 1e-3) / period).floor() * period + phase
}
