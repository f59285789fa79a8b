//! Reads components. Each one's digest and exports are noted in a file, so that no later start has to read it.

use std::{
    borrow::Cow,
    collections::HashMap,
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

use mortise_model::{Digest, HOST_VERSION, limits::COMPONENT_BYTES};
use mortise_sandbox::{CodeCache, Exports, inspect};
use parking_lot::Mutex;

use super::inputs::{Inputs, Stamp};
use crate::{
    Files,
    component::{Component, Origin},
};

#[derive(Clone)]
pub(super) struct Components {
    cache: Option<CodeCache>,
    /// Versions and plugins with the same component share its compiled code.
    living: Arc<Mutex<HashMap<Digest, Weak<Component>>>>,
}

impl Components {
    pub fn new(cache: Option<CodeCache>) -> Self {
        Self { cache, living: Arc::default() }
    }

    pub fn forget_unused(&self) {
        self.living.lock().retain(|_, component| component.strong_count() > 0);
    }

    /// It is not shared, since its file goes with its package.
    pub fn installed(&self, folder: &Path, path: &Path) -> Result<Arc<Component>, String> {
        let note = note_beside(folder);
        let (digest, exports) = match recall(&note) {
            Some(known) => known,
            None => {
                let (digest, exports, _) = take(Files::Folder(folder.into()).read(path, COMPONENT_BYTES))?;
                write_note(&note, digest, exports);
                (digest, exports)
            }
        };
        Ok(Arc::new(Component::new(digest, exports, Origin::File(folder.join(path)), self.cache.clone())))
    }

    pub fn in_folder(&self, folder: &Path, path: &Path, inputs: &mut Inputs) -> Result<Arc<Component>, String> {
        let file = folder.join(path);
        inputs.note(&file);
        let place_of_note = || note_in(self.cache.as_ref()?, &file);
        let (cache, note) = (self.cache.as_ref(), place_of_note());
        let known = note.as_deref().and_then(recall);
        if let Some((digest, exports)) = known.filter(|(digest, _)| cache.is_some_and(|c| c.has_component(*digest))) {
            return Ok(self.shared(digest, exports, Origin::File(file)));
        }
        let (digest, exports, bytes) = take(Files::Folder(folder.into()).read(path, COMPONENT_BYTES))?;
        cache.inspect(|cache| cache.keep_component(digest, &bytes));
        // It may have been replaced while it was read.
        if let Some(note) = note.filter(|note| Some(note) == place_of_note().as_ref()) {
            write_note(&note, digest, exports);
        }
        Ok(self.shared(digest, exports, Origin::File(file)))
    }

    pub fn bundled(&self, files: &Files, path: &Path) -> Result<Arc<Component>, String> {
        let (digest, exports, bytes) = take(files.read(path, COMPONENT_BYTES))?;
        let Cow::Borrowed(bytes) = bytes else { unreachable!("bundled files are borrowed") };
        Ok(self.shared(digest, exports, Origin::Bundled(bytes)))
    }

    fn shared(&self, digest: Digest, exports: Exports, origin: Origin) -> Arc<Component> {
        let mut components = self.living.lock();
        components.get(&digest).and_then(Weak::upgrade).unwrap_or_else(|| {
            let component = Arc::new(Component::new(digest, exports, origin, self.cache.clone()));
            components.insert(digest, Arc::downgrade(&component));
            component
        })
    }
}

/// An installed package never changes, and no package's folder has an underscore in its name.
fn note_beside(package: &Path) -> PathBuf {
    package.with_file_name(format!("_component-{HOST_VERSION}.json"))
}

/// Any change to the component leads to another note. `None` while a change could still go unnoticed.
fn note_in(cache: &CodeCache, component: &Path) -> Option<PathBuf> {
    let stamp = Stamp::of(component).filter(Stamp::is_settled)?;
    Some(cache.path_of(&format!("{}.json", Digest::of(format!("{HOST_VERSION} {component:?} {stamp:?}").as_bytes()))))
}

fn recall(note: &Path) -> Option<(Digest, Exports)> {
    let (digest, exports) = serde_json::from_slice(&fs::read(note).ok()?).ok()?;
    Some((Digest(digest), exports))
}

fn take(component: io::Result<Cow<'static, [u8]>>) -> Result<(Digest, Exports, Cow<'static, [u8]>), String> {
    let bytes = component.map_err(|error| error.to_string())?;
    Ok((Digest::of(&bytes), inspect(&bytes).map_err(|error| error.to_string())?, bytes))
}

fn write_note(note: &Path, digest: Digest, exports: Exports) {
    // A note that is missing or cut short costs only time.
    let _ = fs::write(note, serde_json::to_vec(&(digest.0, exports)).expect("numbers and flags serialise"));
}
