//! The engine as hosts see it: through wasm-bindgen, or as JSON through Extism.

#[cfg(feature = "js")]
mod js;
#[cfg(feature = "plugin")]
mod plugin;
pub mod wire;

/// Smaller and faster than the standard allocator.
#[cfg(all(target_family = "wasm", any(feature = "js", feature = "plugin")))]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
