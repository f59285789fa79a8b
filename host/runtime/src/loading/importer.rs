//! Lets folders in other formats load as plugins, without the runtime knowing those formats.

use std::{io, path::Path};

use mortise_model::{Diagnostic, limits::SERVED_FILE_BYTES};
use serde_json::Value;

use super::inputs::Inputs;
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
}

impl ImportedFolder<'_> {
    pub fn path(&self) -> &Path {
        self.path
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
        self.inputs.note(&path.join(mortise_model::manifest::FILE_NAME));
        Ok(super::reader::subfolders(&path)
            .iter()
            .filter_map(|found| Some(found.file_name()?.to_str()?.into()))
            .collect())
    }
}
