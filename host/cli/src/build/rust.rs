use std::{fs, path::Path, process::Stdio};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Message, Metadata};
use serde_json::json;

use super::toolchain::Toolchain;

/// A profile of our own, so that the author's release settings are not disturbed.
const PROFILE: [&str; 5] = ["inherits='release'", "lto=true", "codegen-units=1", "panic='abort'", "strip=true"];
/// A guest that must grow its memory on every call runs at half the speed, so it starts with room to spare.
const INITIAL_HEAP_BYTES: usize = 1 << 20;

/// Compiles the crate in `folder` to a component.
pub fn compile(folder: &Path) -> Result<Vec<u8>> {
    let toolchain = Toolchain::find(folder)?;
    let mut flags = vec![format!("-Clink-arg=--initial-heap={INITIAL_HEAP_BYTES}")];
    flags.extend(remapped_paths(&toolchain, folder)?);

    let mut cargo = toolchain.cargo();
    cargo.args(["rustc", "--lib", "--crate-type=cdylib", "--message-format=json-render-diagnostics"]);
    cargo.args(["--profile", "mortise", "--target", toolchain.target]);
    cargo.args(PROFILE.map(|setting| format!("--config=profile.mortise.{setting}")));
    cargo.arg(format!("--config=target.{}.rustflags={}", toolchain.target, json!(flags)));
    let output = cargo.current_dir(folder).stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    ensure!(output.status.success(), "cargo could not build {}", folder.display());

    let built = Message::parse_stream(&output.stdout[..]).filter_map(|message| match message.ok()? {
        Message::CompilerArtifact(artifact) => artifact.filenames.into_iter().find(|f| f.extension() == Some("wasm")),
        _ => None,
    });
    let wasm = fs::read(built.last().context("cargo built no .wasm file")?)?;
    if toolchain.target == "wasm32-wasip2" {
        return Ok(wasm);
    }
    let encoder = wit_component::ComponentEncoder::default().validate(true).module(&wasm);
    encoder.and_then(|mut encoder| encoder.encode()).context("cannot wrap the module as a component")
}

/// Panic messages hold source paths. These flags keep the author's machine out of what they publish.
fn remapped_paths(toolchain: &Toolchain, folder: &Path) -> Result<Vec<String>> {
    let mut cargo = toolchain.cargo();
    cargo.args(["metadata", "--format-version=1", "--filter-platform", toolchain.target]);
    let output = cargo.current_dir(folder).stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    ensure!(output.status.success(), "cargo cannot read {}", folder.join("Cargo.toml").display());
    let metadata: Metadata = serde_json::from_slice(&output.stdout)?;

    let outside = metadata.packages.iter().filter(|package| !metadata.workspace_members.contains(&package.id));
    let homes = outside.filter_map(|package| Some(package.manifest_path.parent()?.parent()?.as_std_path()));
    let mut flags: Vec<_> = (homes.chain([toolchain.sysroot.as_path()]))
        .map(|prefix| format!("--remap-path-prefix={}=", prefix.display()))
        .collect();
    flags.sort();
    flags.dedup();
    Ok(flags)
}
