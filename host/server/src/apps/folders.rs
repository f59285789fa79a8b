//! The folders whose files people may open in apps. A file is named by its folder's name and its path in there.

use std::{
    collections::{BTreeMap, VecDeque},
    io,
    path::{Component, Path, PathBuf},
};

use mortise_runtime::Config;

use super::file::SharedFile;

/// How many entries one search looks at.
const SEARCHED_ENTRIES: usize = 50_000;

/// What an operator has granted to file entrypoints.
#[derive(Clone, Debug, Default)]
pub struct SharedFolders(BTreeMap<String, Folder>);

#[derive(Clone, Debug)]
struct Folder {
    /// Without links.
    path: PathBuf,
    writable: bool,
}

/// Names that start with a dot, such as `.env` and `.git`, are never shared.
fn is_plain(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b".")))
}

impl SharedFolders {
    /// Refuses a folder that would expose the host's data, or let a view rewrite a plugin.
    pub fn share(&mut self, folder: &Path, writable: bool, config: &Config) -> io::Result<()> {
        let path = folder.canonicalize()?;
        path.read_dir()?;
        let database = config.database.as_ref().and_then(|url| url.strip_prefix("sqlite:")?.split('?').next());
        let roots = config.plugins.iter().filter(|_| writable);
        // A link in a folder of plugins leads to a plugin that lives elsewhere.
        let linked = roots.clone().flat_map(|root| root.read_dir().into_iter().flatten().flatten());
        let protected =
            [config.data.clone()].into_iter().chain(database.map(|file| file.trim_start_matches("//").into()));
        let protected = protected.chain(roots.cloned()).chain(linked.map(|entry| entry.path()));
        let mut protected = protected.filter_map(|other| other.canonicalize().ok());
        if let Some(other) = protected.find(|other| path.starts_with(other) || other.starts_with(&path)) {
            return Err(io::Error::other(format!("it overlaps Mortise's data or plugins in {}", other.display())));
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if self.0.contains_key(&name) {
            return Err(io::Error::other(format!("another shared folder is called {name:?}")));
        }
        self.0.insert(name, Folder { path, writable });
        Ok(())
    }

    /// Follows links, and refuses a file that they put outside its folder. It blocks.
    pub(crate) fn locate(&self, name: &str, max_bytes: usize) -> io::Result<SharedFile> {
        let absent = || io::Error::new(io::ErrorKind::NotFound, "no shared folder has this file");
        let (folder, rest) = name.split_once('/').ok_or_else(absent)?;
        let folder = self.0.get(folder).filter(|_| is_plain(Path::new(rest))).ok_or_else(absent)?;
        let path = folder.path.join(rest).canonicalize().map_err(|_| absent())?;
        if !path.strip_prefix(&folder.path).is_ok_and(is_plain) || !path.is_file() {
            return Err(absent());
        }
        let writable = folder.writable && !path.metadata()?.permissions().readonly();
        Ok(SharedFile { path, writable, max_bytes })
    }

    /// The names of the files that are `wanted`, sorted, and whether the search saw everything. It blocks.
    pub(crate) fn search(&self, wanted: impl Fn(&str) -> bool) -> (Vec<String>, bool) {
        let mut pending: VecDeque<_> =
            self.0.iter().map(|(name, folder)| (name.clone(), folder.path.clone())).collect();
        let (mut found, mut budget) = (Vec::new(), SEARCHED_ENTRIES);
        while let Some((above, folder)) = pending.pop_front() {
            for entry in folder.read_dir().into_iter().flatten().flatten().take(budget) {
                budget -= 1;
                let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else { continue };
                let shown = format!("{above}/{name}");
                if kind.is_dir() && is_plain(Path::new(&name)) {
                    pending.push_back((shown, entry.path()));
                } else if wanted(&shown) && self.locate(&shown, 0).is_ok() {
                    found.push(shown);
                }
            }
        }
        found.sort();
        (found, budget > 0)
    }
}
