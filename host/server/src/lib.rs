//! Mortise's interfaces: MCP over HTTP and stdio, and the REST API.

mod access;
mod api;
mod body;
mod mcp;
mod problem;
mod router;
mod token;

use include_dir::{Dir, include_dir};

pub use access::Access;
pub use mcp::serve_stdio;
pub use router::router;
pub use token::stored_token;

/// The plugins that every Mortise has, for [`Config::bundled`](mortise_runtime::Config::bundled).
pub static BUNDLED: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/bundled");
