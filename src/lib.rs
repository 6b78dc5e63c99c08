//! The engine of holdoff.

pub mod classify;
pub mod decide;
pub mod explain;
pub mod headers;
mod node;
pub mod profile;
mod read;
pub mod reading;
pub mod reason;
pub mod suggest;
pub mod target;
