//! What a plugin is, and what a set of plugins amounts to. Nothing here does I/O.

pub mod advice;
pub mod apps;
mod backend;
mod caller;
mod credential;
mod diagnostic;
mod digest;
mod discovery;
pub mod http;
mod id;
pub mod limits;
pub mod manifest;
mod names;
pub mod offer;
pub mod organisation;
mod origin;
mod package;
mod registry;
mod resolve;
mod result;
mod rights;
mod schema;
mod settings;
mod shape;
mod source;
mod tool;

pub use caller::{Caller, Role};
pub use credential::WantedCredential;
pub use diagnostic::{Diagnostic, Severity};
pub use digest::Digest;
pub use discovery::{Discovery, Offer};
pub use id::{InvalidValue, PluginId, PointId};
pub use limits::Limits;
pub use manifest::{Effect, Manifest};
pub use origin::Origin;
pub use package::{Location, Package};
pub use registry::{Contribution, ContributionState, Plugin, Point, Publication, Registry, Status};
pub use resolve::{Choices, Conditions, HostPolicy, resolve};
pub use result::{Content, ProtocolError, Reply, ToolResult};
pub use rights::{Denial, Right, Rights};
pub use schema::Schema;
pub use settings::{Secret, Settings};
pub use shape::manifest_schema;
pub use source::Source;
pub use tool::{Tool, ToolSpec};

/// The version that a manifest's `engines.mortise` is checked against.
pub const HOST_VERSION: &str = env!("CARGO_PKG_VERSION");
