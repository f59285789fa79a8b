//! The address of a plugin's folder in a git repository.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use url::Url;

use crate::address::{anonymous, is_protected};

/// Written `git+URL#REF:FOLDER`, where all but the URL is optional.
#[derive(Clone)]
pub struct Repository {
    pub address: String,
    /// A branch, tag or commit. Empty for the default branch.
    pub revision: String,
    pub folder: String,
}

impl Repository {
    /// `None` if `text` does not look like a repository's address.
    pub fn recognise(text: &str) -> Option<Result<Self>> {
        let (address, place) = text.split_once('#').unwrap_or((text, ""));
        let has_prefix = ["git+", "git@", "git://", "ssh://", "file://"].iter().any(|start| address.starts_with(start));
        let has_suffix = address.contains("://") && address.trim_end_matches('/').ends_with(".git");
        (has_prefix || has_suffix).then(|| {
            let address = address.strip_prefix("git+").unwrap_or(address);
            let exposed = Url::parse(address).is_ok_and(|url| !is_protected(&url));
            ensure!(!exposed, "use https or ssh; plain http and git are only for this machine");
            let (revision, folder) = place.split_once(':').unwrap_or((place, ""));
            // Git runs in another folder, and an update may too.
            let here = Path::new(address).canonicalize().ok().and_then(|path| Url::from_file_path(path).ok());
            Ok(Self {
                address: here.map_or_else(|| address.into(), String::from),
                revision: revision.into(),
                folder: folder.into(),
            })
        })
    }

    pub fn is_local(&self) -> bool {
        self.address.starts_with("file://")
    }

    pub fn name(&self) -> PathBuf {
        let last = self.address.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/');
        Path::new(last.rsplit(':').next().unwrap_or(last)).file_name().unwrap_or("plugin".as_ref()).into()
    }
}

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { address, revision, folder } = self;
        write!(f, "git+{}", Url::parse(address).map_or_else(|_| address.clone(), |url| anonymous(&url).into()))?;
        match (revision.as_str(), folder.as_str()) {
            ("", "") => Ok(()),
            (_, "") => write!(f, "#{revision}"),
            _ => write!(f, "#{revision}:{folder}"),
        }
    }
}
