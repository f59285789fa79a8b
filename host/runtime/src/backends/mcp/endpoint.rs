//! From a manifest's description of a server to the client's.

use std::{collections::BTreeMap, fs, path::Path, sync::Arc};

use http::{HeaderMap, HeaderName, HeaderValue, header::AUTHORIZATION};
use mortise_egress::{EgressError, Policy};
use mortise_model::{Effect, Plugin, Rights, manifest::McpServer};
use mortise_upstream::{Authentication, Command, Endpoint, Remote};
use tokio::time::Instant;

use super::Upstreams;
use crate::credentials::shared_client;

/// Fails, with the reason, if the server may not or cannot be reached.
pub(super) fn endpoint(upstreams: &Upstreams, plugin: &Arc<Plugin>, server: &McpServer) -> Result<Endpoint, String> {
    let reconciler = upstreams.reconciler.upgrade().ok_or("the host is stopping")?;
    // The effect of an MCP request is only declared, and all of them are POSTs.
    let rights = Rights { plugin: plugin.clone(), effect: Effect::Write };
    let right = plugin.package.manifest.runtime.as_ref().and_then(|runtime| runtime.right(&plugin.package.location));
    rights.require(&right.ok_or("it has no usable address")?).map_err(|denial| denial.to_string())?;
    let Some(url) = &server.url else {
        return command(plugin, server, &upstreams.data, reconciler.limits.output_bytes).map(Endpoint::Stdio);
    };
    let (headers, oauth) = (headers(&server.headers.0)?, shared_client(&reconciler, plugin)?);
    Ok(Endpoint::Http(Box::new(Remote {
        url: url.parse().map_err(|_| EgressError::InvalidUrl.to_string())?,
        authentication: if headers.contains_key(AUTHORIZATION) {
            Authentication::None
        } else {
            Authentication::OAuth(oauth)
        },
        headers,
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

fn command(plugin: &Plugin, server: &McpServer, data: &Path, max_message_bytes: usize) -> Result<Command, String> {
    let own_data = std::path::absolute(data.join("plugin-data").join(plugin.id().as_str()))
        .and_then(|folder| fs::create_dir_all(&folder).map(|()| folder))
        .map_err(|error| format!("cannot make its data folder: {error}"))?;
    let root = plugin.package.location.folder().unwrap_or(&own_data);
    let places = [("PLUGIN_ROOT", root.display().to_string()), ("PLUGIN_DATA", own_data.display().to_string())];
    let program = expand(server.command.as_deref().unwrap_or_default(), &places);
    let cwd = root.join(expand(server.cwd.as_deref().unwrap_or_default(), &places));
    if !cwd.is_dir() {
        return Err(format!("its working folder {} does not exist", cwd.display()));
    }
    let env = server.env.0.iter().map(|(name, value)| (name.clone(), expand(value, &places)));
    Ok(Command {
        // A bare name is looked up in PATH.
        program: if program.contains(std::path::is_separator) { root.join(program) } else { program.into() },
        args: server.args.iter().map(|argument| expand(argument, &places)).collect(),
        env: env.chain(places.iter().map(|(name, path)| ((*name).into(), path.clone()))).collect(),
        cwd,
        max_message_bytes,
    })
}

/// Fills in each `${NAME}` of `places`, in one pass, and leaves any other as it is.
fn expand(text: &str, places: &[(&str, String)]) -> String {
    let mut pieces = text.split("${");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |done, piece| {
        let known = places.iter().find_map(|(name, path)| Some((path, piece.strip_prefix(name)?.strip_prefix('}')?)));
        known.map_or_else(|| format!("{done}${{{piece}"), |(path, rest)| format!("{done}{path}{rest}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_names_expand_and_only_once() {
        let places = [("ROOT", "/a/${DATA}".into()), ("DATA", "/b".into())];
        assert_eq!(expand("${ROOT}:${HOME}:${DATA}/x${", &places), "/a/${DATA}:${HOME}:/b/x${");
    }
}
