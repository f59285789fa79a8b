//! The files of one plugin, on disk or inside the program.

use std::{
    borrow::Cow,
    fs, io,
    path::{Component, Path, PathBuf},
};

use include_dir::{Dir, DirEntry};
use mortise_model::limits::{LISTED_FILES, SERVED_FILE_BYTES};

/// Every data folder has this file, whichever host made it.
pub(crate) const DATA_LOCK: &str = "mortise.lock";

/// Text from UTF-8, or from UTF-16 with a byte order mark. The error is the first line that is neither.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, usize> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, _, true) => {
            Err(text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1)
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Files {
    Bundled(&'static Dir<'static>),
    Folder(PathBuf),
}

fn leaves() -> io::Error {
    io::Error::other("the path leaves the plugin's folder")
}

impl Files {
    pub fn none() -> Self {
        static EMPTY: Dir<'static> = Dir::new("", &[]);
        Self::Bundled(&EMPTY)
    }

    /// `relative` without `.` parts, if it is written so that it stays inside a folder.
    pub fn normalise(relative: &str) -> io::Result<PathBuf> {
        let parts = Path::new(relative).components().filter(|part| *part != Component::CurDir);
        parts.map(|part| if let Component::Normal(name) = part { Ok(name) } else { Err(leaves()) }).collect()
    }

    /// Names that start with a dot, such as `.env` and `.git`, are never offered as part of a folder.
    pub fn is_visible(path: &Path) -> bool {
        path.iter().all(|name| !name.as_encoded_bytes().starts_with(b"."))
    }

    /// Reads a file for the host's own use, following links wherever they lead.
    pub fn read(&self, path: &Path, limit: usize) -> io::Result<Cow<'static, [u8]>> {
        let path = match self {
            Self::Bundled(dir) => {
                return Ok(dir.get_file(dir.path().join(path)).ok_or(io::ErrorKind::NotFound)?.contents().into());
            }
            Self::Folder(folder) => folder.join(path),
        };
        // Checked before opening, since opening a pipe would wait for ever.
        match fs::metadata(&path)? {
            metadata if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
            metadata if metadata.len() > limit as u64 => Err(io::Error::new(
                io::ErrorKind::FileTooLarge,
                format!("it is {} bytes; the limit is {limit}", metadata.len()),
            )),
            _ => Ok(fs::read(path)?.into()),
        }
    }

    /// Reads a file that others will see. A link must not turn that into any file of the host's.
    pub fn serve(&self, path: &Path) -> io::Result<Cow<'static, [u8]>> {
        self.confirm(path)?;
        self.read(path, SERVED_FILE_BYTES)
    }

    /// Checks that `path` exists and, with its links followed, is inside the plugin but in no data folder there.
    pub fn confirm(&self, path: &Path) -> io::Result<()> {
        match self {
            Self::Bundled(dir) if path.as_os_str().is_empty() || dir.contains(dir.path().join(path)) => Ok(()),
            Self::Bundled(_) => Err(io::ErrorKind::NotFound.into()),
            Self::Folder(folder) => {
                let (root, real) = (folder.canonicalize()?, folder.join(path).canonicalize()?);
                let mut inside = real.ancestors().take_while(|ancestor| ancestor.starts_with(&root));
                if !real.starts_with(&root) {
                    Err(leaves())
                } else if inside.any(|ancestor| ancestor.join(DATA_LOCK).exists()) {
                    Err(io::Error::other("it lies in a data folder of Mortise's"))
                } else {
                    Ok(())
                }
            }
        }
    }

    /// The visible files at or below `path`, relative to the plugin and with `/` between their parts.
    pub fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        self.confirm(path)?;
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![path.to_owned()], 0);
        while let Some(path) = pending.pop() {
            seen += 1;
            if seen > LISTED_FILES {
                return Err(io::Error::other(format!("the folder has more than {LISTED_FILES} entries")));
            }
            match self.children(&path) {
                Some(names) => {
                    pending.extend(names.iter().filter(|name| Self::is_visible(name)).map(|name| path.join(name)))
                }
                None if self.is_file(&path) => {
                    found.extend(path.to_str().map(|path| path.replace(std::path::MAIN_SEPARATOR, "/")))
                }
                None => {}
            }
        }
        Ok(found)
    }

    fn is_file(&self, path: &Path) -> bool {
        match self {
            Self::Bundled(_) => true,
            Self::Folder(folder) => folder.join(path).is_file() && self.confirm(path).is_ok(),
        }
    }

    /// `None` unless `path` is a folder. A link to one is not followed, since it could form a loop.
    fn children(&self, path: &Path) -> Option<Vec<PathBuf>> {
        match self {
            Self::Bundled(root) => {
                let dir = if path.as_os_str().is_empty() { root } else { root.get_dir(root.path().join(path))? };
                Some(dir.entries().iter().map(DirEntry::path).filter_map(Path::file_name).map(PathBuf::from).collect())
            }
            Self::Folder(folder) => {
                let entries = Some(folder.join(path)).filter(|path| !path.is_symlink())?.read_dir().ok()?;
                Some(entries.flatten().map(|entry| entry.file_name().into()).collect())
            }
        }
    }
}
