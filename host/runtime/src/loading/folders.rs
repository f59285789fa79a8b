//! Pins down the folders that a manifest asks for, so that an operator approves real paths.

use std::{
    collections::HashSet,
    path::{Component, Path, PathBuf},
};

use mortise_model::{Location, Package, PluginId, manifest::Folder};

use super::reader::subfolders;
use crate::Files;

pub(crate) const PACKAGED_FOLDER_HELP: &str = "in a package, give a folder inside the plugin or an absolute path";

/// What no grant may expose, as canonical paths.
#[derive(Clone)]
pub(super) struct Protected {
    /// The host's own state: its token, its database and the native code in its cache.
    pub private: Vec<PathBuf>,
    /// Writing there would replace the code that runs under another plugin's rights.
    pub plugin_roots: Vec<PathBuf>,
}

/// `plugin_data` is where installed plugins write. Without it, their folders are only checked.
pub(super) fn resolve(package: &mut Package, plugin_folder: &Path, plugin_data: Option<&Path>, protected: &Protected) {
    let (id, is_installed) = (package.id().clone(), matches!(package.location, Location::Installed { .. }));
    let mut mounts = HashSet::new();
    for index in 0..package.manifest.permissions.folders.len() {
        let pointer = format!("/permissions/folders/{index}/path");
        let folder = &mut package.manifest.permissions.folders[index];
        let own = real_path(plugin_folder);
        let mount = folder.mount.get_or_insert_with(|| folder.path.display().to_string()).clone();
        if !mounts.insert(PathBuf::from(&mount)) {
            let message = format!("two folders are mounted at {mount:?}");
            package.reject(&pointer, message, r#"give each folder a "mount" of its own"#);
            continue;
        }
        if is_installed && folder.path.is_relative() {
            if let Err(message) = place(folder, &own, plugin_data, &id) {
                package.reject(&pointer, message, PACKAGED_FOLDER_HELP);
            }
            continue;
        }
        folder.path = real_path(&own.join(&folder.path));

        let (path, writable) = (folder.path.clone(), folder.write);
        let overlaps = |other: &PathBuf| path.starts_with(other) || other.starts_with(&path);
        let inside_own = path.starts_with(&own) && path != own;
        // A link in a root leads to a plugin that lives elsewhere.
        let plugins = protected.plugin_roots.iter().filter(|_| writable).flat_map(|root| {
            // If the root is this plugin, its subfolders are no plugins.
            let inside = if *root == own { Vec::new() } else { subfolders(root) };
            let linked = inside.into_iter().filter_map(|folder| folder.canonicalize().ok());
            [root.clone()].into_iter().chain(linked)
        });
        let exposed = plugins.filter(overlaps).find(|plugins| !(inside_own && own.starts_with(plugins)));
        if let Some(private) = protected.private.iter().find(|private| overlaps(private)) {
            let message = format!("the folder {} overlaps Mortise's own data in {}", path.display(), private.display());
            package.reject(&pointer, message, "ask for a narrower folder, or move the data with --data");
        } else if let Some(root) = exposed {
            let message = format!("the writable folder {} overlaps the plugins in {}", path.display(), root.display());
            package.reject(&pointer, message, "use a folder elsewhere, or a subfolder of this plugin's own");
        } else if !path.is_dir() {
            let message = format!("there is no folder {}", path.display());
            let problem = package.source.error(&pointer, message, "create it before the plugin's tools are called");
            package.problems.push(problem.into_warning());
        }
    }
}

/// An installed plugin reads a relative folder from its package, and writes to one among its own data.
fn place(folder: &mut Folder, package: &Path, plugin_data: Option<&Path>, id: &PluginId) -> Result<(), String> {
    let written = folder.path.to_string_lossy().into_owned();
    let unusable = |cause| format!("cannot use the folder {written:?}: {cause}");
    let inside = Files::normalise(&written).map_err(unusable)?;
    if !folder.write && !package.join(&inside).is_dir() {
        return Err(format!("the package has no folder {written:?}, or only an empty one"));
    }
    folder.place = match plugin_data {
        _ if !folder.write => Some(package.join(&inside)),
        Some(data) => Some(real_path(data).join(id.as_str()).join(&inside)),
        None => None,
    };
    // A link that the plugin has left among its data must not lead this elsewhere.
    if let Some(place) = folder.place.as_ref().filter(|place| real_path(place) == **place) {
        std::fs::create_dir_all(place).map_err(unusable)?;
    }
    folder.path = if inside.as_os_str().is_empty() { ".".into() } else { inside };
    Ok(())
}

/// `path` without links or `..`, even if its last parts are yet to be created.
fn real_path(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut real, part| {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
        }
        real.canonicalize().unwrap_or(real)
    })
}
