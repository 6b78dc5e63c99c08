//! Compiles profiles/*.json into a table, so that a host can be matched without parsing any of them.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use serde_json::{Map, Value};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=profiles");
    let mut paths = fs::read_dir("profiles")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension() == Some("json".as_ref()) && !path.ends_with("profile.schema.json"));
    paths.sort();

    let mut table = String::new();
    for path in paths {
        let mut profile: Map<String, Value> = serde_json::from_str(&fs::read_to_string(&path)?)
            .map_err(|error| format!("{}: {error}", path.display()))?;
        profile.retain(|key, _| key != "$schema" && key != "description");
        let hosts = profile.remove("hosts").ok_or_else(|| format!("{} has no hosts", path.display()))?;
        let json = serde_json::to_string(&profile)?;
        writeln!(table, "BuiltIn {{ name: {}, hosts: &{hosts}, json: {json:?} }},", profile["name"])?;
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("built_in.rs"), format!("&[{table}]"))?;
    Ok(())
}
