//! The ways in which servers count.

use std::collections::VecDeque;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Resets on the clock's grid.
    Fixed,
    /// Opens at the first request after the last window closed.
    FirstRequest,
    /// Each turn comes back one window after it was spent.
    Sliding,
    /// Fills evenly. Its reset is when it is full.
    Bucket,
    /// A bucket whose reset is its next token.
    Drip,
    /// A sliding window whose reset is when the newest turn comes back.
    Trailing,
    /// Looks the same, but each served request restarts its timer, and nothing comes back before that ends.
    Restarted,
    /// The last fixed window counts for the part of it that a sliding one would still cover.
    Weighted,
    /// HAProxy's: weighted, with windows that follow on from the first request. Refused requests count too.
    Strict,
}

pub const KINDS: [Kind; 4] = [Kind::Fixed, Kind::FirstRequest, Kind::Sliding, Kind::Bucket];
pub const RARE_KINDS: [Kind; 3] = [Kind::Drip, Kind::Trailing, Kind::Weighted];

#[derive(Clone, Debug)]
pub struct Limiter {
    pub kind: Kind,
    pub size: f64,
    pub window_ms: f64,
    /// Ends its headers' names, as in `-day` or `-tokens`.
    pub suffix: &'static str,
    /// A neighbour takes about this share of each window as it opens.
    pub neighbour: f64,
    /// How far its grid is off the clock's.
    pub offset_ms: f64,
    used: f64,
    previous: f64,
    reset_at: f64,
    log: VecDeque<(f64, f64)>,
}

pub struct Look {
    pub remaining: f64,
    pub reset_at: f64,
    /// When the amount that was asked about is there.
    pub next_at: f64,
}

impl Limiter {
    pub fn new(kind: Kind, size: f64, window_ms: f64) -> Self {
        Self {
            kind,
            size,
            window_ms,
            suffix: "",
            neighbour: 0.0,
            offset_ms: 0.0,
            used: 0.0,
            previous: 0.0,
            reset_at: 0.0,
            log: VecDeque::new(),
        }
    }

    pub fn named(self, suffix: &'static str) -> Self {
        Self { suffix, ..self }
    }

    pub fn offset_by(self, offset_ms: f64) -> Self {
        Self { offset_ms, ..self }
    }

    pub fn beside(self, neighbour: f64) -> Self {
        Self { neighbour, ..self }
    }

    pub fn look(&mut self, now: f64, amount: f64) -> Look {
        let (used, reset_at) = match self.kind {
            Kind::Fixed => {
                if now >= self.reset_at {
                    let window = ((now - self.offset_ms) / self.window_ms).floor();
                    let varying = 0.5 + fastrand::Rng::with_seed(window as u64).f64();
                    (self.reset_at, self.used) = (
                        (window + 1.0) * self.window_ms + self.offset_ms,
                        (self.size * self.neighbour * varying).round(),
                    );
                }
                (self.used, self.reset_at)
            }
            Kind::FirstRequest | Kind::Restarted if now >= self.reset_at => (0.0, now + self.window_ms),
            Kind::FirstRequest | Kind::Restarted => (self.used, self.reset_at),
            Kind::Sliding | Kind::Trailing => {
                let back = self.log.partition_point(|entry| entry.0 <= now);
                self.used -= self.log.drain(..back).map(|entry| entry.1).sum::<f64>();
                (self.used, self.log.front().map_or(now + self.window_ms, |entry| entry.0))
            }
            Kind::Weighted | Kind::Strict => {
                if now >= self.reset_at {
                    let was_idle = now >= self.reset_at + self.window_ms;
                    let opened = match self.kind {
                        Kind::Strict if was_idle => now,
                        Kind::Strict => self.reset_at,
                        _ => (now / self.window_ms).floor() * self.window_ms,
                    };
                    self.previous = if was_idle { 0.0 } else { self.used };
                    (self.reset_at, self.used) = (opened + self.window_ms, 0.0);
                }
                (self.used + self.previous * (self.reset_at - now) / self.window_ms, self.reset_at)
            }
            Kind::Bucket | Kind::Drip => ((self.reset_at - now).max(0.0) / self.token_ms(), self.reset_at.max(now)),
        };
        let short = used + amount - self.size;
        let next_at = match self.kind {
            _ if short <= 1e-3 => now,
            Kind::Bucket | Kind::Drip => now + short * self.token_ms(),
            Kind::Weighted | Kind::Strict if self.used + amount <= self.size => {
                now + short * self.window_ms / self.previous
            }
            Kind::Weighted | Kind::Strict => reset_at + (self.used + amount - self.size) * self.window_ms / self.used,
            _ => reset_at,
        };
        let reset_at = match self.kind {
            Kind::Drip => now + (used - (used - 1e-3).floor()) * self.token_ms(),
            Kind::Trailing => self.log.back().map_or(reset_at, |entry| entry.0),
            _ => reset_at,
        };
        Look { remaining: (self.size - used + 1e-3).floor().max(0.0), reset_at, next_at }
    }

    pub fn spend(&mut self, now: f64, amount: f64) {
        match self.kind {
            Kind::FirstRequest if now >= self.reset_at => (self.reset_at, self.used) = (now + self.window_ms, 0.0),
            Kind::Restarted => {
                self.used *= f64::from(now < self.reset_at);
                self.reset_at = now + self.window_ms;
            }
            Kind::Sliding | Kind::Trailing => self.log.push_back((now + self.window_ms, amount)),
            Kind::Bucket | Kind::Drip => self.reset_at = self.reset_at.max(now) + amount * self.token_ms(),
            _ => {}
        }
        self.used += amount;
    }

    fn token_ms(&self) -> f64 {
        self.window_ms / self.size
    }
}
