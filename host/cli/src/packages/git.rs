//! A plugin's folder in a git repository. Nothing in it is built or run.

use std::{
    fmt,
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use mortise_package::Archive;
use mortise_runtime::Config;
use tokio::process::Command;
use url::Url;

use super::{
    pack,
    source::{anonymous, is_protected},
};

const TIME: Duration = Duration::from_secs(600);

/// Written `git+URL#REF:FOLDER`, where all but the URL is optional.
#[derive(Clone)]
pub struct Repository {
    address: String,
    /// A branch, tag or commit. Empty for the default branch.
    revision: String,
    folder: String,
}

impl Repository {
    /// `None` if `text` does not look like a repository's address.
    pub fn recognise(text: &str) -> Option<Result<Self>> {
        let (address, place) = text.split_once('#').unwrap_or((text, ""));
        let has_prefix = ["git+", "git@", "git://", "ssh://", "file://"].iter().any(|start| address.starts_with(start));
        let has_suffix = address.contains("://") && address.trim_end_matches('/').ends_with(".git");
        (has_prefix || has_suffix).then(|| {
            let address = address.strip_prefix("git+").unwrap_or(address);
            let exposed = Url::parse(address).is_ok_and(|url| !is_protected(&url));
            ensure!(!exposed, "use https or ssh; plain http and git are only for this machine");
            let (revision, folder) = place.split_once(':').unwrap_or((place, ""));
            // Git runs in another folder, and an update may too.
            let here = Path::new(address).canonicalize().ok().and_then(|path| Url::from_file_path(path).ok());
            Ok(Self {
                address: here.map_or_else(|| address.into(), String::from),
                revision: revision.into(),
                folder: folder.into(),
            })
        })
    }

    pub fn is_local(&self) -> bool {
        self.address.starts_with("file://")
    }

    pub async fn pack(&self, config: &Config) -> Result<Archive> {
        let scratch = tempfile::tempdir()?;
        // Some formats take a plugin's id from its folder's name. The history stays outside that folder.
        let (history, files) = (scratch.path().join("history"), scratch.path().join("files").join(self.name()));
        std::fs::create_dir_all(&files)?;
        let revision = if self.revision.is_empty() { "HEAD" } else { &self.revision };
        for arguments in [
            &["init", "--quiet"][..],
            &["fetch", "--quiet", "--depth=1", "--no-tags", "--", &self.address, revision],
            &["-c", "core.autocrlf=false", "checkout", "--quiet", "FETCH_HEAD"],
        ] {
            git(&history, &files, arguments).await?;
        }
        let (root, folder) = (files.canonicalize()?, files.join(&self.folder).canonicalize());
        let folder = folder.ok().filter(|folder| folder.starts_with(root));
        pack::in_memory(config, &folder.with_context(|| format!("it has no folder {:?}", self.folder))?)
    }

    fn name(&self) -> PathBuf {
        let last = self.address.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/');
        Path::new(last.rsplit(':').next().unwrap_or(last)).file_name().unwrap_or("plugin".as_ref()).into()
    }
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

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { address, revision, folder } = self;
        write!(f, "git+{}", Url::parse(address).map_or_else(|_| address.clone(), |url| anonymous(&url).into()))?;
        match (revision.as_str(), folder.as_str()) {
            ("", "") => Ok(()),
            (_, "") => write!(f, "#{revision}"),
            _ => write!(f, "#{revision}:{folder}"),
        }
    }
}
