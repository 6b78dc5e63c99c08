//! The engine of holdoff.

pub mod headers;
pub mod reading;
pub mod reason;
