//! Pins down the folders that a manifest asks for, so that an operator approves real paths.

use std::path::{Path, PathBuf};

use mortise_model::Package;

/// What no grant may expose, as canonical paths.
pub(super) struct Protected {
    /// The host's own state: its token, its database and the native code in its cache.
    pub private: Vec<PathBuf>,
    /// Writing there would replace the code that runs under another plugin's rights.
    pub plugin_roots: Vec<PathBuf>,
}

pub(super) fn resolve(package: &mut Package, plugin_folder: &Path, protected: &Protected) {
    for index in 0..package.manifest.permissions.folders.len() {
        let pointer = format!("/permissions/folders/{index}/path");
        let folder = &mut package.manifest.permissions.folders[index];
        let own = plugin_folder.canonicalize().unwrap_or_else(|_| plugin_folder.into());
        folder.mount.get_or_insert_with(|| folder.path.display().to_string());
        let written = own.join(&folder.path);
        folder.path = written.canonicalize().unwrap_or(written);

        let (path, writable) = (folder.path.clone(), folder.write);
        let overlaps = |other: &&PathBuf| path.starts_with(other) || other.starts_with(&path);
        let inside_own = path.starts_with(&own) && path != own;
        if let Some(private) = protected.private.iter().find(overlaps) {
            let message = format!("the folder {} overlaps Mortise's own data in {}", path.display(), private.display());
            package.reject(&pointer, message, "ask for a narrower folder, or move the data with --data");
        } else if let Some(root) = protected.plugin_roots.iter().find(overlaps).filter(|_| writable && !inside_own) {
            let message = format!("the writable folder {} overlaps the plugins in {}", path.display(), root.display());
            package.reject(&pointer, message, "use a folder elsewhere, or a subfolder of this plugin's own");
        } else if !path.is_dir() {
            let message = format!("there is no folder {}", path.display());
            let problem = package.source.error(&pointer, message, "create it before the plugin's tools are called");
            package.problems.push(problem.into_warning());
        }
    }
}
