//! Memory for what a plugin derives from contributions and tools, such as an index.
//!
//! Every call gets a fresh instance, so this is how work outlives a call without going to disk. The host forgets it
//! whenever plugins, grants or settings change, and when it is full. All of the plugin's callers share it.

use crate::{Result, host};

/// What was kept under `key`, if it still is.
pub fn get(key: &str) -> Option<Vec<u8>> {
    host::memo::get(key)
}

/// Keeps `value`. A readonly call cannot.
pub fn set(key: &str, value: &[u8]) -> Result<()> {
    host::lift(host::memo::set(key, value))
}
