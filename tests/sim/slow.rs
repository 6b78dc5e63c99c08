//! Stated limits whose windows have ended long before the answers come.

use crate::limits::{expect, sized};
use crate::world::{Job, Kind, Limiter, Tells};

pub fn taking(work_ms: f64, callers: usize, job: Job) -> Job {
    Job { work: (0.5 * work_ms, 1.5 * work_ms), callers, ..job }
}

#[test]
fn a_reset_that_has_passed_still_shows_a_window() {
    let limits = vec![Limiter::new(Kind::Fixed, 20.0, 1_000.0).beside(0.33)];
    expect("resets that have passed", 2.0, 1.05, taking(16_000.0, 15, Job { limits, calls: 100, ..Job::default() }));
}

#[test]
fn a_slot_that_the_server_promised_waits_for_no_answer() {
    let job = Job { calls: 100, ..sized(Kind::Weighted, Tells::Epoch, 1.0, 1_000.0) };
    expect("one call a second", 45.0, 1.1, taking(20_000.0, 6, job));
}

#[test]
fn counts_show_that_resets_are_rounded_up() {
    let job = Job { calls: 600, ..sized(Kind::Sliding, Tells::Epoch, 60.0, 1_000.0) };
    expect("resets that are rounded up", 6.0, 1.1, taking(2_400.0, 89, job));
}

#[test]
fn a_lower_limit_is_followed_where_resets_are_rounded_up() {
    let job = Job { calls: 200, change: Some((3_300.0, 2.0)), ..sized(Kind::Sliding, Tells::Epoch, 4.0, 1_000.0) };
    expect("a lower limit, with resets that are rounded up", 7.0, 2.2, taking(10_000.0, 52, job));
}

#[test]
fn a_reset_that_brings_back_one_slot_loses_no_call() {
    let job = Job { calls: 800, one_way_ms: 7.5, ..sized(Kind::Drip, Tells::Precise, 82.0, 5_000.0) };
    expect("a bucket that states its next token", 200.0, 1.05, taking(4_400.0, 190, job));
}

#[test]
fn a_spent_window_reopens_whole_before_the_first_answer_is_served() {
    let job = Job { calls: 100, ..sized(Kind::Fixed, Tells::Delay, 20.0, 1_000.0) };
    expect("a window that ends long before any answer", 22.0, 1.03, taking(17_000.0, 40, job));
}

#[test]
fn the_start_is_not_repeated_before_a_sliding_window_has_let_it_go() {
    let job = Job { calls: 400, one_way_ms: 10.0, ..sized(Kind::Sliding, Tells::Precise, 59.0, 5_000.0) };
    expect("a start that overran a sliding window", 12.0, 1.1, taking(9_000.0, 98, job));
}

#[test]
fn late_answers_with_the_old_size_do_not_undo_a_lower_limit() {
    let job = Job { calls: 900, change: Some((16_500.0, 61.0)), ..sized(Kind::Sliding, Tells::Delay, 121.0, 5_000.0) };
    expect("a lower limit, and answers that outlast it", 12.0, 1.1, taking(19_000.0, 199, job));
}

#[test]
fn a_count_with_no_reset_does_not_hold_calls_for_answers_that_outlast_its_window() {
    let job = Job { calls: 200, ..sized(Kind::Fixed, Tells::Count, 19.0, 1_000.0) };
    expect("a count with no reset, and slow answers", 12.0, 1.3, taking(1_500.0, 32, job));
}

#[test]
fn resets_a_second_apart_show_that_slow_answers_made_the_window_seem_longer() {
    let job = Job { one_way_ms: 100.0, handshake_ms: 400.0, ..sized(Kind::Fixed, Tells::Epoch, 10.0, 1_000.0) };
    expect("a far window of a second, and slow answers", 9.0, 1.27, taking(3_000.0, 32, job));
}

#[test]
fn the_start_meets_a_slow_servers_limit_one_call_at_a_time() {
    for (size, window_ms) in [(5.0, 1_000.0), (15.0, 2_000.0), (20.0, 4_000.0), (30.0, 10_000.0)] {
        for tells in [Tells::Epoch, Tells::Delay] {
            let job = Job { work: (1_000.0, 5_000.0), ..sized(Kind::Fixed, tells, size, window_ms) };
            expect(&format!("slow answers, {size} in {window_ms} ms, {tells:?}"), 2.0, 1.10, job);
        }
    }
}

#[test]
fn slow_answers_do_not_make_a_window_seem_a_second_shorter() {
    let job = |seed, size, window_ms| Job {
        seed,
        work: (1_000.0, 5_000.0),
        ..sized(Kind::Fixed, Tells::Epoch, size, window_ms)
    };
    // In the first, a refusal's wait ends after its reset. In the second, the first resets are nearer than the window.
    let far_crowd = Job { callers: 64, calls: 285, one_way_ms: 30.0, ..job(569, 45.0, 3_000.0) };
    for job in [Job { calls: 307, ..job(28, 10.0, 2_000.0) }, far_crowd] {
        let refused = job.run().refused;
        assert!(refused < job.calls / 10, "seed {}: {refused} refused", job.seed);
    }
}

#[test]
fn resets_that_are_rounded_up_cost_slow_calls_no_second_in_each_window() {
    for kind in [Kind::FirstRequest, Kind::Sliding] {
        for (size, window_ms) in [(8.0, 1_000.0), (15.0, 2_000.0), (20.0, 3_000.0)] {
            let job = Job { work: (1_000.0, 5_000.0), ..sized(kind, Tells::Epoch, size, window_ms) };
            expect(&format!("slow answers, {size} in {window_ms} ms, {kind:?}"), 2.0, 1.10, job);
        }
    }
}

#[test]
fn a_fixed_window_off_the_clocks_grid_is_not_taken_for_a_shorter_one_for_long() {
    for offset_ms in [300.0, 1_000.0, 1_700.0] {
        let limits = vec![Limiter::new(Kind::Fixed, 15.0, 2_000.0).offset_by(offset_ms)];
        let job = Job { limits, work: (1_000.0, 5_000.0), ..Job::default() };
        expect(&format!("slow answers, {offset_ms} ms off the grid"), 3.0, 1.10, job);
    }
}

#[test]
fn a_window_that_ends_just_before_a_whole_second_is_not_taken_for_a_shorter_one() {
    let limits = vec![Limiter::new(Kind::Fixed, 10.0, 2_000.0).offset_by(900.0)];
    let job = Job { limits, calls: 1_000, work: (1_000.0, 5_000.0), ..Job::default() };
    expect("slow answers, and resets rounded up by 0.1 s", 1.0, 1.05, job);
}

#[test]
fn a_late_call_does_not_undo_what_a_scout_found() {
    let job = Job { hiccups: 0.05, calls: 600, ..sized(Kind::Sliding, Tells::Epoch, 20.0, 1_000.0) };
    expect("answers in 0.3 s, and some calls that arrive late", 2.0, 1.3, taking(250.0, 32, job));
}

#[test]
fn a_scout_finds_a_window_of_a_second_whose_answers_take_as_long() {
    let job = Job { calls: 293, work: (700.0, 1_300.0), ..sized(Kind::FirstRequest, Tells::Epoch, 15.0, 1_000.0) };
    expect("a window of a second, and answers in as long", 2.0, 1.10, job);
}
