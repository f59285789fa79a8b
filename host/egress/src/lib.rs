//! The only way out to the network: granted origins, checked addresses, checked redirects, capped time and size.

mod address;
mod client;
mod credential;
mod error;
mod network;
mod redirect;
mod secrets;
mod span;

pub use client::{Body, Egress, Policy};
pub use credential::{Courier, Credential};
pub use error::EgressError;
pub use network::{Network, Outgoing};
pub use secrets::Scrubber;
