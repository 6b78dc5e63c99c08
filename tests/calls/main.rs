//! The life of single calls, with scripted answers on a virtual clock.

mod bounds;
mod chaos;
mod desk;
mod guides;
mod options;
mod queue;
mod retries;
mod stored;
