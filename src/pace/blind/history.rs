//! A bounded log of when calls were sent, and which of them were refused. It is all that is stored of an unstated limit.

use serde::{Deserialize, Serialize};

use crate::pace::{LONG_AGO, NEVER, Report};

const MOST_REFUSALS: usize = 24;
/// Calls that are sent this close together are logged as one run.
const TOGETHER_MS: f64 = 2.0;
/// Twice the longest window that is looked for.
const OLDEST_MS: f64 = 7_200_000.0;
/// Runs with a refusal between them are joined last.
const PARTED_HARM: f64 = 100.0;

/// Calls that were not refused, spread evenly from one time to another.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Run {
    pub from: f64,
    pub span_ms: f32,
    pub calls: u32,
    /// How far a call may have been from its even place.
    pub blur_ms: u32,
    /// The longest round trip of those that have been served, or 0.
    pub trip_ms: u32,
    /// The most calls that were in flight with one of them, itself included.
    pub depth: u32,
    /// Those of its calls that met a fault. They may never have reached the limiter. `share::codec` stores them apart.
    #[serde(skip)]
    pub faults: u8,
}

impl Run {
    pub fn new(from: f64, to: f64, calls: u32) -> Self {
        Self { from, span_ms: (to - from) as f32, calls, blur_ms: 0, trip_ms: 0, depth: 0, faults: 0 }
    }

    pub fn to(&self) -> f64 {
        self.from + f64::from(self.span_ms)
    }

    fn joined(&self, next: &Run) -> Run {
        let (ours, calls) = (f64::from(self.calls), self.calls.saturating_add(next.calls));
        let even = |nth: f64| self.from + (next.to() - self.from) * nth / (f64::from(calls) - 1.0);
        let blur = |run: &Run, moved_ms: f64| run.blur_ms.saturating_add(moved_ms.abs().ceil() as u32);
        Run {
            blur_ms: blur(self, even(ours - 1.0) - self.to()).max(blur(next, even(ours) - next.from)),
            trip_ms: self.trip_ms.max(next.trip_ms),
            depth: self.depth.max(next.depth),
            faults: self.faults.saturating_add(next.faults),
            ..Run::new(self.from, next.to(), calls)
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Refusal {
    pub sent: f64,
    pub trip_ms: f32,
    /// The wait that came with it, or 0.
    pub wait_ms: f32,
    /// The calls that were in flight when it came, itself included.
    pub depth: u32,
    /// It stands for so many, with no served call between them.
    pub count: u32,
}

impl Refusal {
    /// `in_flight` is how many other calls are.
    pub fn new(report: &Report, wait_ms: f64, in_flight: u32) -> Self {
        let trip_ms = report.round_trip_ms() as f32;
        Self { sent: report.sent, trip_ms, wait_ms: wait_ms as f32, depth: in_flight + 1, count: 1 }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct History {
    pub runs: Vec<Run>,
    pub refusals: Vec<Refusal>,
}

impl History {
    /// The calls of the runs that `picks` picks.
    pub fn calls(&self, picks: impl Fn(&Run) -> bool) -> f64 {
        self.runs.iter().filter(|run| picks(run)).map(|run| f64::from(run.calls)).sum()
    }

    /// The calls that went after `time`. A run that spans it counts in part.
    pub fn calls_after(&self, time: f64) -> f64 {
        let part = |run: &Run| ((run.to() - time) / f64::from(run.span_ms)).min(1.0);
        self.runs.iter().filter(|run| run.to() > time).map(|run| (part(run) * f64::from(run.calls)).ceil()).sum()
    }

    /// When the last call that was not refused was sent.
    pub fn last_sent(&self) -> Option<f64> {
        self.runs.last().map(Run::to)
    }

    /// The wait that its last refusal stated, or 0.
    pub fn last_wait_ms(&self) -> f64 {
        self.refusals.last().map_or(0.0, |last| last.wait_ms.into())
    }

    /// Whether its last refusal stated no wait.
    pub fn is_bare(&self) -> bool {
        self.refusals.last().is_some_and(|last| last.wait_ms == 0.0)
    }

    /// Whether its refusals stated different waits, as only a real limit's do.
    pub fn has_varied_waits(&self) -> bool {
        self.refusals.array_windows().any(|[one, next]| one.wait_ms != next.wait_ms)
    }

    pub fn has_a_refusal_for_most_calls(&self) -> bool {
        self.calls(|_| true) <= 1.5 * self.refusals.iter().map(|refusal| f64::from(refusal.count)).sum::<f64>()
    }

    /// Whether the pause before a call was as long as one that has ended a closure.
    pub fn was_rested(&self, sent: f64) -> bool {
        let served_around = |time: f64| {
            let mut served = self.runs.iter().filter(|run| run.trip_ms > 0);
            let last = served.clone().rfind(|run| run.from <= time).map_or(LONG_AGO, Run::to);
            (last, served.find(|run| run.from > time).map_or(NEVER, |run| run.from))
        };
        let rest_ms = sent - served_around(sent).0;
        self.refusals.iter().map(|refusal| served_around(refusal.sent)).any(|(last, next)| next - last <= rest_ms)
    }

    /// Whether it has lost its first refusals.
    pub fn is_cut(&self) -> bool {
        self.refusals.len() >= MOST_REFUSALS
    }

    /// Logs a call that makes `depth` in flight, in at most so many runs. Later ones may be logged already.
    pub fn sent(&mut self, sent: f64, depth: u32, most_runs: usize) {
        let now = self.runs.last().map_or(sent, |last| last.from.max(sent));
        let place = self.runs.partition_point(|run| run.from <= sent);
        match self.runs[..place].last_mut() {
            Some(run) if sent - run.from <= TOGETHER_MS || sent < run.to() => {
                (run.span_ms, run.calls) = (run.span_ms.max((sent - run.from) as f32), run.calls.saturating_add(1));
                run.depth = run.depth.max(depth);
            }
            _ => self.runs.insert(place, Run { depth, ..Run::new(sent, sent, 1) }),
        }
        if self.runs[0].to() < now - OLDEST_MS {
            self.runs.retain(|run| run.to() >= now - OLDEST_MS);
            self.refusals.retain(|refusal| refusal.sent >= now - OLDEST_MS / 2.0);
        }
        if self.runs.len() > most_runs {
            self.join_two(now);
        }
    }

    pub fn forget_until(&mut self, time: f64) {
        self.runs.retain(|run| run.to() > time);
        self.refusals.retain(|refusal| refusal.sent > time);
    }

    pub fn served(&mut self, report: &Report) {
        if let Some(place) = self.place_of(report.sent) {
            self.runs[place].trip_ms = self.runs[place].trip_ms.max((report.round_trip_ms() + 1.0) as u32);
        }
    }

    pub fn faulted(&mut self, sent: f64) {
        if let Some(place) = self.place_of(sent) {
            self.runs[place].faults = self.runs[place].faults.saturating_add(1);
        }
    }

    /// Takes a call that was refused out of its run.
    pub fn take_back(&mut self, sent: f64) {
        let Some(place) = self.place_of(sent) else { return };
        let run = &mut self.runs[place];
        if run.calls <= 1 {
            self.runs.remove(place);
            return;
        }
        run.calls -= 1;
        // Those that were served most likely went before it.
        let span_ms = (run.span_ms - run.span_ms / run.calls as f32).min((sent - run.from) as f32).max(0.0);
        (run.span_ms, run.blur_ms) = (span_ms, run.blur_ms.max((run.span_ms - span_ms).ceil() as u32));
    }

    /// Logs a refusal. Of those that follow one another, only the first and the last say anything.
    pub fn refused(&mut self, refusal: Refusal) {
        let place = self.refusals.partition_point(|known| known.sent <= refusal.sent);
        self.refusals.insert(place, refusal);
        let is_inner = |[first, _, last]: &[Refusal; 3]| self.place_of(first.sent) == self.place_of(last.sent);
        if let Some(place) = self.refusals.array_windows().position(is_inner) {
            let inner = self.refusals.remove(place + 1);
            self.refusals[place].depth = self.refusals[place].depth.min(inner.depth);
            self.refusals[place + 1].count = self.refusals[place + 1].count.saturating_add(inner.count);
        } else if self.refusals.len() > MOST_REFUSALS {
            self.refusals.remove(0);
        }
    }

    /// Joins the two runs that blur least for their age, and have no refusal between them.
    fn join_two(&mut self, now: f64) {
        let mut refusals = self.refusals.iter().map(|refusal| refusal.sent).peekable();
        let harm = |[run, next]: &[Run; 2]| {
            while refusals.next_if(|&sent| sent < run.to()).is_some() {}
            let is_parted = refusals.peek().is_some_and(|&sent| sent < next.from);
            // Age counts for little, since a sliding window's slots come back by the calls of a whole period ago.
            f64::from(run.joined(next).blur_ms) / (now - next.from + 20.0).sqrt() + PARTED_HARM * f64::from(is_parted)
        };
        let harms = self.runs.array_windows().map(harm).enumerate();
        if let Some((place, _)) = harms.min_by(|one, other| one.1.total_cmp(&other.1)) {
            let next = self.runs.remove(place + 1);
            self.runs[place] = self.runs[place].joined(&next);
        }
    }

    fn place_of(&self, sent: f64) -> Option<usize> {
        self.runs.partition_point(|run| run.from <= sent + 1e-3).checked_sub(1)
    }
}
