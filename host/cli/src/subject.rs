//! The one plugin that `mortise test` or `mortise dev` works on.

use std::{collections::BTreeSet, path::Path, sync::Arc};

use anyhow::{Context, Result};
use mortise_runtime::{
    Runtime,
    model::{Location, Plugin, Right},
};

/// The plugin that was loaded from `folder`, running or not.
pub fn find(runtime: &Runtime, folder: &Path) -> Result<Arc<Plugin>> {
    let real = folder.canonicalize()?;
    let is_there = |plugin: &&Arc<Plugin>| matches!(&plugin.package.location, Location::Folder(path) if path.canonicalize().is_ok_and(|path| path == real));
    let found = runtime.snapshot().registry.plugins.iter().find(is_there).cloned();
    found.with_context(|| format!("{} is not the folder of one plugin; `mortise new` makes one", folder.display()))
}

/// Approves what the plugin asks for, and returns what is new. A program would run outside the sandbox, so that
/// right is left to `--grant`.
pub async fn approve(runtime: &Runtime, plugin: &Plugin) -> Result<BTreeSet<Right>> {
    let mut new = &plugin.asked - &plugin.granted;
    new.retain(|right| !matches!(right, Right::Command(_)));
    if plugin.is_active() && !new.is_empty() {
        runtime.approve(plugin, &(&plugin.granted | &new)).await?;
        return Ok(new);
    }
    Ok(BTreeSet::new())
}
