//! Remembers which files a package was made from, to tell later whether they have changed.

use std::{
    borrow::Cow,
    fs, io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use crate::Files;

/// Differs whenever a path's content may differ, even after a copy that keeps the size and modification time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    #[cfg(unix)]
    inode_and_change_time: (u64, i64, i64),
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let metadata = fs::metadata(path).ok()?;
        Some(Self {
            size: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode_and_change_time: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        })
    }

    /// Whether a further change would be sure to show. File systems keep times as coarse as two seconds.
    pub fn is_settled(&self) -> bool {
        #[cfg(unix)]
        let changed = u64::try_from(self.inode_and_change_time.1)
            .ok()
            .map(|seconds| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds));
        #[cfg(not(unix))]
        let changed = self.modified;
        changed.and_then(|time| time.elapsed().ok()).is_some_and(|age| age > Duration::from_secs(2))
    }
}

/// The files that a package was made from, as they were just before they were read.
#[derive(Debug, Default)]
pub(crate) struct Inputs(pub Vec<(PathBuf, Option<Stamp>)>);

impl Inputs {
    pub fn are_unchanged(&self) -> bool {
        self.0.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
    }

    pub fn note(&mut self, path: &Path) {
        self.0.push((path.into(), Stamp::of(path)));
    }

    pub fn read(&mut self, files: &Files, relative: &str, limit: usize) -> io::Result<Cow<'static, [u8]>> {
        let path = Files::normalise(relative)?;
        if let Files::Folder(folder) = files {
            self.note(&folder.join(&path));
        }
        files.read(&path, limit)
    }
}
