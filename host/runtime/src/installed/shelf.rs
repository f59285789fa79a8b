//! The unpacked packages of one organisation: `packages/<digest>/<folder>` in its data folder.
//!
//! It is only a cache of the database. A digest's folder comes and goes by a rename, so it is whole or absent.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use mortise_model::{Location, PluginId};
use mortise_package::{Archive, PackageError};
use tempfile::TempDir;

use super::Release;
use crate::Error;

const UNFINISHED: &str = ".tmp";
/// By then, unfinished work is that of a process that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);

#[derive(Clone)]
pub(crate) struct Shelf {
    data: PathBuf,
}

/// Enough of a digest to tell a plugin's packages apart, even for someone who tries.
pub(super) fn location(name: &str, digest: &str, place: &Path) -> Location {
    Location::Installed { label: format!("{name}@{digest:.20}"), folder: place.join(name) }
}

impl Shelf {
    pub fn new(data: &Path) -> Self {
        Self { data: std::path::absolute(data).unwrap_or_else(|_| data.into()) }
    }

    fn root(&self) -> PathBuf {
        self.data.join("packages")
    }

    pub(super) fn location(&self, release: &Release) -> Location {
        location(&release.folder, &release.digest, &self.root().join(&release.digest))
    }

    /// Holds a folder for each plugin's own files, which outlast its versions.
    pub(super) fn plugin_data(&self) -> PathBuf {
        self.data.join("plugin-data")
    }

    pub(super) fn delete_plugin_data(&self, id: &PluginId) -> Result<(), Error> {
        match fs::remove_dir_all(self.plugin_data().join(id.as_str())) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(self.unusable(error)),
            _ => Ok(()),
        }
    }

    /// The names of all that is on the shelf.
    pub fn contents(&self) -> HashSet<String> {
        let entries = fs::read_dir(self.root()).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    /// Unpacks into a folder that disappears unless it is kept.
    pub(super) fn stage(&self, archive: &Archive) -> Result<TempDir, Error> {
        let staged = self.scratch().map_err(|error| self.unusable(error))?;
        archive.unpack(&staged.path().join(archive.name())).map_err(|error| match error {
            PackageError::File(_, error) => self.unusable(error),
            other => other.into(),
        })?;
        Ok(staged)
    }

    pub(super) fn keep(&self, staged: TempDir, archive: &Archive) -> Result<(), Error> {
        let place = self.root().join(archive.digest().to_string());
        match archive.flush(&staged.path().join(archive.name())).and_then(|()| fs::rename(&staged, &place)) {
            // Otherwise another process was quicker.
            Err(error) if !place.exists() => Err(self.unusable(error)),
            _ => Ok(()),
        }
    }

    /// What cannot be deleted now is tried again at the next change.
    pub(super) fn discard(&self, name: &str) {
        let path = self.root().join(name);
        let age = || path.metadata().ok()?.modified().ok()?.elapsed().ok();
        if (!name.starts_with(UNFINISHED) || age() > Some(ABANDONED))
            && let Ok(bin) = self.scratch()
        {
            let _ = fs::rename(&path, bin.path().join("discarded"));
        }
    }

    fn scratch(&self) -> io::Result<TempDir> {
        fs::create_dir_all(self.root())?;
        tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(self.root())
    }

    fn unusable(&self, error: io::Error) -> Error {
        Error::DataFolder(self.data.clone(), error)
    }
}

/// Runs work on files away from the async threads.
pub(super) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work).await.expect("handling packages does not panic")
}
