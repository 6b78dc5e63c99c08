//! Keeping an account's record in step with a store that other processes use too. `docs/sharing.md` describes it.

mod codec;
mod flight;
mod link;
mod replica;
mod unlogged;

pub use self::codec::{Unreadable, decode, encode};
pub(crate) use self::codec::{account_of, store_key};
pub(crate) use self::flight::{Answer, Flight, Now};
pub(crate) use self::link::{Demand, RENEWAL_MS, Reply, Swap};
pub(crate) use self::replica::Replica;
