//! `mortise build`: from Rust, Python or JavaScript to a component, and a manifest that declares its tools.

mod declarations;
mod fuse;
mod javascript;
mod programs;
mod python;
mod rust;
mod script;
mod toolchain;

use std::{
    fs,
    io::Write,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use mortise_runtime::{
    Config, Runtime, decode_text,
    model::{Source, limits::MANIFEST_BYTES, manifest::FILE_NAME},
};
use serde_json::{Value, json};

use crate::check;

/// The file that says what a plugin is written in, and what makes a component of it.
const SOURCES: [(&str, Compile); 4] = [
    ("Cargo.toml", |folder, _| rust::compile(folder)),
    ("plugin.py", python::compile),
    ("plugin.ts", javascript::compile),
    ("plugin.js", javascript::compile),
];

type Compile = fn(&Path, &str) -> Result<Vec<u8>>;

pub async fn run(config: &Config, folder: &Path) -> Result<bool> {
    let present: Vec<_> = SOURCES.iter().filter(|(file, _)| folder.join(file).exists()).collect();
    match present[..] {
        [] if let Some(inner) = source_below(folder) => {
            bail!("{} is not the folder of one plugin; name one, such as {}", folder.display(), inner.display())
        }
        // Such a plugin has nothing to compile.
        [] => {}
        [(file, compile)] => build(config, folder, || compile(folder, file)).await?,
        [(one, _), (other, _), ..] => bail!("{} has both {one} and {other}; keep one", folder.display()),
    }
    check::run(config, folder).await
}

/// In a folder of plugins, one that has something to compile.
fn source_below(folder: &Path) -> Option<PathBuf> {
    let is_plugin = |folder: &Path| folder.join(FILE_NAME).exists();
    let inside = fs::read_dir(folder).ok().filter(|_| !is_plugin(folder))?.flatten().map(|entry| entry.path());
    inside.filter(|inner| is_plugin(inner) && SOURCES.iter().any(|(file, _)| inner.join(file).exists())).min()
}

async fn build(config: &Config, folder: &Path, compile: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
    let manifest_path = folder.join(FILE_NAME);
    // Read before the slow part too, so that a slip in it shows at once.
    read_manifest(&manifest_path)?;
    let component = compile()?;

    eprintln!("Compiling the component for this machine, to read its tools");
    let scratch = tempfile::tempdir()?;
    let runtime = Runtime::start(Config { watch: false, ..Config::new(scratch.path()) }).await?;
    let described = runtime.describe(&component, config).await.context("the component does not describe its tools")?;

    let original = read_manifest(&manifest_path)?;
    let mut manifest = original.clone();
    declarations::merge(&mut manifest, &serde_json::from_str(&described)?)?;
    if manifest["runtime"].is_null() {
        manifest["runtime"] = json!({ "kind": "wasm", "component": "plugin.wasm" });
    }
    let path = Path::new(manifest["runtime"]["component"].as_str().context(r#""runtime" has no "component""#)?);
    let inside = path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    ensure!(
        inside && path.extension().is_some_and(|e| e == "wasm"),
        "the component must be a .wasm file in the plugin"
    );

    replace(&folder.join(path), &component)?;
    if manifest != original {
        replace(&manifest_path, format!("{manifest:#}\n").as_bytes())?;
    }
    eprintln!("Built {} ({} KB)", folder.join(path).display(), component.len().div_ceil(1000));
    Ok(())
}

fn read_manifest(path: &Path) -> Result<Value> {
    let file = path.display().to_string();
    let is_unfit = fs::metadata(path).is_ok_and(|found| !found.is_file() || found.len() > MANIFEST_BYTES as u64);
    ensure!(!is_unfit, "{file} must be a file of at most {MANIFEST_BYTES} bytes");
    let bytes = fs::read(path).with_context(|| format!(r#"cannot read {file}; it needs only "id" and "version""#))?;
    let text = decode_text(&bytes).map_err(|line| anyhow!("{file}:{line}: the file is not UTF-8 text"))?;
    let source = Source::new(&file, text);
    let manifest = source.parse().map_err(|problem| anyhow!("{problem}"))?;
    ensure!(manifest.is_object(), "{file} must hold a JSON object");
    // Writing it back would keep only one of the two.
    source.repeated_keys().first().map_or(Ok(manifest), |problem| Err(anyhow!("{problem}")))
}

/// Writes a file in one step, so that a running host never reads half of it.
fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let folder = path.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        file.write_all(content)?;
        if let Ok(old) = fs::metadata(path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
