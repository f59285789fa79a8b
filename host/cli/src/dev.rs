//! `mortise dev`: serves a plugin while its author works on it. The host itself reloads what a build writes.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    thread::sleep,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, ensure};
use mortise_runtime::{Config, Runtime, model::manifest};
use tokio::runtime::Handle;
use walkdir::{DirEntry, WalkDir};

use crate::{arguments::ServeOptions, build, output, serve, subject};

/// Polling also works on the mounts of containers, which send no events.
const POLL: Duration = Duration::from_millis(200);
const MAX_WATCHED: usize = 10_000;
/// What builds write, and a log of this command. Taking these for edits would build without end.
const OUTPUT_FOLDERS: [&str; 4] = ["target", "node_modules", "__pycache__", "venv"];
const OUTPUT_EXTENSIONS: [&str; 4] = ["wasm", "lock", "log", "out"];

type Stamps = BTreeMap<PathBuf, (SystemTime, u64)>;

pub async fn run(config: Config, folder: PathBuf, options: ServeOptions) -> Result<()> {
    ensure!(folder.is_dir(), "there is no folder {}; `mortise new` makes one", folder.display());
    let project = Project { config: own_config(config, &folder)?, folder };
    let runtime = Runtime::start(project.unwatched()).await?;
    let found = subject::find(&runtime, &project.folder);
    runtime.disconnect().await;
    found?;

    let (config, built) = (project.config.clone(), output::aside(project.build(project.stamps())).await);
    let executor = Handle::current();
    // A thread of its own, since compilers are run blocking.
    tokio::task::spawn_blocking(move || project.rebuild_on_save(built, &executor));
    serve::run(config, options).await
}

/// Its own database keeps a draft's rights and storage apart from the installed plugin of the same id.
fn own_config(mut config: Config, folder: &Path) -> Result<Config> {
    let data = config.data.join("dev");
    serve::administrator_token(&config)?;
    // With the same token, `mortise token` and configured clients go on working.
    let token = config.data.join("admin-token");
    if token.exists() {
        fs::create_dir_all(&data).with_context(|| format!("cannot create {}", data.display()))?;
        fs::copy(token, data.join("admin-token")).context("cannot copy the administrator's token")?;
    }
    config.plugins.push(folder.into());
    Ok(Config { data, database: None, ..config })
}

struct Project {
    config: Config,
    folder: PathBuf,
}

impl Project {
    fn rebuild_on_save(&self, mut built: Stamps, executor: &Handle) {
        let mut seen = built.clone();
        loop {
            sleep(POLL);
            let now = self.stamps();
            // Two equal looks mean that the editor has finished writing.
            if now == seen && now != built {
                built = executor.block_on(self.build(now.clone()));
            }
            seen = now;
        }
    }

    /// Returns the sources that it built, so that an edit made meanwhile starts another build.
    async fn build(&self, mut sources: Stamps) -> Stamps {
        if let Err(error) = build::run(&self.config, &self.folder).await {
            output::report_error(format_args!("{error:#}"));
        }
        // The build writes the manifest too.
        sources.extend(self.stamps().remove_entry(&self.folder.join(manifest::FILE_NAME)));
        if let Err(error) = self.approve().await {
            output::report_error(format_args!("{error:#}"));
        }
        eprintln!("Watching {} for changes", self.folder.display());
        sources
    }

    /// The server takes the approval from the database that they share.
    async fn approve(&self) -> Result<()> {
        let runtime = Runtime::start(self.unwatched()).await?;
        let approved = async { subject::approve(&runtime, &*subject::find(&runtime, &self.folder)?).await }.await;
        runtime.disconnect().await;
        approved?.iter().for_each(|right| eprintln!("Approved {}", output::printable(&right.to_string())));
        Ok(())
    }

    fn unwatched(&self) -> Config {
        Config { watch: false, ..self.config.clone() }
    }

    fn stamps(&self) -> Stamps {
        let entries = WalkDir::new(&self.folder).follow_links(true).sort_by_file_name().into_iter();
        let sources = entries.filter_entry(|entry| entry.depth() == 0 || is_source(entry)).take(MAX_WATCHED);
        let stamp = |entry: DirEntry| {
            let file = entry.metadata().ok().filter(fs::Metadata::is_file)?;
            Some((entry.into_path(), (file.modified().ok()?, file.len())))
        };
        sources.flatten().filter_map(stamp).collect()
    }
}

fn is_source(entry: &DirEntry) -> bool {
    let (name, path) = (entry.file_name().to_string_lossy(), entry.path());
    let is_output = if entry.file_type().is_dir() {
        // The marks of a cache under any name, and of a data folder.
        OUTPUT_FOLDERS.contains(&&*name) || ["CACHEDIR.TAG", "mortise.lock"].iter().any(|mark| path.join(mark).exists())
    } else {
        path.extension().is_some_and(|extension| OUTPUT_EXTENSIONS.iter().any(|output| extension == *output))
    };
    !(is_output || name.starts_with('.') || name.ends_with('~'))
}
