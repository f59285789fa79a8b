//! Chooses the files of a plugin's folder that go into its package.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::{Component, Path, PathBuf},
};

use ignore::{
    WalkBuilder,
    gitignore::{Gitignore, GitignoreBuilder},
};
use mortise_model::limits::PACKAGE_FILES;

use crate::{PackageError, archive::ZIP_START, seal};

/// Rules like those of `.gitignore`, which override both that file and [`LEFT_OUT`].
pub const IGNORE_FILE: &str = ".mortiseignore";

const LEFT_OUT: &str = ".* target/ node_modules/ __pycache__/ venv/ *.pyc *~ Thumbs.db *.mortise \
                        *.env *.key *.pem *.p12 *.pfx *.jks id_rsa* id_dsa* id_ecdsa* id_ed25519*";
/// Marks a data folder of Mortise's, which holds its token and its secrets.
const DATA_LOCK: &str = "mortise.lock";
/// Enough of a file's start to tell a key, and of its end to hold a seal.
const SAMPLE_BYTES: u64 = 1024;

/// The files to pack, relative to the plugin's folder.
pub struct Contents {
    pub(crate) root: PathBuf,
    pub(crate) files: BTreeSet<PathBuf>,
}

impl Contents {
    /// `named` are the files and folders that the plugin needs. They are kept even where a rule names them.
    pub fn of(folder: &Path, named: &[PathBuf]) -> Result<Self, PackageError> {
        let root = folder.canonicalize().map_err(|error| PackageError::File(folder.into(), error))?;
        let mut rules = GitignoreBuilder::new(&root);
        for rule in LEFT_OUT.split_whitespace() {
            rules.add_line(None, rule)?;
        }
        if root.join(IGNORE_FILE).exists() {
            rules.add(root.join(IGNORE_FILE)).map_or(Ok(()), Err)?;
        }
        let (rules, mut contents) = (rules.build()?, Self { root, files: BTreeSet::new() });
        contents.add(Path::new(""), &rules)?;
        for path in named {
            if path.components().any(|part| !matches!(part, Component::Normal(_))) {
                return Err(PackageError::BadPath(path.display().to_string(), "escapes the plugin's folder"));
            }
            if !path.as_os_str().is_empty() && !contents.files.contains(path) && contents.root.join(path).exists() {
                contents.add(path, &rules)?;
            }
        }
        Ok(contents)
    }

    /// Without the files in these folders.
    #[must_use]
    pub fn without(mut self, folders: &[PathBuf]) -> Self {
        self.files.retain(|file| !folders.iter().any(|folder| file.starts_with(folder)));
        self
    }

    /// In the order of the package.
    pub fn files(&self) -> impl ExactSizeIterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path)
    }

    fn add(&mut self, start: &Path, rules: &Gitignore) -> Result<(), PackageError> {
        let mut walk = WalkBuilder::new(self.root.join(start));
        // Nothing outside the folder counts, so that every machine packs the same files.
        walk.standard_filters(false).git_ignore(true).require_git(false).add_custom_ignore_filename(IGNORE_FILE);
        let filter = rules.clone();
        walk.filter_entry(move |entry| {
            !filter.matched(entry.path(), entry.path().is_dir()).is_ignore() && !entry.path().join(DATA_LOCK).exists()
        });
        for entry in walk.build() {
            let entry = entry?;
            let path = entry.path().strip_prefix(&self.root).expect("the walk starts inside the root");
            let refuse = |fault| Err(PackageError::BadPath(path.display().to_string(), fault));
            let unreadable = |error| PackageError::File(entry.path().into(), error);
            let real = entry.path().canonicalize().map_err(unreadable)?;
            if !real.starts_with(&self.root) {
                return refuse(
                    "is a link that leaves the plugin's folder; copy the file, or list it in .mortiseignore",
                );
            }
            let is_link = entry.depth() > 0 && entry.path_is_symlink();
            if is_link && real.is_dir() {
                return refuse("is a link to a folder; copy the folder, or list it in .mortiseignore");
            }
            if !real.is_file() || (is_link && rules.matched_path_or_any_parents(&real, false).is_ignore()) {
                continue;
            }
            let wanted = entry.depth() == 0 || rules.matched(entry.path(), false).is_whitelist();
            if wanted || !is_key_or_package(&real).map_err(unreadable)? {
                self.files.insert(path.into());
            }
            if self.files.len() > PACKAGE_FILES {
                return Err(PackageError::TooManyFiles);
            }
        }
        Ok(())
    }
}

/// These go by any name, and often lie in the folder that is being packed.
fn is_key_or_package(path: &Path) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    let mut sample = |from| -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(from))?;
        (&file).take(SAMPLE_BYTES).read_to_end(&mut bytes).map(|_| bytes)
    };
    let has = |bytes: &[u8], text: &str| bytes.windows(text.len()).any(|window| window == text.as_bytes());
    let start = sample(0)?;
    let first_line = start.split(|byte| *byte == b'\n').next().unwrap_or_default();
    Ok((first_line.starts_with(b"untrusted comment:") && has(first_line, "secret key"))
        || (first_line.starts_with(b"-----BEGIN") && has(first_line, "PRIVATE KEY"))
        || (start.starts_with(ZIP_START) && has(&sample(length.saturating_sub(SAMPLE_BYTES))?, seal::MARK)))
}
