//! The digest and exports of an installed component. They are noted beside its package, so no start reads it again.

use std::{fs, path::Path};

use mortise_model::{Digest, HOST_VERSION, limits::COMPONENT_BYTES};
use mortise_sandbox::{Exports, inspect};

use crate::Files;

pub(super) fn of(folder: &Path, component: &str) -> Result<(Digest, Exports), String> {
    // No package's folder has an underscore in its name.
    let note = folder.with_file_name(format!("_component-{HOST_VERSION}.json"));
    if let Some((digest, exports)) = fs::read(&note).ok().and_then(|text| serde_json::from_slice(&text).ok()) {
        return Ok((Digest(digest), exports));
    }
    let bytes = Files::normalise(component).and_then(|path| Files::Folder(folder.into()).read(&path, COMPONENT_BYTES));
    let bytes = bytes.map_err(|error| error.to_string())?;
    let (digest, exports) = (Digest::of(&bytes), inspect(&bytes).map_err(|error| error.to_string())?);
    // A note that is missing or cut short costs only time.
    let _ = fs::write(note, serde_json::to_vec(&(digest.0, exports)).expect("numbers and flags serialise"));
    Ok((digest, exports))
}
