//! What users write: options, and the JSON of profiles and of `explain`, with errors that say where a mistake is.

pub mod node;
pub mod options;
mod suggest;
