//! Writing a package. Its bytes depend only on its files' paths, contents and executable bits.

use std::{
    fs::{File, Metadata},
    io::{self, Cursor},
};

use mortise_model::{PluginId, limits::UNPACKED_BYTES};
use zip::{CompressionMethod, DateTime, System, ZipWriter, write::SimpleFileOptions};

use crate::{Archive, Contents, PackageError, seal};

/// `name` is what the folder will be called once unpacked.
pub fn pack(contents: &Contents, name: &PluginId) -> Result<Archive, PackageError> {
    let options = SimpleFileOptions::DEFAULT
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::DEFAULT)
        .system(System::Unix);
    let (mut zip, mut total) = (ZipWriter::new(Cursor::new(Vec::new())), 0);
    for relative in contents.files() {
        let parts: Option<Vec<_>> = relative.iter().map(|part| part.to_str()).collect();
        let parts = parts.ok_or_else(|| PackageError::BadPath(relative.display().to_string(), "is not UTF-8"))?;
        let path = contents.root.join(relative);
        let unreadable = |error| PackageError::File(path.clone(), error);
        let mut file = File::open(&path).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        total += metadata.len();
        if total > UNPACKED_BYTES as u64 {
            return Err(PackageError::UnpacksTooLarge);
        }
        zip.start_file(
            parts.join("/"),
            options.unix_permissions(if is_executable(&metadata) { 0o755 } else { 0o644 }),
        )?;
        io::copy(&mut file, &mut zip).map_err(unreadable)?;
    }
    let mut content = zip.finish()?.into_inner();
    content.truncate(content.len() - seal::LENGTH_FIELD);
    Archive::open(seal::append(content, name, None)?)
}

#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}
