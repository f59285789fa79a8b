//! `mortise new`: a plugin from a template.
//!
//! Each folder of `templates/` is a template, and is copied whole:
//! - It carries an SDK as symbolic links into `sdk/` and `wit/`, which the compiler and `cargo package` follow.
//! - A final `.in` is dropped from file names, since Cargo would not package a folder that has a `Cargo.toml`.
//! - `{{plugin-id}}` becomes the id, `{{plugin-slug}}` the id with `-` for each dot, and `{{plugin-name}}` the
//!   folder's name, escaped to stand in a JSON string.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use clap::{Args, builder::PossibleValuesParser};
use include_dir::{Dir, File, include_dir};
use mortise_runtime::model::{Digest, PluginId};
use serde_json::json;

use crate::output::report;

pub static TEMPLATES: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/templates");
/// Leaves half of a wire name's 64 characters to the tool.
const MAX_DERIVED_ID: usize = 30;

#[derive(Args)]
pub struct NewOptions {
    /// The folder to fill; it is created if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// What to start from; skill, http and app need no toolchain
    #[arg(short, long, value_parser = template_names())]
    template: String,
    /// The plugin's id, such as acme.rooms: lower-case letters, digits, "." and "-" [default: from the folder's name]
    #[arg(long)]
    id: Option<PluginId>,
}

fn template_names() -> PossibleValuesParser {
    PossibleValuesParser::new(TEMPLATES.dirs().filter_map(|template| template.path().to_str()))
}

pub fn run(NewOptions { folder, template, id }: NewOptions) -> Result<()> {
    let whole_path = folder.canonicalize().or_else(|_| std::path::absolute(&folder))?;
    let name = whole_path.file_name().context("give a folder that has a name")?.to_string_lossy();
    let id = id.map_or_else(|| id_from(&name).parse(), Ok)?;

    let sources = files(TEMPLATES.get_dir(&template).context("there is no such template")?);
    let targets: Vec<_> = sources.iter().map(|file| folder.join(target_path(file))).collect();
    if let Some(taken) = targets.iter().find(|path| path.symlink_metadata().is_ok()) {
        bail!("{} exists, so nothing was written; choose another folder", taken.display());
    }
    if let Some(taken) = targets.iter().flat_map(|path| path.ancestors()).find(|path| path.is_file()) {
        bail!("{} is a file, so nothing was written; choose another folder", taken.display());
    }
    for (file, path) in sources.iter().zip(&targets) {
        let filled = file.contents_utf8().map(|text| fill_in(text, &id, &name));
        let content = filled.as_ref().map_or(file.contents(), String::as_bytes);
        create(path, content).with_context(|| format!("cannot write {}", path.display()))?;
    }

    let shown = folder.display();
    let text = format!("Created {id} in {shown}. Its README.md says what is where; try `mortise test` there.");
    Ok(report(&json!({ "id": id, "folder": shown.to_string(), "template": template }), text)?)
}

/// The name's ASCII words. Where that loses letters, a hash keeps different names apart.
fn id_from(name: &str) -> String {
    let lower = name.to_ascii_lowercase();
    if lower.len() <= MAX_DERIVED_ID && lower.parse::<PluginId>().is_ok() {
        return lower;
    }
    let words: Vec<_> = lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug = words.join("-");
    if name.is_ascii() && (1..=MAX_DERIVED_ID).contains(&slug.len()) {
        return slug;
    }
    let stem =
        if slug.is_empty() { "plugin" } else { slug[..slug.len().min(MAX_DERIVED_ID - 7)].trim_end_matches('-') };
    format!("{stem}-{}", &Digest::of(name.as_bytes()).to_string()[..6])
}

pub fn files(folder: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    // Running Python in the checkout leaves these beside the SDK.
    let inner = folder.dirs().filter(|inner| !inner.path().ends_with("__pycache__"));
    folder.files().chain(inner.flat_map(files)).collect()
}

/// Where a template's file goes in a plugin's folder.
pub fn target_path(file: &File) -> PathBuf {
    let path: PathBuf = file.path().iter().skip(1).collect();
    if path.extension().is_some_and(|extension| extension == "in") { path.with_extension("") } else { path }
}

fn fill_in(text: &str, id: &PluginId, name: &str) -> String {
    let quoted = json!(name).to_string();
    text.replace("{{plugin-id}}", id.as_str())
        .replace("{{plugin-slug}}", &id.as_str().replace('.', "-"))
        .replace("{{plugin-name}}", &quoted[1..quoted.len() - 1])
}

pub fn create(path: &Path, content: &[u8]) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::File::create_new(path)?.write_all(content)
}
