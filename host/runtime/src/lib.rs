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
mod authoring;
mod component;
mod config;
mod error;
mod loading;
mod log;
mod pipeline;
mod runtime;
mod services;
mod snapshot;

pub use authoring::check;
pub use config::Config;
pub use error::Error;
pub use loading::decode_text;
pub use log::LogLine;
pub use mortise_model as model;
pub use mortise_sandbox::{Level, Progress};
pub use pipeline::{Call, UnknownTool};
pub use runtime::Runtime;
pub use snapshot::Snapshot;
