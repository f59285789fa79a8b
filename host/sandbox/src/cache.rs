use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use mortise_model::Digest;

const KEPT_UNUSED: Duration = Duration::from_secs(14 * 24 * 3600);
/// An author's every rebuild leaves entries, so age alone would let them fill a disk.
const KEPT_BYTES: u64 = 4 << 30;

/// Creates a folder, and those above it, that only this user can enter.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// A folder of components and their compiled code. It holds native code, so only the host may write to it.
///
/// Every entry ends with the digest of the rest, and one that does not match counts as absent.
#[derive(Clone, Debug)]
pub struct CodeCache(PathBuf);

impl CodeCache {
    pub fn open(folder: PathBuf) -> io::Result<Self> {
        create_private_folder(&folder)?;
        // It may have been there already, as a volume or from an archive.
        #[cfg(unix)]
        fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        Ok(Self(folder))
    }

    /// Keeps a component, so that it can still be compiled after its file has been overwritten.
    pub fn keep_component(&self, digest: Digest, bytes: &[u8]) {
        if !self.has_component(digest) {
            self.write(&format!("{digest}.wasm"), bytes, digest);
        }
    }

    /// Asking counts as a use.
    pub fn has_component(&self, digest: Digest) -> bool {
        self.touch(&format!("{digest}.wasm")).is_ok()
    }

    /// For a file of the caller's own, which is pruned like any entry.
    pub fn path_of(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn component(&self, digest: Digest) -> Option<Vec<u8>> {
        self.read(&format!("{digest}.wasm"))
    }

    pub(crate) fn read(&self, name: &str) -> Option<Vec<u8>> {
        let mut bytes = fs::read(self.0.join(name)).ok()?;
        let checksum = bytes.split_off(bytes.len().saturating_sub(size_of::<Digest>()));
        if checksum != Digest::of(&bytes).0 {
            tracing::warn!("the cache entry {name} is damaged and will be rebuilt");
            let _ = fs::remove_file(self.0.join(name));
            return None;
        }
        let _ = self.touch(name);
        Some(bytes)
    }

    /// A cache that cannot be written costs only time, so this does not fail.
    pub(crate) fn write(&self, name: &str, bytes: &[u8], digest: Digest) {
        let write = || -> io::Result<File> {
            let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
            file.write_all(bytes)?;
            file.write_all(&digest.0)?;
            Ok(file.persist(self.0.join(name))?)
        };
        if let Err(error) = write() {
            tracing::warn!("cannot write to the cache in {}: {error}", self.0.display());
        }
    }

    fn touch(&self, name: &str) -> io::Result<()> {
        File::options().write(true).open(self.0.join(name))?.set_modified(SystemTime::now())
    }

    /// Deletes the entries that no host has used for two weeks, and the least recently used beyond the size limit.
    pub fn prune(&self) {
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?.elapsed().unwrap_or_default(), metadata.len(), entry.path()))
        };
        let mut entries: Vec<_> = fs::read_dir(&self.0).into_iter().flatten().flatten().filter_map(describe).collect();
        entries.sort();
        let mut total = 0;
        for (age, size, path) in entries {
            total += size;
            if age > KEPT_UNUSED || total > KEPT_BYTES {
                let _ = fs::remove_file(path);
            }
        }
    }
}
