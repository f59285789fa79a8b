//! The paths that a package may hold: those that stay inside it, and mean the same on every file system.

use std::collections::HashMap;

use mortise_model::limits::{PACKAGE_FILES, PACKAGE_PATH_BYTES};
use unicode_normalization::UnicodeNormalization;

use crate::PackageError;

/// What common file systems allow for one part of a path.
const NAME_BYTES: usize = 255;

/// The files and folders seen so far, under the spelling that a case-blind file system compares.
#[derive(Default)]
pub(crate) struct Names(HashMap<String, Seen>);

struct Seen {
    spelling: String,
    is_file: bool,
}

impl Names {
    pub fn add_file(&mut self, path: &str) -> Result<(), PackageError> {
        let refuse = |fault| PackageError::BadPath(path.chars().take(PACKAGE_PATH_BYTES).collect(), fault);
        if let Some(fault) = fault_in(path) {
            return Err(refuse(fault));
        }
        let folders = path.match_indices('/').map(|(end, _)| (&path[..end], false));
        for (spelling, is_file) in folders.chain([(path, true)]) {
            match self.0.insert(spelling.to_lowercase().nfd().collect(), Seen { spelling: spelling.into(), is_file }) {
                Some(seen) if seen.spelling != spelling => {
                    return Err(refuse("differs from another only in case or in how its accents are encoded"));
                }
                Some(seen) if seen.is_file || is_file => return Err(refuse("uses one name for a file and a folder")),
                _ => {}
            }
        }
        if self.0.len() > PACKAGE_FILES { Err(PackageError::TooManyFiles) } else { Ok(()) }
    }
}

fn fault_in(path: &str) -> Option<&'static str> {
    if path.starts_with(['/', '\\']) || path.split(['/', '\\']).any(|name| name == "..") {
        Some("escapes the package's folder")
    } else if path.len() > PACKAGE_PATH_BYTES || path.split('/').any(|name| name.len() > NAME_BYTES) {
        Some("is too long")
    } else if path.contains(|c: char| c.is_control() || matches!(c, '\\' | ':')) {
        Some("has a backslash, a colon or a control character in it")
    } else if path.split('/').any(|name| name.is_empty() || name.ends_with(['.', ' '])) {
        Some("has a part that is empty, or that ends in a dot or a space")
    } else {
        None
    }
}
