//! MCP. Everything is written once, in the stateless form of 2026-07-28, and bridged for the revisions before it.
//!
//! Messages stay plain JSON from end to end, so that whatever a plugin says reaches the client. rmcp's server cannot
//! do that: its handlers return typed results, and without sessions it takes no answers from clients.

mod bridge;
mod catalogue;
mod changes;
mod compact;
mod direct;
mod handler;
mod headers;
mod http;
mod message;
mod names;
mod offers;
mod relay;
mod request;
mod session;
mod standard_streams;
mod stdio;
mod wishes;

pub(crate) use http::{WHOLE_HOST, routes, whole_host};
pub(crate) use session::Sessions;
pub use stdio::serve_stdio;

type Object = serde_json::Map<String, serde_json::Value>;
