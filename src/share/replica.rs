//! This process's copy of an account's record.
//!
//! With a shared store, each change is made on a draft, which becomes the record once the store has swapped it in. After
//! a conflict the same reports and the same queue are applied to the store's value.
//!
//! A lone call takes two writes, one to reserve it and one to report it. While calls come often and no limit is near, its
//! reservation is brief, and the next call's write reports it. A web request's may need only a read: see `pace::far_off`.

use fastrand::Rng;

use super::codec::{Unreadable, decode, encode};
use super::flight::{Answer, Flight, Landing, Now};
use super::link::{Demand, Exchange, Link, Reply, Swap, Write};
use crate::engine::{IS_FOR_JS, Time};
use crate::pace::Record;

/// If the store's clock is further behind the record's than this, it was set back.
const SET_BACK_MS: f64 = 2_000.0;

pub struct Replica {
    record: Record,
    owner: u32,
    /// How far the store's clock is ahead of this process's monotonic one.
    offset: f64,
    /// This process's attempts that have not landed.
    flying: usize,
    waiting: bool,
    /// None for the memory store.
    link: Option<Box<Link>>,
}

impl Replica {
    pub fn new(record: Record, owner: u32, time: Time, shared: bool, store_is_down: bool) -> Self {
        let mut link = shared.then(Box::<Link>::default);
        link.iter_mut().for_each(|link| link.retry_at = store_is_down.then_some(time.now));
        Self { record, owner, offset: (time.wall - time.now).round(), flying: 0, waiting: false, link }
    }

    pub fn record(&self) -> &Record {
        &self.record
    }

    pub fn now(&self, local: f64) -> Now {
        Now { local, record: (local + self.offset + self.record.clock_lead).max(self.record.time), owner: self.owner }
    }

    pub fn is_blocked(&self, now: f64) -> bool {
        self.record.is_blocked(self.now(now).record)
    }

    pub fn is_sharing(&self) -> bool {
        self.link.as_ref().is_some_and(|link| link.retry_at.is_none())
    }

    pub fn is_in_routine(&self, now: f64) -> bool {
        self.link.as_ref().is_some_and(|link| link.is_in_routine(now))
    }

    /// Whether a wait has been stated that the record does not hold yet.
    pub fn has_unwritten_wait(&self) -> bool {
        self.link.as_ref().is_some_and(|link| link.unwritten.iter().any(Landing::states_wait))
    }

    pub fn is_exchanging(&self) -> bool {
        self.link.as_ref().is_some_and(|link| link.exchange.is_some())
    }

    /// The exchange that has taken too long, if one has.
    pub fn overdue(&mut self, now: f64) -> Option<u64> {
        self.link.as_mut()?.overdue(now)
    }

    pub fn wake_at(&self, wanted: f64) -> f64 {
        self.link.as_ref().map_or(wanted, |link| link.wake_at(wanted, self.waiting, self.flying > 0))
    }

    pub fn take_off(&mut self) {
        self.flying += 1;
    }

    pub fn land(&mut self, flight: Flight, answer: Option<Answer>, time: Time) {
        self.flying -= 1;
        let landing = Landing { flight, answer, at: time.now, wall: time.wall };
        let now = self.now(time.now);
        if !IS_FOR_JS && landing.is_no_news(&self.record, now) {
            return;
        }
        match self.link.as_mut().filter(|link| link.retry_at.is_none()) {
            Some(link) => link.note(landing, self.flying > 0),
            None => landing.settle(&mut self.record, now),
        }
    }

    /// Lets `plan` change the record, if now is the time. It returns whether it decided any call, and, if calls still
    /// wait, whether any waits for an answer. The result is what to ask of the store, as exchange `number`.
    #[inline(never)]
    pub fn update(
        &mut self,
        number: u64,
        local: f64,
        demand: Demand,
        plan: impl FnOnce(&mut Record, Now) -> (bool, Option<bool>),
    ) -> Option<Swap> {
        let now = self.now(local);
        self.waiting = demand.waiting > 0;
        let (alone, only_flies) = (!self.is_sharing(), self.flying > 0 && !self.waiting);
        let mut draft = match &mut self.link {
            Some(link) if !alone => {
                link.drop_stale_landing(local);
                if demand.calls == 0 {
                    link.rest();
                }
                let is_brief = || self.record.has_brief_lease(self.owner);
                if link.can_wait(local, demand, is_brief, || only_flies && self.record.is_ample(now.record)) {
                    return None;
                }
                if link.must_read(local, demand) {
                    return self.ask(number, local, None);
                }
                self.record.clone()
            }
            _ => std::mem::take(&mut self.record),
        };
        let frees = draft.has_silent_peer(self.owner, now.record);
        let logged = self.catch_up(&mut draft, now);
        let gives_way = self.link.as_ref().is_some_and(|link| link.gives_way(demand));
        let (decided, awaits_answer) =
            if gives_way { (false, self.waiting.then_some(false)) } else { plan(&mut draft, now) };
        self.waiting = awaits_answer.is_some();
        let Some(link) = self.link.as_mut().filter(|_| !alone) else {
            self.record = draft;
            let retry = self.link.as_ref().is_some_and(|link| link.exchange.is_none() && link.retry_at <= Some(local));
            return (retry && demand.calls > 0).then(|| self.ask(number, local, None))?;
        };
        // A saved landing would keep the next call from going with no reservation.
        let is_lone = demand.calls == 1 && !demand.could_waive;
        if decided && is_lone && link.is_in_routine(local) && draft.is_ample(now.record) {
            draft.make_lease_brief(self.owner, now.record);
        }
        link.set_polling(awaits_answer == Some(true), local);
        let noticed = draft.set_waiting(self.owner, self.waiting, now.record);
        let renews = self.flying > 0 && link.lease_is_due(local);
        let landings = link.unwritten.len();
        if decided || noticed || renews || frees || landings + logged > 0 || link.carried.is_some() {
            let write = Write { text: encode(&draft), record: draft, landings, logged, frees };
            return self.ask(number, local, Some(write));
        }
        self.record = draft;
        (self.waiting && local >= link.poll_at()).then(|| self.ask(number, local, None))?
    }

    /// Asks whether the store still holds this process's copy. None unless that is all that it needs to ask.
    pub fn confirm(&mut self, number: u64, local: f64) -> Option<Swap> {
        let link = self.link.as_mut().filter(|link| link.is_settled())?;
        link.exchange = Some(Exchange::confirming(number, local));
        Some(Swap { expected: link.stored.clone(), next: None, ttl_ms: 0, binding: true })
    }

    /// The store's answer to the exchange that is under way.
    pub fn answered(
        &mut self,
        swapped: bool,
        value: Option<String>,
        store_now: Option<f64>,
        now: f64,
        rng: &mut Rng,
    ) -> Reply {
        let Some((link, exchange)) =
            self.link.as_mut().and_then(|link| link.exchange.take().map(|exchange| (link, exchange)))
        else {
            return Reply::Read;
        };
        let old_offset = self.offset;
        if let Some(store_now) = store_now {
            // The store read its clock at some time in the exchange.
            let (least, most) = ((store_now - now).floor(), (store_now - exchange.started).ceil() + 1.0);
            self.offset = if link.met { self.offset.max(least).min(most) } else { least };
        }
        // Our own copy must keep its time if the store's clock is not what it was taken to be.
        if (self.offset - old_offset).abs() > SET_BACK_MS && self.record.time > 0.0 && !(swapped && link.met) {
            self.record.clock_lead += old_offset - self.offset;
        }
        link.met = true;
        if !IS_FOR_JS && exchange.confirms && (swapped || value == link.stored) {
            link.written(self.record.other_waiters(self.owner), now, rng);
            return Reply::Written { freed: false };
        }
        let conflict = exchange.write.is_some() || exchange.confirms;
        // A client that reconnects may send a swap twice, and the second finds what the first wrote.
        if let Some(write) = exchange.write.filter(|write| swapped || value.as_ref() == Some(&write.text)) {
            link.written(write.record.other_waiters(self.owner), now, rng);
            let freed = write.frees;
            self.adopt(write);
            return Reply::Written { freed };
        }
        let was_down = link.retry_at.is_some();
        // A value that is missing or damaged is replaced by what this process knows.
        let theirs = value.as_deref().filter(|_| value != link.stored).map(decode);
        if matches!(theirs, Some(Err(Unreadable::Newer))) || !link.read(conflict, now - exchange.started, now, rng) {
            return self.failed(now);
        }
        let damaged = matches!(theirs, Some(Err(_)));
        let lost = (damaged || value.is_none() && link.stored.is_some()) && link.notices_loss(damaged, now);
        (link.stored, link.has_news) = (value, link.has_news || theirs.is_some());
        if let Some(Ok(theirs)) = theirs {
            let theirs = theirs.succeeding(&self.record);
            let ours = std::mem::replace(&mut self.record, theirs);
            link.carried = link.carried.take().or(was_down.then_some(ours));
        } else if was_down {
            link.carried.get_or_insert_default();
        }
        let behind = self.record.time - (now + self.offset + self.record.clock_lead);
        if behind > SET_BACK_MS {
            self.record.clock_lead += behind.ceil();
        }
        if lost && !was_down { Reply::Lost } else { Reply::Read }
    }

    /// The exchange that is under way failed, so this process goes on by its own copy.
    pub fn failed(&mut self, local: f64) -> Reply {
        let now = self.now(local);
        let mut record = std::mem::take(&mut self.record);
        let logged = self.catch_up(&mut record, now);
        self.record = record;
        if let Some(link) = &mut self.link {
            (link.exchange, link.carried) = (None, None);
            link.unwritten.clear();
            link.unlogged.forget_first(logged);
            link.failed(local);
        }
        Reply::Failed
    }

    /// The host ended without answering, which it may do only after a swap that was written.
    pub fn assume_written(&mut self) {
        if let Some(write) = self.link.as_mut().and_then(|link| link.exchange.take()?.write) {
            self.adopt(write);
        }
    }

    /// The attempts in flight will never be reported.
    pub fn abandon_flights(&mut self) {
        self.flying = 0;
    }

    pub fn forget(&mut self) {
        self.record = Record::default().succeeding(&self.record);
        self.link.iter_mut().for_each(|link| link.carried = None);
    }

    /// Returns how many unlogged calls it logged. They wait until a landing or a waiting call brings a write anyway.
    fn catch_up(&self, record: &mut Record, now: Now) -> usize {
        record.advance(self.owner, now.record);
        let mut logged = 0;
        if let Some(link) = &self.link {
            link.carried.iter().for_each(|carried| record.keep_blocks_of(carried));
            if !IS_FOR_JS && (self.waiting || !link.unwritten.is_empty()) {
                logged = link.unlogged.log_in(record, now);
            }
            link.unwritten.iter().for_each(|landing| landing.settle(record, now));
        }
        // What a failed exchange or an ended request reserved would be renewed for ever.
        record.limit_flights(self.owner, self.flying);
        logged
    }

    fn adopt(&mut self, write: Write) {
        self.record = write.record;
        if let Some(link) = &mut self.link {
            link.unwritten.drain(..write.landings);
            link.unlogged.forget_first(write.logged);
            (link.stored, link.carried) = (Some(write.text), None);
        }
    }

    fn ask(&mut self, number: u64, started: f64, write: Option<Write>) -> Option<Swap> {
        let link = self.link.as_mut()?;
        let swap = Swap {
            expected: write.as_ref().and(link.stored.clone()),
            next: write.as_ref().map(|write| write.text.clone()),
            ttl_ms: write.as_ref().map_or(0, |write| write.record.worth_keeping_ms() as u64),
            binding: write.is_some(),
        };
        link.exchange = Some(Exchange::new(number, started, write));
        Some(swap)
    }
}
