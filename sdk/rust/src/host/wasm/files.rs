use wasip2::filesystem::{
    preopens,
    types::{Descriptor, DescriptorFlags, ErrorCode, OpenFlags, PathFlags},
};

use crate::{Error, Result, context};

const CHUNK_BYTES: usize = 1 << 20;

pub fn read(path: &str) -> Result<Vec<u8>> {
    within_mount(path, false, |folder, name| {
        let file = folder.open_at(PathFlags::SYMLINK_FOLLOW, name, OpenFlags::empty(), DescriptorFlags::READ)?;
        let mut content = Vec::new();
        loop {
            match file.read(CHUNK_BYTES as u64, content.len() as u64)? {
                (chunk, true) if chunk.is_empty() => return Ok(content),
                (chunk, _) => content.extend(chunk),
            }
        }
    })
}

pub fn write(path: &str, content: &[u8]) -> Result<()> {
    within_mount(path, true, |folder, name| {
        let replace = OpenFlags::CREATE | OpenFlags::TRUNCATE;
        let file = folder.open_at(PathFlags::SYMLINK_FOLLOW, name, replace, DescriptorFlags::WRITE)?;
        let mut written = 0;
        while written < content.len() {
            written +=
                file.write(&content[written..content.len().min(written + CHUNK_BYTES)], written as u64)? as usize;
        }
        Ok(())
    })
}

pub fn remove(path: &str) -> Result<()> {
    within_mount(path, true, Descriptor::unlink_file_at)
}

pub fn list(path: &str) -> Result<Vec<String>> {
    within_mount(path, false, |folder, name| {
        let folder = folder.open_at(PathFlags::SYMLINK_FOLLOW, name, OpenFlags::DIRECTORY, DescriptorFlags::READ)?;
        let entries = folder.read_directory()?;
        std::iter::from_fn(|| entries.read_directory_entry().transpose()).map(|entry| Ok(entry?.name)).collect()
    })
}

/// Runs `operation` on the innermost mounted folder that holds `path`, with the rest of the path.
fn within_mount<T>(
    path: &str,
    writes: bool,
    operation: impl FnOnce(&Descriptor, &str) -> Result<T, ErrorCode>,
) -> Result<T> {
    let right = if writes { "folders.write" } else { "folders.read" };
    let denied = |reason: &str| Error::Denied(format!("denied: missing right `{right}`: {path} {reason}"));
    let holding = preopens::get_directories().into_iter().filter_map(|(folder, mount)| {
        let rest =
            path.strip_prefix(mount.trim_end_matches('/')).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
        Some((folder, rest.trim_start_matches('/')))
    });
    let (folder, rest) =
        holding.min_by_key(|(_, rest)| rest.len()).ok_or_else(|| denied("is in no approved folder"))?;
    operation(&folder, if rest.is_empty() { "." } else { rest }).map_err(|code| match code {
        ErrorCode::NotPermitted if writes && context::is_readonly() => denied("cannot be changed by a readonly call"),
        ErrorCode::NotPermitted if writes => denied("is outside the folders approved for writing"),
        ErrorCode::NotPermitted => denied("leads outside the approved folders"),
        other => Error::new(format_args!("{path}: {}", other.message())),
    })
}
