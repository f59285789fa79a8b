//! Fetches a plugin's folder from a git repository. Nothing in it is built or run.

use std::{path::Path, process::Stdio, time::Duration};

use anyhow::{Context, Result, ensure};
use mortise_package::Archive;
use mortise_runtime::Config;
use tokio::process::Command;

use super::{pack, repository::Repository};

const TIME: Duration = Duration::from_secs(600);

pub async fn pack(repository: &Repository, config: &Config) -> Result<Archive> {
    let scratch = tempfile::tempdir()?;
    // Some formats take a plugin's id from its folder's name. The history stays outside that folder.
    let (history, files) = (scratch.path().join("history"), scratch.path().join("files").join(repository.name()));
    std::fs::create_dir_all(&files)?;
    let revision = if repository.revision.is_empty() { "HEAD" } else { &repository.revision };
    for arguments in [
        &["init", "--quiet"][..],
        &["fetch", "--quiet", "--depth=1", "--no-tags", "--", &repository.address, revision],
        &["-c", "core.autocrlf=false", "checkout", "--quiet", "FETCH_HEAD"],
    ] {
        git(&history, &files, arguments).await?;
    }
    let (root, folder) = (files.canonicalize()?, files.join(&repository.folder).canonicalize());
    let folder = folder.ok().filter(|folder| folder.starts_with(root));
    pack::in_memory(config, &folder.with_context(|| format!("it has no folder {:?}", repository.folder))?)
}

async fn git(history: &Path, files: &Path, arguments: &[&str]) -> Result<()> {
    let mut command = Command::new("git");
    command.args(arguments).current_dir(files).env("GIT_DIR", history).env("GIT_WORK_TREE", files);
    // Other transports, such as `ext`, run programs that the address names.
    command.env("GIT_ALLOW_PROTOCOL", "file:git:http:https:ssh").env_remove("GIT_INDEX_FILE");
    let running = command.stdin(Stdio::null()).kill_on_drop(true).output();
    let output = tokio::time::timeout(TIME, running).await.with_context(|| format!("git took more than {TIME:?}"))?;
    let output = output.context("cannot run git; install it, or use a package")?;
    ensure!(output.status.success(), "git failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}
