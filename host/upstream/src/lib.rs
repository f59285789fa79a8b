//! A pooled, recovering client for one upstream MCP server, over Streamable HTTP or stdio.
//!
//! Whatever revision the server speaks, [`Upstream::request`] has the stateless form of 2026-07-28. Messages stay
//! plain JSON, so that fields which this crate has never heard of pass through.

mod authentication;
mod backoff;
mod call;
mod config;
mod error;
mod handshake;
mod http;
mod link;
mod listener;
mod listing;
mod message;
mod mirror;
mod oauth;
mod parking;
mod session;
mod stdio;
mod supervisor;
mod switchboard;
mod upstream;

pub use authentication::{Authentication, SendError};
pub use config::{Command, Endpoint, Observer, Options, Remote, Sink};
pub use error::Error;
pub use listing::Listing;
pub use oauth::{Attempt, CredentialStore, OAuth, OAuthSettings};
pub use supervisor::{State, Status};
pub use upstream::Upstream;
