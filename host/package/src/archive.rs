//! Reading a package that anyone may have made.

use std::{
    fs::{self, File},
    io::{self, Cursor, Read, Write},
    path::Path,
};

use bytes::Bytes;
use mortise_model::{
    Digest,
    limits::{PACKAGE_BYTES, UNPACKED_BYTES},
};
use zip::ZipArchive;

use crate::{
    PackageError, PublisherKey, SigningKey,
    names::Names,
    seal::{self, Seal},
};

pub(crate) const ZIP_START: &[u8] = b"PK";
const FILE_TYPE: u32 = 0o170_000;
const REGULAR_FILE: u32 = 0o100_000;

/// A package whose paths, sizes, checksum and signature are sound. Whether to trust its publisher is not settled here.
pub struct Archive {
    bytes: Bytes,
    zip: ZipArchive<Cursor<Bytes>>,
    seal: Seal,
    digest: Digest,
}

impl Archive {
    pub fn open(bytes: impl Into<Bytes>) -> Result<Self, PackageError> {
        let bytes = bytes.into();
        if bytes.len() > PACKAGE_BYTES {
            return Err(PackageError::TooLarge);
        }
        if !bytes.starts_with(ZIP_START) {
            return Err(PackageError::NotAPackage);
        }
        let zip = ZipArchive::new(Cursor::new(bytes.clone()))?;
        check_entries(&zip)?;
        Ok(Self { seal: seal::verify(&bytes, zip.comment())?, digest: Digest::of(&bytes), zip, bytes })
    }

    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// Of the whole file, with its signature.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// What the plugin's folder should be called. It is one safe part of a path.
    pub fn name(&self) -> &str {
        self.seal.name.as_str()
    }

    /// Whose signature it has.
    pub fn publisher(&self) -> Option<&PublisherKey> {
        self.seal.publisher.as_ref()
    }

    /// The same package with this key's signature, in place of any other.
    pub fn signed(&self, key: &SigningKey) -> Result<Self, PackageError> {
        Self::open(seal::append(self.bytes[..self.seal.length].to_vec(), &self.seal.name, Some(key))?)
    }

    /// Writes the files into a new `folder`, which the caller removes if this fails.
    pub fn unpack(&self, folder: &Path) -> Result<(), PackageError> {
        fs::create_dir(folder).map_err(|error| PackageError::File(folder.into(), error))?;
        let (mut zip, mut buffer) = (self.zip.clone(), vec![0; 1 << 16]);
        for index in 0..zip.len() {
            let entry = zip.by_index(index)?;
            let (name, size) = (entry.name()?.into_owned(), entry.size());
            let path = folder.join(&name);
            let unwritable = |error| PackageError::File(path.clone(), error);
            let damaged = |cause: &dyn std::fmt::Display| PackageError::Damaged(format!("{name:?}: {cause}"));
            let mut file =
                create(&path, entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0)).map_err(unwritable)?;
            // The limits were checked against the stated sizes, which may be lies.
            let mut content = entry.take(size + 1);
            while let length @ 1.. = content.read(&mut buffer).map_err(|error| damaged(&error))? {
                file.write_all(&buffer[..length]).map_err(unwritable)?;
            }
            if content.limit() != 1 {
                return Err(damaged(&"its size is not the one stated"));
            }
        }
        Ok(())
    }

    /// Waits until what was unpacked in `folder` would survive a power cut.
    pub fn flush(&self, folder: &Path) -> io::Result<()> {
        self.zip.file_names().try_for_each(|name| File::options().write(true).open(folder.join(&*name?))?.sync_all())
    }
}

fn check_entries(zip: &ZipArchive<Cursor<Bytes>>) -> Result<(), PackageError> {
    if zip.has_duplicate_names() {
        return Err(PackageError::DuplicatePath);
    }
    let (mut names, mut total) = (Names::default(), 0u64);
    for index in 0..zip.len() {
        let entry = zip.by_index_data(index)?;
        let name = entry.name()?;
        // Only other tools write entries for folders.
        if entry.is_dir() && !zip.comment().starts_with(seal::MARK.as_bytes()) {
            continue;
        }
        names.add_file(&name)?;
        if entry.unix_mode().is_some_and(|mode| ![0, REGULAR_FILE].contains(&(mode & FILE_TYPE))) {
            return Err(PackageError::BadPath(name.into(), "is a link, or otherwise not a regular file"));
        }
        total = total.saturating_add(entry.size());
    }
    if total > UNPACKED_BYTES as u64 { Err(PackageError::UnpacksTooLarge) } else { Ok(()) }
}

#[cfg_attr(not(unix), expect(unused_variables))]
fn create(path: &Path, executable: bool) -> io::Result<File> {
    fs::create_dir_all(path.parent().expect("it lies in the package's folder"))?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if executable { 0o755 } else { 0o644 });
    options.write(true).create_new(true).open(path)
}
