use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand};
use mortise_runtime::{
    Config,
    model::{Origin, PluginId},
};

/// A plugin host for AI agents.
#[derive(Parser)]
#[command(name = "mortise", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print JSON, one value to a line, in place of text
    #[arg(long, global = true)]
    pub json: bool,
    /// How to write the log on standard error
    #[arg(long, global = true, env = "MORTISE_LOG_FORMAT", default_value = "text", value_name = "FORMAT")]
    pub log_format: crate::telemetry::LogFormat,
    #[command(flatten)]
    pub host: HostOptions,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve MCP and the REST API over HTTP
    Serve(ServeOptions),
    /// Serve MCP on standard input and output
    Stdio,
    /// Call one tool and print its result; exits with 1 if the result is an error
    Call {
        /// The tool's canonical or wire name, such as example.echo__echo
        tool: String,
        /// A JSON object, or - to read one from standard input
        #[arg(default_value = "{}", value_name = "JSON")]
        arguments: String,
    },
    /// Chat with the agent
    Chat(Box<crate::chat::ChatOptions>),
    /// Start a plugin from a template
    New(crate::new::NewOptions),
    /// Report every problem of a plugin, or of a folder of them, without running any; exits with 1 on an error
    Check {
        #[arg(default_value = ".")]
        path: PathBuf,
    },
    /// Compile a Rust, Python or JavaScript plugin, write its tools into its manifest and check it
    Build {
        #[arg(default_value = ".", value_name = "DIR")]
        folder: PathBuf,
    },
    /// Serve a plugin, rebuild and reload it on save, and show its log
    Dev {
        /// The plugin's folder
        #[arg(default_value = ".", value_name = "DIR")]
        folder: PathBuf,
        #[command(flatten)]
        serve: ServeOptions,
    },
    /// Build a plugin and run its tests/*.test.json in the sandbox; exits with 1 if a case fails
    Test(crate::test::TestOptions),
    #[command(flatten)]
    Package(Box<crate::packages::Command>),
    /// Make a plugin from a description of a service
    #[command(subcommand)]
    Import(crate::import::Format),
    /// Copy the whole database to a file; hosts may be running
    Backup(crate::backup::BackupArguments),
    /// Put a backup into the database, which may be of the other kind; hosts may be running
    Restore(crate::backup::RestoreArguments),
    /// Replace the key that encrypts secrets
    #[command(subcommand)]
    Key(crate::key::KeyCommand),
    /// Print the configuration that connects an MCP client to Mortise
    ClientConfig(crate::client_config::ClientOptions),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of manifest.json
    Schema,
    /// Print the administrator's token
    Token,
}

#[derive(Args)]
pub struct ServeOptions {
    /// The address and port to listen on
    #[arg(long, default_value = "127.0.0.1:7420", value_name = "ADDR")]
    pub listen: String,
    /// Open the /mcp routes to requests without a token; only on loopback
    #[arg(long)]
    pub no_auth: bool,
    /// Accept this name in the Host header, as behind a proxy (repeatable)
    #[arg(long, value_name = "NAME")]
    pub allow_host: Vec<String>,
    /// Accept requests from web pages of this origin (repeatable)
    #[arg(long, value_name = "ORIGIN")]
    pub allow_origin: Vec<Origin>,
    #[command(flatten)]
    pub apps: Box<crate::apps::AppOptions>,
    #[command(flatten)]
    pub oidc: Box<crate::oidc::OidcOptions>,
}

#[derive(Args)]
#[command(next_help_heading = "Host options")]
pub struct HostOptions {
    /// Load a plugin, or a folder of them, and follow its changes (repeatable)
    #[arg(long, global = true, value_name = "DIR")]
    plugins: Vec<PathBuf>,
    /// Keep the database, token and code cache here [default: mortise, in the user's data folder]
    #[arg(long, global = true, env = "MORTISE_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
    /// Keep compiled code here, where several data folders can share it [default: cache, in the data folder]
    #[arg(long, global = true, env = "MORTISE_CODE_CACHE", value_name = "DIR")]
    code_cache: Option<PathBuf>,
    /// Use this database, as sqlite:PATH or postgres://USER:PASSWORD@HOST/NAME [default: mortise.db in the data folder]
    #[arg(long, global = true, env = "MORTISE_DATABASE", hide_env_values = true, value_name = "URL")]
    database: Option<String>,
    /// Approve all that this plugin's manifest asks for now (repeatable)
    #[arg(long, global = true, value_name = "ID")]
    grant: Vec<PluginId>,
    /// Change a limit, such as time-ms=5000 (repeatable)
    #[arg(long, global = true, value_name = "NAME=NUMBER")]
    limit: Vec<String>,
    /// What the audit log records: off, on, or arguments for calls' arguments and error texts too
    #[arg(long, global = true, env = "MORTISE_AUDIT", default_value = "on", value_name = "DETAIL")]
    audit: mortise_runtime::audit::Detail,
}

impl HostOptions {
    pub fn config(self) -> Result<Config> {
        let data = self.data.or_else(|| Some(dirs::data_local_dir()?.join("mortise")));
        let data = data.context("this user has no home folder; give --data")?;
        let mut config = Config {
            // Named even by default, so that a command with a data folder of its own still shares it.
            code_cache: Some(self.code_cache.unwrap_or_else(|| data.join("cache"))),
            database: self.database.filter(|url| !url.is_empty()),
            plugins: self.plugins,
            secret_key: std::env::var("MORTISE_SECRET_KEY").ok().filter(|key| !key.is_empty()),
            old_secret_key: std::env::var("MORTISE_OLD_SECRET_KEY").ok(),
            grants: self.grant,
            audit: self.audit,
            ..mortise_server::standard_config(data)
        };
        for setting in &self.limit {
            let parsed = setting.split_once('=').and_then(|(name, value)| Some((name, value.parse().ok()?)));
            let (name, value) = parsed.with_context(|| format!("--limit takes NAME=NUMBER, not {setting:?}"))?;
            config.limits.set(name, value)?;
        }
        Ok(config)
    }
}
