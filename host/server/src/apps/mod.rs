//! Hosting MCP Apps. The console only draws a view and relays what it says; every decision is made here.

pub(crate) mod file;
pub(crate) mod folders;
pub(crate) mod sandbox;
pub(crate) mod view;

pub use folders::SharedFolders;
pub use sandbox::{SandboxSite, serve_sandbox};
