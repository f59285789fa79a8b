//! From a folder to a package's file, and back from a file to a package.

use std::{
    fs::File,
    io::{Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use mortise_package::{Archive, Contents, pack};
use mortise_runtime::{
    Config, Survey,
    model::{Diagnostic, limits::PACKAGE_BYTES},
};
use serde_json::json;

use super::report::{Report, tell};

pub fn run(config: &Config, folder: &Path, output: Option<PathBuf>) -> Result<Report> {
    let survey = Survey::of(folder, config)?;
    if let Some(errors) = errors(&survey) {
        return Ok(Report::failed(errors, json!({ "problems": survey.problems })));
    }
    let (archive, contents) = build(&survey)?;
    let manifest = &survey.plugin.package.manifest;
    let (id, version, digest) = (&manifest.id, &manifest.version, archive.digest().to_string());
    let output = output.unwrap_or_else(|| format!("{id}-{version}.mortise").into());
    let holds_something = output.metadata().is_ok_and(|existing| existing.is_dir() || existing.len() > 0);
    ensure!(
        !holds_something || read(&output).is_ok(),
        "{} exists and is no package; give another -o",
        output.display()
    );
    write(&archive, &output)?;

    if manifest.runtime.iter().any(|runtime| runtime.confidential(false).next().is_some()) {
        tell("warning: the manifest seems to hold a credential, which anyone who has the package can read");
    }
    if let Some(source) = edited_since_the_build(&survey, &contents) {
        tell(&format!("warning: {} is newer than the component; run `mortise build` first", source.display()));
    }
    let (files, bytes): (Vec<_>, _) = (contents.files().collect(), archive.bytes().len());
    let listing: String = files.iter().map(|file| format!("  {}\n", file.display())).collect();
    Ok(Report::done(
        format!("{listing}Packed {id} {version} in {} ({bytes} bytes, SHA-256 {digest})", output.display()),
        json!({ "id": id, "version": version, "file": output.to_string_lossy(), "bytes": bytes, "digest": digest, "files": files }),
    ))
}

fn edited_since_the_build<'a>(survey: &Survey, contents: &'a Contents) -> Option<&'a Path> {
    let modified = |path: &Path| survey.folder.join(path).metadata().and_then(|file| file.modified()).ok();
    let built = modified(survey.plugin.package.component_path()?.as_ref())?;
    let is_code = |path: &&Path| ["rs", "py", "ts"].iter().any(|kind| path.extension().is_some_and(|own| own == *kind));
    let is_entry = |path: &&Path| *path == Path::new("plugin.js");
    contents.files().filter(|path| is_code(path) || is_entry(path)).find(|path| modified(path) > Some(built))
}

/// The package that [`run`] would write.
pub fn in_memory(config: &Config, folder: &Path) -> Result<Archive> {
    let survey = Survey::of(folder, config)?;
    if let Some(errors) = errors(&survey) {
        bail!(errors);
    }
    Ok(build(&survey)?.0)
}

fn errors(survey: &Survey) -> Option<String> {
    let errors: Vec<_> =
        survey.problems.iter().filter(|problem| problem.is_error()).map(Diagnostic::to_string).collect();
    (!errors.is_empty()).then(|| format!("the plugin has errors:\n{}", errors.join("\n")))
}

fn build(survey: &Survey) -> Result<(Archive, Contents)> {
    let contents = Contents::of(&survey.folder, &survey.named_files)?.without(&survey.written_folders);
    // A skill without a name takes its folder's, so that is the one that gives the same id again.
    let id = survey.plugin.id();
    let name = id.as_str().strip_prefix("skill.").and_then(|name| name.parse().ok());
    Ok((pack(&contents, name.as_ref().unwrap_or(id))?, contents))
}

pub fn read(path: &Path) -> Result<Archive> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(PACKAGE_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    Archive::open(bytes).with_context(|| format!("cannot use {}", path.display()))
}

/// Replaces `path` whole or not at all.
pub fn write(archive: &Archive, path: &Path) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let mut folder = std::path::absolute(path)?;
        folder.pop();
        std::fs::create_dir_all(&folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(archive.bytes())?;
        file.persist(path)?.sync_all()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
