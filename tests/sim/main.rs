//! The engine against simulated servers, on a virtual clock.

mod latency;
mod limits;
mod quirks;
mod routes;
mod sharing;
mod slow;
mod sweep;
mod traces;
mod troubles;
mod unsteady;
mod weakest;
mod web;
mod world;
