//! Jobs of several routes, which may or may not be under one limit.

use fastrand::Rng;

use crate::limits::{UNSTATED, expect, sized, under};
use crate::world::{Job, KINDS, Kind, Limiter, Request, Tells};

const ROUTES: [&str; 10] = ["items", "users", "orders", "notes", "files", "teams", "tasks", "plans", "deals", "lists"];

pub fn over_ten_routes(request: &mut Request, _: &mut Rng) {
    request.path = format!("/{}/{}", ROUTES[request.id % 10], request.id);
}

/// Paths that are names, which nothing shows to be ids.
fn over_names(request: &mut Request, _: &mut Rng) {
    let letter = |number: usize| char::from(b'g' + (number % 20) as u8);
    request.path = format!("/{}{}", letter(request.id), letter(request.id / 20));
}

pub fn over_two_counters(request: &mut Request, rng: &mut Rng) {
    request.counter = rng.usize(..2);
    request.path = format!("/{}", ROUTES[request.counter]);
}

#[test]
fn routes_whose_limits_only_look_alike_are_kept_apart() {
    for kind in KINDS {
        let job = Job { shape: over_two_counters, calls: 580, ..under(kind, Tells::Epoch) };
        expect(&format!("{kind:?}, two counters"), 1.0, 1.08, job.clone());
        expect(&format!("{kind:?}, two counters and two processes"), 3.0, 1.35, Job { processes: 2, ..job });
    }
}

#[test]
fn a_limit_is_found_when_no_path_is_called_twice() {
    for (tells, most_refused) in [(Tells::Epoch, 0.5), (Tells::Wait, 6.0), (Tells::Nothing, 11.0)] {
        expect(&format!("names, {tells:?}"), most_refused, 1.05, Job { shape: over_names, tells, ..Job::default() });
    }
}

#[test]
fn routes_that_are_called_one_after_another_join_an_unstated_limit() {
    let shape = |request: &mut Request, _: &mut Rng| request.path = format!("/{}", ROUTES[request.id / 75]);
    for (kind, tells) in KINDS.into_iter().flat_map(|kind| UNSTATED.map(|tells| (kind, tells))) {
        expect(&format!("{kind:?}, {tells:?}, four routes in turn"), 10.0, 1.10, Job { shape, ..under(kind, tells) });
    }
}

#[test]
fn a_route_that_is_seldom_called_learns_no_limit_of_its_own() {
    let shape = |request: &mut Request, rng: &mut Rng| {
        request.path = format!("/{}", ROUTES[[0, 0, 0, 0, 1, 1, 2, 3][rng.usize(..8)]]);
    };
    for (kind, callers) in [Kind::Fixed, Kind::Bucket].into_iter().flat_map(|kind| [(kind, 4), (kind, 8)]) {
        let job = Job { shape, callers, one_way_ms: 5.0, ..under(kind, Tells::Nothing) };
        expect(&format!("{kind:?}, uneven routes, {callers} callers"), 7.0, 1.04, job);
    }
}

#[test]
fn the_calls_of_a_healthy_route_do_not_pass_for_those_of_a_limited_one() {
    let shape = |request: &mut Request, rng: &mut Rng| {
        request.counter = usize::from(rng.usize(..3) > 0);
        request.path = format!("/{}", ROUTES[request.counter]);
    };
    let job =
        Job { shape, calls: 870, other_limits: Some(Vec::new()), ..sized(Kind::Fixed, Tells::Nothing, 40.0, 4_000.0) };
    expect("a bare window beside a busy route", 3.0, 1.03, job);
}

#[test]
fn a_limit_is_judged_anew_as_routes_join_it() {
    let job = Job { shape: over_ten_routes, ..sized(Kind::Fixed, Tells::Wait, 45.0, 3_000.0) };
    for job in (100..116).map(|seed| Job { seed, ..job.clone() }) {
        assert!(job.run().ms < 1.25 * job.least_ms(), "seed {}", job.seed);
    }
}

#[test]
fn a_healthy_route_that_starts_beside_an_unstated_limit_is_hardly_held() {
    let shape = |request: &mut Request, _: &mut Rng| {
        request.counter = usize::from(request.id < 150 || request.id.is_multiple_of(4));
        request.path = format!("/{}", ROUTES[request.counter]);
    };
    let other_limits = Some(vec![Limiter::new(Kind::Fixed, 30.0, 2_000.0)]);
    for (tells, work) in UNSTATED.into_iter().flat_map(|tells| [(tells, (0.0, 0.0)), (tells, (300.0, 900.0))]) {
        let job = Job { shape, tells, work, limits: Vec::new(), other_limits: other_limits.clone(), ..Job::default() };
        for figures in (1..=16).map(|seed| Job { seed, ..job.clone() }.run()) {
            assert!(figures.lost == 0 && figures.held_ms <= 250, "{tells:?}, {work:?}: held {} ms", figures.held_ms);
        }
    }
}
