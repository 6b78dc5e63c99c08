//! Writes the JavaScript around the engine's wasm. `scripts/build-wasm` runs it.
//!
//! It shares the engine's lock file, so the generator always matches the wasm-bindgen that was compiled in.

use std::{env, fs, path::Path};

use anyhow::{Result, bail};
use base64::{Engine, engine::general_purpose::STANDARD};
use walrus::{FunctionKind, Module};
use wasm_bindgen_cli_support::Bindgen;

const NOTICE: &str = "// Written by scripts/build-wasm. Do not edit.\n";
/// Parts of the names of functions that only a panic runs. The engine formats nothing with `Debug` itself.
const PANICS: [&str; 8] = [
    "::panicking::",
    "::fmt::Debug>::fmt",
    "::unwrap_failed",
    "::expect_failed",
    "::slice_error_fail",
    "::slice_index_fail",
    "::raw_vec::capacity_overflow",
    "::handle_alloc_error",
];

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match arguments.as_slice() {
        [task, wasm, folder] if task == "bind" => bind(wasm.as_ref(), folder.as_ref()),
        [task, wasm, folder] if task == "embed" => embed(wasm.as_ref(), folder.as_ref()),
        _ => bail!("usage: xtask (bind | embed) WASM FOLDER"),
    }
}

/// Rewrites `wasm` for JavaScript, and puts its glue in `folder`.
///
/// The glue keeps its one instance in a variable. Inside a function it can make another, to replace one that trapped.
fn bind(wasm: &Path, folder: &Path) -> Result<()> {
    let mut output = Bindgen::new()
        .input_path(wasm)
        .no_modules(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .generate_output()?;
    let glue = format!(
        "{NOTICE}// @ts-nocheck\nexport function instantiate(module, queueMicrotask) {{\n{}\n\
         wasm_bindgen.initSync({{ module }});\nreturn wasm_bindgen;\n}}\n",
        output.js()
    );
    let types = format!(
        "{NOTICE}{}\nexport function instantiate(\n    module: WebAssembly.Module,\n    \
         queueMicrotask: (task: () => void) => void,\n): typeof wasm_bindgen;\n",
        output.ts().unwrap_or_default()
    );
    fs::write(folder.join("glue.js"), glue)?;
    fs::write(folder.join("glue.d.ts"), types)?;
    trap_on_panic(output.wasm_mut());
    output.wasm_mut().emit_wasm_file(wasm)
}

/// A panic words a message that nothing prints, and then traps. If it traps at once, wasm-opt can drop the wording.
fn trap_on_panic(module: &mut Module) {
    for function in module.funcs.iter_mut() {
        let panics = function.name.as_deref().is_some_and(|name| PANICS.iter().any(|part| name.contains(part)));
        if let (true, FunctionKind::Local(local)) = (panics, &mut function.kind) {
            let mut body = local.builder_mut().func_body();
            body.instrs_mut().clear();
            body.unreachable();
        }
    }
}

/// Puts `wasm` in a module of `folder`, which every runtime and bundler loads with no set-up.
fn embed(wasm: &Path, folder: &Path) -> Result<()> {
    let text = STANDARD.encode(fs::read(wasm)?);
    let module = format!("{NOTICE}export default \"{text}\";\n");
    Ok(fs::write(folder.join("base64.js"), module)?)
}
