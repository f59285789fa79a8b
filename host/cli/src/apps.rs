//! The options of `mortise serve` for MCP Apps.

use std::{net::SocketAddr, path::PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use mortise_runtime::{Config, model::Origin};
use mortise_server::{Access, SandboxSite, serve_sandbox};
use tokio::net::TcpListener;

#[derive(Args)]
pub struct AppOptions {
    /// Serve the frames of apps here [default: a free port beside --listen, unless --apps-origin is given]
    #[arg(long, value_name = "ADDR")]
    apps_listen: Option<String>,
    /// Where browsers reach the frames of apps, as behind a proxy; it must differ from the console's origin
    #[arg(long, value_name = "ORIGIN")]
    apps_origin: Option<Origin>,
    /// Let users open and save this folder's files in apps (repeatable)
    #[arg(long, value_name = "DIR")]
    files: Vec<PathBuf>,
    /// Let users open this folder's files in apps, but not change them (repeatable)
    #[arg(long, value_name = "DIR")]
    readonly_files: Vec<PathBuf>,
}

impl AppOptions {
    /// Fills in `access`, and serves the frames of apps for as long as the process runs.
    pub async fn start(self, config: &Config, main: SocketAddr, access: &mut Access) -> Result<()> {
        for (folders, writable) in [(self.files, true), (self.readonly_files, false)] {
            for folder in folders {
                let shared = access.shared_folders.share(&folder, writable, config);
                shared.with_context(|| format!("cannot share {}", folder.display()))?;
            }
        }
        access.sandbox = self.apps_origin.map(SandboxSite::Origin);
        let beside = access.sandbox.is_none().then(|| SocketAddr::new(main.ip(), 0).to_string());
        if let Some(address) = self.apps_listen.or(beside) {
            let listener = TcpListener::bind(&address).await.with_context(|| format!("cannot listen on {address}"))?;
            access.sandbox.get_or_insert(SandboxSite::Port(listener.local_addr()?.port()));
            tokio::spawn(serve_sandbox(listener, config.limits.clone()));
        }
        Ok(())
    }
}
