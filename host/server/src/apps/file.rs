//! Reads and replaces one shared file. Everything here blocks, and no error names a path, since views see them.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use mortise_runtime::model::Digest;
use parking_lot::Mutex;
use serde::Serialize;
use tempfile::{NamedTempFile, TempDir};

/// Held from the check of an ETag to the rename.
static REPLACING: Mutex<()> = Mutex::new(());

#[derive(Clone)]
pub(crate) struct SharedFile {
    /// Absolute, without links, and inside a shared folder.
    pub path: PathBuf,
    pub writable: bool,
    pub max_bytes: usize,
}

#[derive(Serialize)]
#[serde(tag = "outcome", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub(crate) enum Outcome {
    Saved { etag: String },
    Conflict { etag: String },
    TooLarge { max_bytes: usize },
}

/// From the content, because two saves can share a modification time.
pub(crate) fn etag(content: &[u8]) -> String {
    Digest::of(content).to_string()
}

fn read(path: &Path, max_bytes: usize) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    File::open(path)?.take(max_bytes as u64 + 1).read_to_end(&mut content)?;
    if content.len() > max_bytes {
        return Err(io::Error::other(format!("it is larger than {max_bytes} bytes, half the limit request-bytes")));
    }
    Ok(content)
}

/// tempfile puts paths in its messages.
fn without_path(error: io::Error) -> io::Error {
    error.kind().into()
}

impl SharedFile {
    pub fn read(&self) -> io::Result<Vec<u8>> {
        read(&self.path, self.max_bytes)
    }

    /// A reader sees the old content or the new, never a part of either.
    pub fn replace(&self, content: &[u8], if_match: Option<&str>) -> io::Result<Outcome> {
        if !self.writable {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        if content.len() > self.max_bytes {
            return Ok(Outcome::TooLarge { max_bytes: self.max_bytes });
        }
        let mut new = NamedTempFile::new_in(self.path.parent().expect("it is in a folder")).map_err(without_path)?;
        new.as_file_mut().write_all(content)?;
        new.as_file().set_permissions(self.path.metadata()?.permissions())?;
        new.as_file().sync_all()?;

        let _turn = REPLACING.lock();
        if let Some(expected) = if_match {
            let current = etag(&self.read()?);
            if current != expected {
                return Ok(Outcome::Conflict { etag: current });
            }
        }
        new.persist(&self.path).map_err(|failed| failed.error)?;
        Ok(Outcome::Saved { etag: etag(content) })
    }

    /// WASI grants whole folders, so a guest gets one that holds nothing but a copy.
    pub fn stage(self) -> io::Result<Stage> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let (folder, content) = (builder.tempdir().map_err(without_path)?, self.read()?);
        let copy = folder.path().join(self.path.file_name().expect("it is a file"));
        std::fs::write(&copy, &content)?;
        Ok(Stage { original: self, folder, copy, etag: etag(&content) })
    }
}

pub(crate) struct Stage {
    original: SharedFile,
    pub folder: TempDir,
    copy: PathBuf,
    etag: String,
}

impl Stage {
    /// Saves what the guest changed in the copy, unless the original has changed too.
    pub fn commit(self) -> io::Result<()> {
        // A link would make the host read whatever it leads to.
        if !self.copy.symlink_metadata()?.is_file() {
            return Err(io::Error::other("the tool left something other than a file in its place"));
        }
        let content = read(&self.copy, self.original.max_bytes)?;
        if etag(&content) != self.etag
            && let Outcome::Conflict { .. } = self.original.replace(&content, Some(&self.etag))?
        {
            return Err(io::Error::other("it changed while the tool ran, so the tool's changes were not saved"));
        }
        Ok(())
    }
}
