//! From a manifest's description of a server to the client's.

use std::{collections::BTreeMap, fs, path::Path, sync::Arc};

use http::{HeaderMap, HeaderName, HeaderValue};
use mortise_egress::{EgressError, Policy};
use mortise_model::{Effect, Location, Plugin, Rights, manifest::McpServer};
use mortise_upstream::{Command, Endpoint, OAuthSettings, Remote};
use tokio::time::Instant;

use super::{Upstreams, credentials::SealedCredentials};

/// Fails, with the reason, if the server may not or cannot be reached.
pub(super) fn endpoint(upstreams: &Upstreams, plugin: &Arc<Plugin>, server: &McpServer) -> Result<Endpoint, String> {
    let reconciler = upstreams.reconciler.upgrade().ok_or("the host is stopping")?;
    // The effect of an MCP request is only declared, and all of them are POSTs.
    let rights = Rights { plugin: plugin.clone(), effect: Effect::Write };
    let right = plugin.package.manifest.runtime.as_ref().and_then(|runtime| runtime.right(&plugin.package.location));
    rights.require(&right.ok_or("it has no usable address")?).map_err(|denial| denial.to_string())?;
    let Some(url) = &server.url else {
        return command(plugin, server, reconciler.limits.output_bytes).map(Endpoint::Stdio);
    };
    Ok(Endpoint::Http(Box::new(Remote {
        url: url.parse().map_err(|_| EgressError::InvalidUrl.to_string())?,
        headers: headers(&server.headers.0)?,
        oauth: oauth(&server.oauth.0)?,
        credentials: Arc::new(SealedCredentials {
            reconciler: upstreams.reconciler.clone(),
            plugin: plugin.id().clone(),
        }),
        egress: reconciler.sandbox.egress().clone(),
        policy: Policy { rights, deadline: Instant::now(), max_body_bytes: reconciler.limits.http_bytes },
    })))
}

fn headers(declared: &BTreeMap<String, String>) -> Result<HeaderMap, String> {
    let parse = |(name, value): (&String, &String)| {
        let mut value = HeaderValue::try_from(value).ok()?;
        value.set_sensitive(true);
        Some((HeaderName::try_from(name).ok()?, value))
    };
    declared.iter().map(|pair| parse(pair).ok_or_else(|| format!("its header {:?} is not valid", pair.0))).collect()
}

fn oauth(declared: &BTreeMap<String, String>) -> Result<OAuthSettings, String> {
    let mut settings = OAuthSettings::default();
    for (key, value) in declared {
        match (key.as_str(), value.as_str()) {
            ("clientId", _) => settings.client_id = Some(value.clone()),
            ("clientSecret", _) => settings.client_secret = Some(value.clone()),
            ("clientMetadataUrl", _) => settings.client_metadata_url = Some(value.clone()),
            ("scope", _) => settings.scopes = value.split_whitespace().map(Into::into).collect(),
            ("grant", "authorization_code") => {}
            ("grant", "client_credentials") => settings.client_credentials = true,
            ("grant", _) => return Err(r#"oauth's "grant" is "authorization_code" or "client_credentials""#.into()),
            _ => {
                let known = "clientId, clientSecret, clientMetadataUrl, scope and grant";
                return Err(format!("oauth has the unknown key {key:?}; its keys are {known}"));
            }
        }
    }
    if settings.client_secret.is_some() && settings.client_id.is_none() {
        return Err(r#"oauth has a "clientSecret" but no "clientId""#.into());
    }
    Ok(settings)
}

fn command(plugin: &Plugin, server: &McpServer, max_message_bytes: usize) -> Result<Command, String> {
    // A plugin that the API made has no folder, so its paths start where the host's do.
    let root = if let Location::Folder(folder) | Location::Part(folder, _) = &plugin.package.location {
        folder
    } else {
        Path::new(".")
    };
    let absolute = |path: &str| std::path::absolute(root.join(path)).map_err(|error| error.to_string());
    let cwd = absolute(server.cwd.as_deref().unwrap_or_default())?;
    // The program's own data folder is made on first use.
    if let Some(data) = server.env.0.get("PLUGIN_DATA") {
        fs::create_dir_all(cwd.join(data)).map_err(|error| format!("cannot make its data folder: {error}"))?;
    }
    if !cwd.is_dir() {
        return Err(format!("its working folder {} does not exist", cwd.display()));
    }
    let program = server.command.as_deref().unwrap_or_default();
    Ok(Command {
        // A bare name is looked up in PATH.
        program: if program.contains(std::path::is_separator) { absolute(program)? } else { program.into() },
        args: server.args.clone(),
        env: server.env.0.clone(),
        cwd,
        max_message_bytes,
    })
}
