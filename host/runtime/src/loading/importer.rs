//! Lets folders in other formats load as plugins, without the runtime knowing those formats.

use std::{io, path::Path, sync::Arc};

use mortise_model::{Diagnostic, Location, Package, Source, limits::SERVED_FILE_BYTES, manifest::FILE_NAME};
use serde_json::Value;

use super::{Loaded, inputs::Inputs};
use crate::Files;

/// Turns a folder that has no `manifest.json` into a manifest.
pub trait Importer: Send + Sync {
    /// Whether `folder` is one plugin in a format that this knows. It is asked on every scan, so it must be quick.
    fn recognises(&self, folder: &Path) -> bool;

    fn import(&self, folder: &mut ImportedFolder<'_>) -> Imported;
}

pub struct Imported {
    /// `None` if nothing is usable, which `problems` must explain.
    pub manifest: Option<Value>,
    /// Further plugins in the folder, each as a name and a manifest.
    pub parts: Vec<(String, Value)>,
    /// The file that stands for the manifest in messages, relative to the folder.
    pub file: String,
    /// An error among these does not stop what is in `manifest` from loading.
    pub problems: Vec<Diagnostic>,
}

/// A folder being imported. The plugin is imported again when anything read or looked for through this changes.
pub struct ImportedFolder<'a> {
    pub(super) path: &'a Path,
    pub(super) inputs: &'a mut Inputs,
    pub(super) is_operators: bool,
}

impl ImportedFolder<'_> {
    pub fn path(&self) -> &Path {
        self.path
    }

    /// A variable of the host's environment. Mortise's own are never given, and other organisations get none.
    pub fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok().filter(|_| self.is_operators && !name.starts_with("MORTISE_"))
    }

    /// A file that lies inside the folder, even with its links followed.
    pub fn read(&mut self, relative: &str) -> io::Result<Vec<u8>> {
        let files = Files::Folder(self.path.into());
        let bytes = self.inputs.read(&files, relative, SERVED_FILE_BYTES)?;
        files.confirm(&Files::normalise(relative)?).map(|()| bytes.into())
    }

    /// The names of the visible folders directly inside `relative`, sorted.
    pub fn subfolders(&mut self, relative: &str) -> io::Result<Vec<String>> {
        let path = self.path.join(Files::normalise(relative)?);
        self.inputs.note(&path);
        // Naming something inside the folder gets the folder itself watched.
        self.inputs.note(&path.join(FILE_NAME));
        Ok(super::reader::subfolders(&path)
            .iter()
            .filter_map(|found| Some(found.file_name()?.to_str()?.into()))
            .collect())
    }
}

/// The folder's plugin, and the further ones in it.
pub(super) fn import(
    location: Location,
    mut source: ImportedFolder<'_>,
    importer: &dyn Importer,
) -> (Package, Vec<Arc<Loaded>>) {
    let folder = source.path;
    // A manifest that appears later takes over.
    source.inputs.note(&folder.join(FILE_NAME));
    let imported = importer.import(&mut source);
    // The manifest is nobody's text, so it goes on one line, and its problems point at the top of the real file.
    let file = folder.join(imported.file).display().to_string();
    let read = |location, manifest: Value| Package::read(location, Source::new(&file, manifest.to_string()));
    let part_at = |name| match &location {
        Location::Installed { label, .. } => {
            Location::Installed { label: format!("{label}#{name}"), folder: folder.into() }
        }
        _ => Location::Part(folder.into(), name),
    };
    let mut package = read(location.clone(), imported.manifest.unwrap_or_default());
    if !package.identified && !imported.problems.is_empty() {
        package.problems.clear();
    }
    package.problems.extend(imported.problems);
    let parts = imported.parts.into_iter().map(|(name, manifest)| read(part_at(name), manifest));
    (package, parts.map(|part| Arc::new(Loaded::without_component(part, Files::Folder(folder.into())))).collect())
}
