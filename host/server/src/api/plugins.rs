//! Reading plugins, and approving their rights.

use std::collections::{BTreeMap, BTreeSet};

use axum::{Json, extract::State, response::Response};
use mortise_runtime::{
    Health, History, LogLine, Minute, Snapshot,
    model::{
        Diagnostic, Location, Plugin, PluginId, Right, Status,
        manifest::{CredentialDeclaration, Runtime, Values},
    },
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    Query, Segment,
    filter::{Filter, PluginType},
    page::Paging,
    patch::{etag, tagged},
};
use crate::{body::JsonBody, problem::Problem, roles::Administrator, router::App};

#[derive(Serialize, JsonSchema)]
#[serde(rename = "Plugin", rename_all = "camelCase")]
pub(super) struct View<'a> {
    /// Null if the manifest gives no valid id.
    id: Option<&'a PluginId>,
    version: Option<String>,
    name: Option<&'a str>,
    description: Option<&'a str>,
    r#type: PluginType,
    /// "static", or the kind of its runtime.
    kind: &'static str,
    icon: Option<&'a str>,
    sort_order: i32,
    bundled: bool,
    /// Whether the API can edit and delete it.
    editable: bool,
    location: String,
    enabled: bool,
    status: Status,
    /// Whether an earlier version is serving because its files are broken now.
    stale: bool,
    /// The connection to an MCP plugin's server.
    health: Option<Health>,
    #[serde(flatten)]
    connection: Connection<'a>,
    rights: RightsView<'a>,
    settings: Option<SettingsView<'a>>,
    /// What each person has to bring, if the plugin wants their own credentials.
    credential: Option<&'a CredentialDeclaration>,
    problems: Vec<Diagnostic>,
    tool_count: usize,
    organisation: &'a str,
    #[serde(flatten)]
    history: Option<&'a History>,
    etag: String,
}

#[derive(Default, Serialize, JsonSchema)]
struct Connection<'a> {
    url: Option<&'a str>,
    command: Option<&'a str>,
    args: &'a [String],
    /// Only the headers that are never secret, such as User-Agent.
    headers: BTreeMap<&'a str, &'a str>,
    /// The names in "headers", "query", "env" and "oauth" whose values are set but never shown.
    secrets: BTreeMap<&'static str, Vec<&'a str>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename = "Rights")]
struct RightsView<'a> {
    asked: &'a BTreeSet<Right>,
    granted: &'a BTreeSet<Right>,
    pending: Vec<&'a Right>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename = "Settings")]
struct SettingsView<'a> {
    schema: &'a Map<String, Value>,
    /// Whether each secret is set.
    secrets: BTreeMap<&'a str, bool>,
}

fn connection(runtime: Option<&Runtime>) -> Connection<'_> {
    let mut shown = Connection { url: runtime.and_then(Runtime::address), ..Connection::default() };
    let maps = match runtime {
        Some(Runtime::Http(service)) => {
            vec![("headers", &service.headers), ("query", &service.query), ("oauth", &service.oauth)]
        }
        Some(Runtime::Mcp(server)) => {
            (shown.command, shown.args) = (server.command.as_deref(), &server.args);
            vec![("headers", &server.headers), ("env", &server.env), ("oauth", &server.oauth)]
        }
        Some(Runtime::Wasm(_)) | None => Vec::new(),
    };
    for (map, values) in maps {
        for (name, value) in &values.0 {
            if Values::is_public(map, name) {
                shown.headers.insert(name, value);
            } else {
                shown.secrets.entry(map).or_default().push(name);
            }
        }
    }
    // A URL that was refused may have been refused for the password in it.
    shown.url = shown.url.filter(|_| runtime.and_then(Runtime::origin).is_some());
    shown
}

fn view<'a>(app: &'a App, snapshot: &'a Snapshot, plugin: &'a Plugin) -> View<'a> {
    let Plugin { package, asked, granted, .. } = plugin;
    let (manifest, history) = (&package.manifest, snapshot.definition(plugin).map(|definition| &definition.history));
    View {
        id: package.identified.then(|| plugin.id()),
        version: package.identified.then(|| manifest.version.to_string()),
        name: manifest.name.as_deref(),
        description: manifest.description.as_deref(),
        r#type: PluginType::of(plugin),
        kind: manifest.runtime.as_ref().map_or(if package.is_static() { "static" } else { "native" }, Runtime::kind),
        icon: manifest.icon.as_deref(),
        sort_order: manifest.sort_order,
        bundled: package.is_bundled(),
        editable: matches!(package.location, Location::Managed(_)),
        location: package.location.to_string(),
        enabled: plugin.enabled,
        status: plugin.status,
        stale: snapshot.is_stale(plugin),
        health: app.runtime.health(plugin),
        connection: connection(manifest.runtime.as_ref()),
        rights: RightsView { asked, granted, pending: asked.difference(granted).collect() },
        settings: manifest.settings.as_ref().map(|declared| {
            let is_set = |name: &str| plugin.settings.secrets.iter().any(|secret| secret.name == name);
            SettingsView {
                schema: &declared.schema,
                secrets: declared.secrets.keys().map(|n| (n.as_str(), is_set(n))).collect(),
            }
        }),
        credential: manifest.credential.as_ref(),
        problems: snapshot.problems(plugin),
        tool_count: snapshot.registry.tools_of(plugin).len(),
        organisation: app.runtime.organisation(),
        history,
        etag: etag(history, plugin.enabled),
    }
}

pub(super) async fn list(
    _: Administrator,
    State(app): State<App>,
    Query(paging): Query<Paging>,
    Query(filter): Query<Filter>,
) -> Response {
    let snapshot = app.runtime.snapshot();
    let mut plugins: Vec<_> = snapshot.registry.plugins.iter().filter(|plugin| filter.admits_plugin(plugin)).collect();
    plugins.sort_by_key(|plugin| plugin.package.manifest.sort_order);
    paging.page(plugins.into_iter(), |plugin| view(&app, &snapshot, plugin))
}

pub(super) async fn show(_: Administrator, State(app): State<App>, Segment(id): Segment) -> Result<Response, Problem> {
    current(&app, &id)
}

/// The plugin as it is now, with its ETag.
pub(super) fn current(app: &App, id: &str) -> Result<Response, Problem> {
    let snapshot = app.runtime.snapshot();
    let view = view(app, &snapshot, snapshot.plugin(id)?);
    Ok(tagged(view.etag.clone(), view))
}

/// The rights are spelled out, so that a reload cannot slip one in between the operator's look and their approval.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Grant {
    rights: BTreeSet<Right>,
}

pub(super) async fn grant(
    _: Administrator,
    State(app): State<App>,
    Segment(id): Segment,
    JsonBody(grant): JsonBody<Grant>,
) -> Result<Response, Problem> {
    let plugin = app.runtime.plugin(&id)?;
    app.runtime.approve(&plugin, &grant.rights).await?;
    let summary = crate::audit::approved(&grant.rights);
    let mut response = current(&app, plugin.id().as_str())?;
    response.extensions_mut().insert(crate::audit::Summary(summary));
    Ok(response)
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Log {
    /// The most recent lines, oldest first.
    items: Vec<LogLine>,
}

pub(super) async fn logs(_: Administrator, State(app): State<App>, Segment(id): Segment) -> Result<Json<Log>, Problem> {
    Ok(Json(Log { items: app.runtime.snapshot().log(&*app.runtime.plugin(&id)?) }))
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Stats {
    /// Each minute of the last hour in this process, oldest first.
    items: Vec<Minute>,
}

pub(super) async fn stats(
    _: Administrator,
    State(app): State<App>,
    Segment(id): Segment,
) -> Result<Json<Stats>, Problem> {
    Ok(Json(Stats { items: app.runtime.snapshot().stats(&*app.runtime.plugin(&id)?) }))
}
