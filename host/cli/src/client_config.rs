//! `mortise client-config`: what to put in an MCP client's configuration file.

use anyhow::{Context, Result, ensure};
use clap::{Args, Command, CommandFactory, ValueEnum, parser::ValueSource};
use mortise_runtime::Config;
use serde::Serialize;
use serde_json::{Value, json};
use url::Url;

use crate::{
    arguments::{Cli, HostOptions},
    output::report,
};

/// Files of configuration get shared and committed, so they only name where the token is.
const TOKEN_VARIABLE: &str = "MORTISE_TOKEN";

#[derive(Args)]
pub struct ClientOptions {
    /// [default: all of them]
    client: Option<Client>,
    /// Connect to this server or MCP endpoint [default: let the client start `mortise stdio`]
    #[arg(long)]
    url: Option<Url>,
}

#[derive(Clone, Copy, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
    Codex,
}

enum Server {
    Stdio { command: String, args: Vec<String> },
    Http(Url),
}

pub fn run(config: &Config, ClientOptions { client, url }: ClientOptions) -> Result<()> {
    let server = url.map_or_else(|| stdio(config), endpoint)?;
    let is_usable = |client: &Client| *client != Client::ClaudeDesktop || matches!(server, Server::Stdio { .. });
    let mut clients = client.map_or_else(|| Client::value_variants().into(), |client| vec![client]);
    clients.retain(is_usable);
    ensure!(!clients.is_empty(), "Claude Desktop's file takes only local commands; leave out --url");

    let text = match client {
        // Standard output is the file's content alone, so that it can be redirected.
        Some(client) => {
            eprintln!("Add this to {}:", client.file());
            client.text(&server)
        }
        None => {
            let section = |client: &Client| format!("# {}\n{}", client.file(), client.text(&server));
            clients.iter().map(section).collect::<Vec<_>>().join("\n\n")
        }
    };
    let item = |client: &Client| json!({ "client": client, "file": client.file(), "text": client.text(&server) });
    Ok(report(&clients.iter().map(item).collect::<Vec<_>>(), text)?)
}

fn endpoint(mut url: Url) -> Result<Server> {
    ensure!(matches!(url.scheme(), "http" | "https"), "--url must start with http:// or https://");
    if !url.path().split('/').any(|segment| segment == "mcp") {
        url.set_path(&format!("{}/mcp", url.path().trim_end_matches('/')));
    }
    Ok(Server::Http(url))
}

/// This program, with the host options that it was given. A client has another folder, `PATH` and environment.
fn stdio(config: &Config) -> Result<Server> {
    let absolute = |path: &std::ffi::OsStr| -> Result<String> {
        Ok(std::path::absolute(path)?.to_str().context("a path is not Unicode")?.into())
    };
    for folder in &config.plugins {
        ensure!(folder.exists(), "there is no folder {}", folder.display());
    }
    let mut args = vec!["stdio".into(), "--data".into(), absolute(config.data.as_os_str())?];
    let given = Cli::command().get_matches();
    for option in HostOptions::augment_args(Command::new("host")).get_arguments() {
        let (id, Some(flag)) = (option.get_id().as_str(), option.get_long()) else { continue };
        if flag == "data" || given.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        let is_path = option.get_value_names().into_iter().flatten().any(|name| name == "DIR" || name == "FILE");
        for value in given.get_raw(id).into_iter().flatten() {
            args.push(format!("--{flag}"));
            if option.get_action().takes_values() {
                args.push(if is_path { absolute(value)? } else { value.to_string_lossy().into() });
            }
        }
    }
    Ok(Server::Stdio { command: absolute(std::env::current_exe()?.as_os_str())?, args })
}

impl Client {
    fn file(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code's .mcp.json, in the project",
            Self::ClaudeDesktop => "Claude Desktop's claude_desktop_config.json (Settings, Developer, Edit Config)",
            Self::Cursor => "Cursor's ~/.cursor/mcp.json",
            Self::Vscode => "VS Code's .vscode/mcp.json, in the project",
            Self::Codex => "Codex's ~/.codex/config.toml",
        }
    }

    fn text(self, server: &Server) -> String {
        let entry = self.entry(server);
        let file = match (self, server) {
            (Self::Codex, _) => {
                // JSON's strings, and lists of them, are TOML too.
                let keys = entry.as_object().into_iter().flatten().map(|(key, value)| format!("\n{key} = {value}"));
                return format!("[mcp_servers.mortise]{}", keys.collect::<String>());
            }
            (Self::Vscode, Server::Http(_)) => json!({
                "inputs": [{ "type": "promptString", "id": "mortise-token", "description": "Mortise token", "password": true }],
                "servers": { "mortise": entry },
            }),
            (Self::Vscode, _) => json!({ "servers": { "mortise": entry } }),
            _ => json!({ "mcpServers": { "mortise": entry } }),
        };
        format!("{file:#}")
    }

    fn entry(self, server: &Server) -> Value {
        let bearer = |token: &str| json!({ "Authorization": format!("Bearer ${{{token}}}") });
        match (self, server) {
            (Self::ClaudeCode | Self::Vscode, Server::Stdio { command, args }) => {
                json!({ "type": "stdio", "command": command, "args": args })
            }
            (_, Server::Stdio { command, args }) => json!({ "command": command, "args": args }),
            (Self::Codex, Server::Http(url)) => json!({ "url": url, "bearer_token_env_var": TOKEN_VARIABLE }),
            (Self::Cursor, Server::Http(url)) => {
                json!({ "url": url, "headers": bearer(&format!("env:{TOKEN_VARIABLE}")) })
            }
            (Self::Vscode, Server::Http(url)) => {
                json!({ "type": "http", "url": url, "headers": bearer("input:mortise-token") })
            }
            (_, Server::Http(url)) => json!({ "type": "http", "url": url, "headers": bearer(TOKEN_VARIABLE) }),
        }
    }
}
