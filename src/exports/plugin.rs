//! The Extism plugin's exports.

use std::cell::RefCell;

use extism_pdk::{Error, FnResult, plugin_fn};

use super::wire::{self, Engines};

thread_local! {
    static ENGINES: RefCell<Engines> = RefCell::default();
}

#[plugin_fn]
pub fn step(request: Vec<u8>) -> FnResult<Vec<u8>> {
    Ok(ENGINES.with_borrow_mut(|engines| engines.step(&request)).map_err(Error::msg)?)
}

#[plugin_fn]
pub fn explain(request: Vec<u8>) -> FnResult<Vec<u8>> {
    Ok(wire::explain(&request).map_err(Error::msg)?)
}
