//! MCP plugins: each active one has a connection, whose listing flows into the registry and which takes its calls.

mod connection;
mod endpoint;
mod parked;
mod personal;
mod relay;
mod sign_in;
mod subscriptions;
mod upstreams;

pub use connection::Health;
pub(crate) use parked::resume_for_peers;
pub(super) use relay::{call_tool, request};
pub(crate) use sign_in::follow_sign_ins;
pub use subscriptions::ResourceWatch;
pub(crate) use upstreams::Upstreams;
