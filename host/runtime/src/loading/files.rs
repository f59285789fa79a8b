//! Reads a plugin's files, and remembers enough to tell later whether they have changed.

use std::{
    borrow::Cow,
    fs, io,
    path::{Component, Path, PathBuf},
    time::SystemTime,
};

use include_dir::Dir;

/// Text from UTF-8, or from UTF-16 with a byte order mark. The error is the first line that is neither.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, usize> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, _, true) => {
            Err(text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1)
        }
    }
}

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
}

/// The root of one plugin's files.
#[derive(Clone, Debug)]
pub(crate) enum Files {
    Bundled(&'static Dir<'static>),
    Folder(PathBuf),
}

/// The files that a package was made from, as they were just before they were read.
#[derive(Debug, Default)]
pub(crate) struct Inputs(pub Vec<(PathBuf, Option<Stamp>)>);

impl Inputs {
    pub fn are_unchanged(&self) -> bool {
        self.0.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
    }
}

impl Files {
    pub fn read(&self, relative: &str, limit: usize, inputs: &mut Inputs) -> io::Result<Cow<'static, [u8]>> {
        let mut inside = PathBuf::new();
        for part in Path::new(relative).components().filter(|part| *part != Component::CurDir) {
            let Component::Normal(name) = part else {
                return Err(io::Error::other("the path leaves the plugin's folder"));
            };
            inside.push(name);
        }
        match self {
            Self::Bundled(dir) => {
                Ok(dir.get_file(dir.path().join(inside)).ok_or(io::ErrorKind::NotFound)?.contents().into())
            }
            Self::Folder(folder) => {
                let path = folder.join(inside);
                inputs.0.push((path.clone(), Stamp::of(&path)));
                // Checked before opening, since opening a pipe would wait for ever.
                match fs::metadata(&path)? {
                    metadata if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
                    metadata if metadata.len() > limit as u64 => {
                        Err(io::Error::other(format!("it is {} bytes; the limit is {limit}", metadata.len())))
                    }
                    _ => Ok(fs::read(path)?.into()),
                }
            }
        }
    }
}
