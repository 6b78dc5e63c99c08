//! An API that keeps its own counts.

use std::collections::HashMap;
use std::fmt::Write;
use std::time::{Duration, UNIX_EPOCH};

use fastrand::Rng;

use super::job::{Job, Request};
use super::limiter::{Kind, Limiter};

/// What a server says of its limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tells {
    /// Resets as epoch seconds, rounded up.
    Epoch,
    /// Resets as epoch seconds, rounded down.
    Truncated,
    /// No resets.
    Count,
    /// Resets as seconds from now, rounded up.
    Delay,
    /// Resets as a duration in milliseconds.
    Precise,
    /// Only `Retry-After`.
    Wait,
    Nothing,
}

pub const TELLS: [Tells; 5] = [Tells::Epoch, Tells::Delay, Tells::Precise, Tells::Wait, Tells::Nothing];

/// How a server departs from the usual.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quirk {
    None,
    /// Its counts leave out the call that they answer.
    CountsLate,
    CountsOnlyInRefusals,
    /// Its faults come after its limiter, so they spend a slot, and a call that is refused meets none.
    CountsFaults,
    StatesItsWindow,
    SendsNoDate,
    /// So a wait of under a second is stated as 0.
    RoundsWaitsDown,
    RefusesWith503,
    /// A call that is over the limit has all calls refused for so many milliseconds.
    Bans(f64),
}

pub struct Answer {
    pub status: u16,
    pub is_refusal: bool,
    pub headers: String,
    pub work_ms: f64,
    /// The wait that it states, if it is a refusal.
    pub wait_ms: f64,
}

pub struct Server<'a> {
    job: &'a Job,
    counters: HashMap<usize, Vec<Limiter>>,
    busy_until: Vec<f64>,
    banned_until: f64,
    start: f64,
    rng: Rng,
}

impl<'a> Server<'a> {
    pub fn new(job: &'a Job, start: f64) -> Self {
        let mut limits = job.limits.clone();
        for limiter in limits.iter_mut().filter(|_| job.spent_before > 0.0) {
            limiter.look(start, 1.0);
            limiter.spend(start, (job.spent_before * limiter.size).round());
        }
        Self {
            job,
            counters: HashMap::from([(0, limits)]),
            busy_until: Vec::new(),
            banned_until: 0.0,
            start,
            rng: Rng::with_seed(job.seed),
        }
    }

    /// The first time from `now` at which a request would be served.
    pub fn next_turn(&mut self, request: &Request, mut now: f64) -> f64 {
        loop {
            let mut next = self.room_at(request, now);
            if self.is_crowded(now) {
                next = next.max(self.busy_until.iter().copied().fold(f64::MAX, f64::min));
            }
            if next <= now {
                return now;
            }
            now = next;
        }
    }

    pub fn serve(&mut self, request: &Request, now: f64) -> Answer {
        let date = httpdate::fmt_http_date(UNIX_EPOCH + Duration::from_secs((now / 1_000.0) as u64));
        let Job { tells, quirk, .. } = *self.job;
        let headers = if quirk == Quirk::SendsNoDate { String::new() } else { format!("date: {date}\n") };
        let mut answer = Answer { status: 200, is_refusal: false, headers, work_ms: 0.0, wait_ms: 0.0 };
        let trouble = (self.job.trouble)(request, now - self.start, &mut self.rng);
        if let Some(status) = trouble.filter(|_| quirk != Quirk::CountsFaults || self.room_at(request, now) <= now) {
            if quirk == Quirk::CountsFaults {
                self.limiters(request, now).iter_mut().for_each(|limiter| limiter.spend(now, amount(limiter, request)));
            }
            if status == 429 && tells == Tells::Wait {
                answer.headers += "retry-after: 1\n";
                answer.wait_ms = 1_000.0;
            }
            return Answer { status, is_refusal: status == 429, ..answer };
        }
        let crowded = self.is_crowded(now);
        let room_at = self.room_at(request, now);
        if let Quirk::Bans(ms) = quirk
            && room_at > now
            && self.banned_until <= now
        {
            self.banned_until = now + ms;
        }
        let next_at = room_at.max(self.banned_until);
        let refused = next_at > now || crowded;
        for limiter in self.limiters(request, now) {
            if !refused || limiter.kind == Kind::Strict {
                limiter.spend(now, amount(limiter, request));
            }
            if refused || quirk != Quirk::CountsOnlyInRefusals {
                describe(limiter, tells, f64::from(quirk == Quirk::CountsLate && !refused), now, &mut answer.headers);
            }
            if quirk == Quirk::StatesItsWindow {
                writeln!(answer.headers, "ratelimit-policy: {};w={}", limiter.size, limiter.window_ms / 1e3).unwrap();
            }
        }
        if refused {
            (answer.status, answer.is_refusal) = (if quirk == Quirk::RefusesWith503 { 503 } else { 429 }, true);
            if tells != Tells::Nothing {
                let grain = if tells == Tells::Precise && !crowded { 1.0 } else { 1_000.0 };
                let steps = (next_at - now) / grain;
                answer.wait_ms =
                    grain * if quirk == Quirk::RoundsWaitsDown { steps.floor() } else { steps.ceil().max(1.0) };
                writeln!(answer.headers, "retry-after: {}", answer.wait_ms / 1_000.0).unwrap();
            }
        } else {
            answer.work_ms = self.job.work_ms(request.id);
            self.busy_until.extend(self.job.most_at_once.map(|_| now + answer.work_ms));
        }
        answer
    }

    fn room_at(&mut self, request: &Request, now: f64) -> f64 {
        let limiters = self.limiters(request, now).iter_mut();
        limiters.map(|limiter| limiter.look(now, amount(limiter, request)).next_at).fold(now, f64::max)
    }

    fn is_crowded(&mut self, now: f64) -> bool {
        self.busy_until.retain(|&until| until > now);
        self.job.most_at_once.is_some_and(|most| self.busy_until.len() >= most)
    }

    fn limiters(&mut self, request: &Request, now: f64) -> &mut Vec<Limiter> {
        let own = self.job.other_limits.clone().filter(|_| request.counter > 0);
        let limiters = self.counters.entry(request.counter).or_insert_with(|| own.unwrap_or(self.job.limits.clone()));
        if let Some((_, size)) = self.job.change.filter(|change| now - self.start >= change.0) {
            limiters[0].size = size;
        }
        limiters
    }
}

fn amount(limiter: &Limiter, request: &Request) -> f64 {
    if matches!(limiter.suffix, "-tokens" | "-weight") { request.tokens } else { 1.0 }
}

fn describe(limiter: &mut Limiter, tells: Tells, left_out: f64, now: f64, headers: &mut String) {
    let (look, size, suffix) = (limiter.look(now, 1.0), limiter.size, limiter.suffix.replace("-weight", ""));
    let reset = match tells {
        Tells::Epoch => format!("{}", (look.reset_at / 1_000.0).ceil()),
        Tells::Truncated => format!("{}", (look.reset_at / 1_000.0).floor()),
        Tells::Count => String::new(),
        Tells::Delay => format!("{}", ((look.reset_at - now) / 1_000.0).ceil()),
        Tells::Precise => format!("{}ms", (look.reset_at - now).ceil()),
        Tells::Wait | Tells::Nothing => return,
    };
    let remaining = look.remaining + left_out;
    for (name, value) in [("limit", size.to_string()), ("remaining", remaining.to_string()), ("reset", reset)] {
        writeln!(headers, "x-ratelimit-{name}{suffix}: {value}").unwrap();
    }
}
