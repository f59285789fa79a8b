//! Mortise's interfaces: MCP over HTTP and stdio, and the REST API.

// A tool call is one future, from the entrance down to Wasmtime.
#![recursion_limit = "256"]

mod access;
mod api;
mod apps;
mod audit;
mod body;
mod connections;
mod console;
mod cookie;
mod entrance;
mod identity;
mod lapse;
mod mcp;
mod oidc;
mod pages;
mod prefix;
mod probes;
mod problem;
mod roles;
mod router;
mod sign_in;
mod skills;

use std::{path::PathBuf, sync::Arc};

pub use access::Access;
pub use apps::{SandboxSite, SharedFolders, serve_sandbox};
pub use async_trait::async_trait;
pub use entrance::{router, serve};
pub use identity::{Identity, Member, bearer_token};
use include_dir::{Dir, include_dir};
pub use mcp::serve_stdio;
use mortise_runtime::Config;
pub use oidc::{ClaimRules, ConsoleClient, Oidc, OidcSettings};
pub use sign_in::SignInCode;

static BUNDLED: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/bundled");

/// The configuration that the `mortise` binary starts from, with the plugins that every Mortise has.
pub fn standard_config(data: impl Into<PathBuf>) -> Config {
    let skills = mortise_skills::POINT.parse().expect("it is a point id");
    Config {
        bundled: Some(&BUNDLED),
        standing_points: vec![skills],
        importer: Some(Arc::new(skills::SkillImporter)),
        ..Config::new(data)
    }
}
