//! Turns the MCP servers of an `mcp.json` into the `runtime` and `settings` of manifests.

use mortise_runtime::{
    ImportedFolder,
    model::{Diagnostic, Secret, Source},
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

type Strings = std::collections::BTreeMap<String, String>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Server {
    r#type: Option<String>,
    url: Option<String>,
    headers: Strings,
    command: Option<String>,
    args: Vec<String>,
    env: Strings,
    cwd: Option<String>,
}

/// Each server's name, with the keys that it adds to a manifest. A bad one is reported and left out alone.
pub(super) fn read(
    source: &Source,
    folder: &ImportedFolder<'_>,
    problems: &mut Vec<Diagnostic>,
) -> Vec<(String, Value)> {
    let document = source.parse().unwrap_or_else(|problem| {
        problems.push(problem);
        json!({})
    });
    // Claude Code also takes the servers at the top level.
    let base = if document.get("mcpServers").is_some() { "/mcpServers" } else { "" };
    let listed = document.pointer(base).and_then(Value::as_object).into_iter().flatten();
    let mut servers = Vec::new();
    for (name, server) in listed.filter(|(name, _)| *name != "$schema") {
        let converted =
            Server::deserialize(server).map_err(|error| error.to_string()).and_then(|server| convert(server, folder));
        match converted {
            Ok(keys) => servers.push((name.clone(), keys)),
            Err(cause) => {
                let help = r#"give a "command" with "args", or the "url" of a Streamable HTTP server"#;
                problems.push(source.error(
                    &format!("{base}/{name}"),
                    format!("the MCP server {name:?} is left out: {cause}"),
                    help,
                ));
            }
        }
    }
    servers
}

fn convert(server: Server, folder: &ImportedFolder<'_>) -> Result<Value, String> {
    if server.r#type.as_deref().is_some_and(|kind| !["stdio", "http", "streamable-http"].contains(&kind)) {
        return Err(format!("its transport {} is not supported", json!(server.r#type)));
    }
    let plain = |text: &str| expand(text, folder_variable);
    match (server.command, server.url) {
        (Some(command), None) => {
            // Only the environment takes the host's variables: a command line is shown to whoever approves it.
            let mut env = Map::new();
            for (name, value) in &server.env {
                env.insert(
                    name.clone(),
                    expand(value, |name| folder_variable(name).or_else(|| folder.variable(name)))?.into(),
                );
            }
            let args = server.args.iter().map(|argument| plain(argument)).collect::<Result<Vec<_>, _>>()?;
            let (command, cwd) = (plain(&command)?, server.cwd.as_deref().map(plain).transpose()?);
            Ok(json!({ "runtime": { "kind": "mcp", "command": command, "args": args, "env": env, "cwd": cwd } }))
        }
        (None, Some(url)) => {
            let url = plain(&url)?;
            let origin = url::Url::parse(&url).map_err(|error| format!("its url is invalid: {error}"))?.origin();
            let mut keys = json!({ "runtime": { "kind": "mcp", "url": url } });
            for (header, value) in &server.headers {
                // Reading the host's environment here would hand any variable to the server. The operator gives it instead.
                let value = expand(value, |name| {
                    keys["settings"]["schema"]["properties"][name] = json!({ "type": "string" });
                    keys["settings"]["secrets"][name] = json!({ "origin": origin.ascii_serialization() });
                    Some(Secret::placeholder_for(name))
                })?;
                keys["runtime"]["headers"][header] = value.into();
            }
            Ok(keys)
        }
        _ => Err(r#"it needs exactly one of "command" and "url""#.into()),
    }
}

/// The two variables that the host fills in when it starts a server, under their portable names.
fn folder_variable(name: &str) -> Option<String> {
    let name = name.strip_prefix("CLAUDE_").unwrap_or(name);
    ["PLUGIN_ROOT", "PLUGIN_DATA"].contains(&name).then(|| format!("${{{name}}}"))
}

/// Replaces each `${NAME}` and `${NAME:-default}`, once.
fn expand(mut text: &str, mut value_of: impl FnMut(&str) -> Option<String>) -> Result<String, String> {
    let mut expanded = String::new();
    while let Some((before, (variable, after))) =
        text.split_once("${").and_then(|(a, rest)| Some((a, rest.split_once('}')?)))
    {
        let (name, default) =
            variable.split_once(":-").map_or((variable, None), |(name, default)| (name, Some(default)));
        let value =
            value_of(name).or(default.map(String::from)).ok_or_else(|| format!("${{{name}}} has no value here"))?;
        expanded.extend([before, &value]);
        text = after;
    }
    Ok(expanded + text)
}
