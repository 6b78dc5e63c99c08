//! Writes the JavaScript around the engine's wasm. `scripts/build-wasm` runs it.
//!
//! It shares the engine's lock file, so the generator always matches the wasm-bindgen that was compiled in.

use std::{cmp::Reverse, env, fs, mem, path::Path};

use anyhow::{Result, bail, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use wasm_bindgen_cli_support::Bindgen;

const NOTICE: &str = "// Written by scripts/build-wasm. Do not edit.\n";
/// The glue copies text into the wasm a character at a time, from this line on.
const COPY_STARTS: &str = "let offset = 0;";
/// The encoder is quicker for all but short texts. One that fits a byte for each character was ASCII, and is done.
const COPY_AT_ONCE: &str =
    "let offset = len > 40 && cachedTextEncoder.encodeInto(arg, mem.subarray(ptr, ptr + len)).read === len ? len : 0;";
/// A longer name is generated, so it stands for nothing else in the glue.
const SHORT_NAME: usize = 20;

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
    ensure!(output.js().matches(COPY_STARTS).count() == 1, "wasm-bindgen has changed how it copies text");
    let mut glue = format!(
        "{NOTICE}// @ts-nocheck\nexport function instantiate(module, queueMicrotask) {{\n{}\n\
         wasm_bindgen.initSync({{ module }});\nreturn wasm_bindgen;\n}}\n",
        output.js().replace(COPY_STARTS, COPY_AT_ONCE)
    );
    let mut types = format!(
        "{NOTICE}{}\nexport function instantiate(\n    module: WebAssembly.Module,\n    \
         queueMicrotask: (task: () => void) => void,\n): typeof wasm_bindgen;\n",
        output.ts().unwrap_or_default()
    );
    // The names between the glue and the wasm hold hashes, which do not compress.
    let module = output.wasm_mut();
    let imports = module.imports.iter_mut().map(|import| &mut import.name);
    let mut names: Vec<&mut String> = imports.chain(module.exports.iter_mut().map(|export| &mut export.name)).collect();
    names.sort_by_key(|name| Reverse(name.len()));
    for (number, name) in names.into_iter().filter(|name| name.len() > SHORT_NAME).enumerate() {
        let long = mem::replace(name, format!("w{number}"));
        (glue, types) = (glue.replace(&long, name), types.replace(&long, name));
    }
    fs::write(folder.join("glue.js"), glue)?;
    fs::write(folder.join("glue.d.ts"), types)?;
    output.wasm_mut().emit_wasm_file(wasm)
}

/// Puts `wasm` in a module of `folder`, which every runtime and bundler loads with no set-up.
fn embed(wasm: &Path, folder: &Path) -> Result<()> {
    let text = STANDARD.encode(fs::read(wasm)?);
    let module = format!("{NOTICE}export default \"{text}\";\n");
    Ok(fs::write(folder.join("base64.js"), module)?)
}
