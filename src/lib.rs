//! The engine of holdoff: it reads what an API answers, and decides when each call goes and whether it goes again.
//!
//! It has no clock and does no I/O. Start at [`engine::Engine`], and see `docs/architecture.md`.

pub mod classify;
mod config;
pub mod decide;
pub mod engine;
pub mod explain;
pub mod exports;
pub mod headers;
pub mod pace;
pub mod profile;
mod read;
pub mod reading;
pub mod reason;
pub mod share;
pub mod target;
