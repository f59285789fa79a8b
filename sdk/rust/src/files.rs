//! The folders in `permissions.folders`, by the paths that they are mounted at.
//!
//! On `wasm32-wasip2`, `std::fs` reaches them too.

use crate::{Result, host::files as host};

/// The path of the file that the calling app was opened on. The host vouches for it, and lends the call that one file.
pub fn opened() -> Option<String> {
    crate::client::meta()["openai/resource"]["path"].as_str().map(String::from)
}

/// A whole file.
pub fn read(path: &str) -> Result<Vec<u8>> {
    host::read(path)
}

/// Creates or replaces a file. It needs `"write": true` on the folder, and `#[tool(write)]`.
pub fn write(path: &str, content: impl AsRef<[u8]>) -> Result<()> {
    host::write(path, content.as_ref())
}

/// Deletes a file. It needs the same rights as [`write`](fn@write).
pub fn remove(path: &str) -> Result<()> {
    host::remove(path)
}

/// The names in a folder, sorted.
pub fn list(path: &str) -> Result<Vec<String>> {
    let mut names = host::list(path)?;
    names.sort();
    Ok(names)
}
