//! News for the MCP clients of this host. It needs the write effect.
//!
//! What is taken out of a list stays out until it is put back or the host restarts, and can still be used by its name.

use crate::{
    Result,
    host::{
        announce::{self, Listing},
        lift,
    },
};

/// Tells those who subscribed to one of the plugin's resources to read it again.
pub fn resource_updated(uri: &str) -> Result<()> {
    lift(announce::resource_updated(uri))
}

/// Takes one of the plugin's tools out of `tools/list`, or puts it back.
pub fn set_tool_listed(name: &str, listed: bool) -> Result<()> {
    lift(announce::set_listed(Listing::Tools, name, listed))
}

/// Takes one of the plugin's prompts out of `prompts/list`, or puts it back.
pub fn set_prompt_listed(name: &str, listed: bool) -> Result<()> {
    lift(announce::set_listed(Listing::Prompts, name, listed))
}

/// Takes one of the plugin's resources or templates out of its list, or puts it back.
pub fn set_resource_listed(uri: &str, listed: bool) -> Result<()> {
    lift(announce::set_listed(Listing::Resources, uri, listed))
}
