//! Mortise as a library: it loads plugins, keeps them current and runs their tools.
//!
//! ```no_run
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! use mortise_runtime::{Config, Runtime, model::Caller};
//!
//! let runtime = Runtime::start(Config { plugins: vec!["plugins".into()], ..Config::new("data") }).await?;
//! let result = runtime.call(&Caller::user("app"), "example.echo__echo", serde_json::json!({"text": "hi"})).await?;
//! assert!(!result.is_error);
//! # Ok(()) }
//! ```

mod admission;
mod approvals;
pub mod audit;
mod authoring;
mod backends;
mod bulletin;
mod component;
mod config;
mod contributed_files;
mod credentials;
mod database;
mod error;
mod exchange;
mod files;
mod handler;
mod host;
mod installed;
mod keys;
mod launch;
mod lifecycle;
mod loading;
mod log;
mod managed;
mod metrics;
mod native;
mod observation;
mod organisations;
mod peers;
mod pipeline;
mod runtime;
mod satellite;
mod services;
mod snapshot;
mod stats;
mod tokens;
mod vault;

pub use admission::Busy;
pub use approvals::{Approval, Approvals};
pub use authoring::check;
pub use backends::{Health, RequestPreview, ResourceWatch};
pub use bulletin::{Bulletin, Unlisted};
pub use config::Config;
pub use credentials::{CredentialState, CredentialStatus, SignIn};
pub use database::{Database, RestoreOptions};
pub use error::Error;
pub use exchange::{Exchange, Notice, missing_capability};
use files::Files;
pub use files::decode_text;
pub use handler::HandlerError;
pub use installed::{InstallOptions, Installation, Outcome, Publisher, Release, Review, Survey};
pub use keys::{Rotation, random_key, stored_key};
pub use loading::{Imported, ImportedFolder, Importer};
pub use log::LogLine;
pub use managed::{Definition, History, redirected_secrets, without_secrets};
pub use mortise_model as model;
pub use mortise_package as package;
pub use mortise_sandbox::{Level, List, Progress};
pub use mortise_store::Token;
pub use mortise_trace as trace;
pub use native::{NativeCall, NativePlugin};
pub use peers::{Peers, Topic};
pub use pipeline::{Call, UnknownTool};
pub use runtime::Runtime;
pub use satellite::{Row, RowQuery, Satellite};
pub use snapshot::Snapshot;
pub use stats::Minute;
pub use tokens::TokenRequest;
pub use vault::Vault;
