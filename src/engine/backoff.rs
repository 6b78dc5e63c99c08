//! How long a call waits when the server did not say.

use fastrand::Rng;

use crate::pace::past_multiple;
use crate::profile::Backoff;

/// The bounds on the generic waits after faults. The first mends a blip at once, and all four outlast a restart.
const AFTER_FAULT_MS: [f64; 4] = [90.0, 360.0, 1_500.0, 8_500.0];
/// The part of a generic wait that is random.
const SPREAD: f64 = 0.25;
/// Pacing does most of the waiting after a refusal, so the call's own wait starts short.
const AFTER_REFUSAL: Backoff = Backoff { base_ms: 20.0, cap_ms: 30_000.0, full_jitter: false, added_jitter_ms: 10.0 };
/// Calls that take no longer than this keep that short wait, and none needs more than the commonest window.
const QUICK_CALL_MS: f64 = 50.0;
const USUAL_WINDOW_MS: f64 = 1_000.0;
/// A brief stated wait is stretched no further than this, so that a call's refusals end before its limit has stalled.
const LONGEST_STRETCHED_MS: f64 = 5_000.0;
/// After so many refusals in a row, other processes probably come first each time.
const LOCKED_ROUNDS: u32 = 4;
/// How much earlier in the second such a process tries next.
const STEP_BACK_MS: f64 = 150.0;

/// The wait after a call's `faults`th fault.
pub fn after_fault(declared: Option<Backoff>, faults: u32, rng: &mut Rng) -> f64 {
    match declared {
        Some(backoff) => draw(backoff, faults, rng),
        None => generic_bound(faults) * (1.0 - SPREAD * rng.f64()),
    }
}

/// The wait after a call's `refusals`th refusal, if that stated none. A generic one lasts at least `least_ms`.
pub fn after_refusal(declared: Option<Backoff>, refusals: u32, least_ms: f64, rng: &mut Rng) -> f64 {
    let wait_ms = draw(declared.unwrap_or(AFTER_REFUSAL), refusals, rng);
    if declared.is_some() { wait_ms } else { wait_ms.max(least_ms) }
}

/// A wait after a refusal that is about as long as a call takes. An earlier retry would gain little, and would mostly
/// meet the same closed window. Until a call is served, only the time that this one has waited shows how slow they are.
pub fn among_slow_calls(served_in_ms: Option<f64>, waited_ms: f64) -> f64 {
    (served_in_ms.unwrap_or(3.0 * waited_ms) - QUICK_CALL_MS).min(USUAL_WINDOW_MS)
}

/// The least wait after a call's `refusals`th refusal, if that stated one. Waits of a few milliseconds would use up its
/// retries in a moment, as when a limit was lowered and each only lets one old call drop out of the window.
pub fn after_brief_waits(stated_ms: f64, refusals: u32) -> f64 {
    let is_futile = stated_ms < USUAL_WINDOW_MS && refusals > LOCKED_ROUNDS;
    if is_futile { bound(AFTER_REFUSAL, refusals - LOCKED_ROUNDS).min(LONGEST_STRETCHED_MS) } else { 0.0 }
}

/// The longest that the waits of so many retries can last.
pub fn span_ms(declared: Option<Backoff>, retries: u32) -> f64 {
    let longest = |nth| declared.map_or(generic_bound(nth), |backoff| bound(backoff, nth) + backoff.added_jitter_ms);
    (1..=retries).map(longest).sum()
}

/// What is added to a stated wait, so that those who were refused together do not come back together.
/// `rounds` is how many calls were refused one after another before this one.
pub fn jitter(wait_ms: f64, rounds: u32, rng: &mut Rng) -> f64 {
    if rounds < LOCKED_ROUNDS {
        3.0 + rng.f64() * (wait_ms / 100.0).clamp(5.0, 250.0)
    } else if rounds.is_multiple_of(2) && wait_ms > 0.0 && past_multiple(wait_ms, 1_000.0) == 0.0 {
        // Whole seconds bring a process back at the same point of each second, perhaps always just after others.
        1_000.0 - STEP_BACK_MS * rng.f64()
    } else {
        // Those who were served come back with no jitter, and can take every slot in a few milliseconds.
        rng.f64()
    }
}

fn generic_bound(nth: u32) -> f64 {
    AFTER_FAULT_MS[(nth as usize).min(AFTER_FAULT_MS.len()) - 1]
}

fn bound(backoff: Backoff, nth: u32) -> f64 {
    (backoff.base_ms * f64::from(1u32 << (nth - 1).min(31))).min(backoff.cap_ms)
}

fn draw(backoff: Backoff, nth: u32, rng: &mut Rng) -> f64 {
    let part = if backoff.full_jitter { rng.f64() } else { 1.0 };
    bound(backoff, nth) * part + backoff.added_jitter_ms * rng.f64()
}
