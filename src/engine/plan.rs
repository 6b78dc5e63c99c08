//! Which of an account's waiting calls go, and which cannot wait. Nothing is sent here, so a plan can be taken back.

use super::Calls;
use super::account::Local;
use super::call::{Call, Stage};
use super::queue::Class;
use crate::pace::{Admission, Hold, NEVER, Record, Turn};
use crate::reason::Reason;
use crate::share::{Flight, Now};

/// A call, and its turn or what ends it.
pub type Plan = Vec<(u64, Result<Flight, Hold>)>;

/// Takes from the queue each call that can go or must end, and leaves every other class with its hold.
#[inline(never)]
pub fn plan(local: &mut Local, calls: &mut Calls, record: &mut Record, now: Now) -> Plan {
    local.queue.classes.iter_mut().for_each(|class| class.hold = None);
    let mut plan = Plan::new();
    let mut share = record.fair_batch(now.owner);
    let mut probing = false;
    let mut waiting = local.queue.len();
    while let Some((place, id)) = next_in_line(local, calls, now.local) {
        let Some(call) = calls.get_mut(&id) else { break };
        let outage = local.outages.of(call.ask.route, now.local);
        let turn = turn_of(call, local, now, waiting - 1, plan.len());
        let parked = outage.and_then(|outage| {
            let probe = if probing { now.local + 1.0 } else { outage.next_probe };
            let until = probe.min(call.since.max(outage.since) + call.schedule_left_ms());
            (until > now.local).then(|| Hold::for_answer(until, Reason::Outage))
        });
        let peeked = local.peeking.iter().any(|peeked| record.share_a_limit(&peeked.1, &call.ask));
        let own_hold = parked
            .or(peeked.then(|| Hold::for_answer(NEVER, Reason::RateLimited)))
            .or((share == 0).then(|| Hold::for_answer(now.local + 1.0, Reason::Paced)))
            .filter(|_| turn.guessing_ms > 0.0);
        let in_local_time = |hold: Hold| Hold { until: hold.until - now.shift(), ..hold };
        let decision = match own_hold.ok_or_else(|| record.admit(&call.ask, &turn)) {
            Ok(hold) => Admission::Wait(hold),
            Err(Admission::Wait(hold)) => Admission::Wait(in_local_time(hold)),
            Err(Admission::Refuse(hold)) => Admission::Refuse(in_local_time(hold)),
            Err(go) => go,
        };
        let verdict = match decision {
            Admission::Wait(hold) => {
                local.queue.classes[place].hold = Some(hold);
                continue;
            }
            Admission::Refuse(hold) => Err(hold),
            Admission::Go(ticket) => {
                share = share.saturating_sub(1);
                probing |= outage.is_some();
                Ok(Flight::new(call.ask.clone(), ticket, now))
            }
        };
        local.queue.remove(local.queue.classes[place].key, call.place());
        call.stage = Stage::Offered;
        plan.push((id, verdict));
        waiting -= 1;
    }
    plan
}

/// The first call of the class that is not held and goes first.
fn next_in_line(local: &Local, calls: &Calls, now: f64) -> Option<(usize, u64)> {
    let precedence = |class: &Class| {
        let first = *class.calls.first()?;
        let prober = local.outages.of(class.ask.route, now).and_then(|outage| Some((calls.get(&first.2)?, outage)));
        let as_probe = prober.map(|(call, outage)| (!call.repeatable(), outage.rank_as_probe(call.faults, now)));
        Some((!class.urgent, as_probe, first))
    };
    let free = local.queue.classes.iter().enumerate().filter(|(_, class)| class.hold.is_none());
    free.filter_map(|(place, class)| Some((precedence(class)?, place)))
        .min()
        .map(|((_, _, first), place)| (place, first.2))
}

fn turn_of(call: &Call, local: &Local, now: Now, behind: usize, just_let_go: usize) -> Turn {
    let patience_ms = if local.has_stalled(call, now.local) { 0.0 } else { call.patience_ms(now.local) };
    Turn {
        now: now.record,
        owner: now.owner,
        patience_ms,
        guessing_ms: (call.guesses_until() - now.local).min(patience_ms),
        waited_ms: now.local - call.since,
        behind,
        just_let_go,
        earlier: call.outcome.attempts,
    }
}
