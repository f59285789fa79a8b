//! Warnings for an author about a plugin that loads, but would serve models or operators badly.

mod descriptions;
mod rights;
mod schemas;

pub use descriptions::vague_description;
pub use rights::Capabilities;

use crate::{Diagnostic, Plugin, Registry};

/// `capabilities` are those of its component, if it has one.
pub fn advise(registry: &Registry, plugin: &Plugin, capabilities: Option<Capabilities>) -> Vec<Diagnostic> {
    let (tools, source) = (registry.tools_of(plugin), &plugin.package.source);
    let mut advice = descriptions::advise(tools, source);
    advice.extend(tools.iter().flat_map(|tool| schemas::advise(&tool.spec, source)));
    advice.extend(rights::advise(&plugin.package, tools, capabilities));
    advice.into_iter().map(Diagnostic::into_warning).collect()
}
