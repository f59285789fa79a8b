//! MCP, for the 2026-07-28 revision and the handshake revisions before it.

mod catalogue;
mod compact;
mod direct;
mod handler;
mod http;
mod in_flight;
mod stdio;

pub(crate) use http::routes;
pub(crate) use in_flight::InFlight;
pub use stdio::serve_stdio;
