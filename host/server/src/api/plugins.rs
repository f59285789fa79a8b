use std::collections::{BTreeMap, BTreeSet};

use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use mortise_runtime::{
    Snapshot,
    model::{Diagnostic, Plugin, PluginId, Right, Status},
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Query, Segment, page::Paging};
use crate::{access::Administrator, body::JsonBody, problem::Problem, router::App};

#[derive(Serialize)]
struct View<'a> {
    /// Null if the manifest gives no valid id.
    id: Option<&'a PluginId>,
    version: Option<String>,
    name: Option<&'a str>,
    description: Option<&'a str>,
    kind: &'static str,
    bundled: bool,
    location: String,
    enabled: bool,
    status: Status,
    stale: bool,
    rights: RightsView<'a>,
    settings: Option<SettingsView<'a>>,
    problems: Vec<Diagnostic>,
}

#[derive(Serialize)]
struct SettingsView<'a> {
    schema: &'a Map<String, Value>,
    /// Whether each secret is set.
    secrets: BTreeMap<&'a str, bool>,
}

#[derive(Serialize)]
struct RightsView<'a> {
    asked: &'a BTreeSet<Right>,
    granted: &'a BTreeSet<Right>,
    pending: Vec<&'a Right>,
}

fn view<'a>(snapshot: &Snapshot, plugin: &'a Plugin) -> View<'a> {
    let Plugin { package, asked, granted, .. } = plugin;
    View {
        id: package.identified.then(|| plugin.id()),
        version: package.identified.then(|| package.manifest.version.to_string()),
        name: package.manifest.name.as_deref(),
        description: package.manifest.description.as_deref(),
        kind: if package.component_path().is_some() { "wasm" } else { "static" },
        bundled: package.is_bundled(),
        location: package.location.to_string(),
        enabled: plugin.enabled,
        status: plugin.status,
        stale: snapshot.is_stale(plugin),
        rights: RightsView { asked, granted, pending: asked.difference(granted).collect() },
        settings: package.manifest.settings.as_ref().map(|declared| {
            let is_set = |name: &str| plugin.settings.secrets.iter().any(|secret| secret.name == name);
            SettingsView {
                schema: &declared.schema,
                secrets: declared.secrets.keys().map(|n| (n.as_str(), is_set(n))).collect(),
            }
        }),
        problems: snapshot.problems(plugin),
    }
}

pub(super) async fn list(_: Administrator, State(app): State<App>, Query(paging): Query<Paging>) -> Response {
    let snapshot = app.runtime.snapshot();
    paging.page(snapshot.registry.plugins.iter(), |plugin| view(&snapshot, plugin))
}

pub(super) async fn show(_: Administrator, State(app): State<App>, Segment(id): Segment) -> Result<Response, Problem> {
    current(&app, &id)
}

fn current(app: &App, id: &str) -> Result<Response, Problem> {
    Ok(Json(view(&app.runtime.snapshot(), &*app.runtime.plugin(id)?)).into_response())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Update {
    enabled: bool,
}

pub(super) async fn update(
    _: Administrator,
    State(app): State<App>,
    Segment(id): Segment,
    JsonBody(update): JsonBody<Update>,
) -> Result<Response, Problem> {
    let plugin = app.runtime.plugin(&id)?;
    app.runtime.set_enabled(&plugin, update.enabled).await?;
    current(&app, plugin.id().as_str())
}

/// The rights are spelled out, so that a reload cannot slip one in between the operator's look and their approval.
#[derive(Deserialize)]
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
    current(&app, plugin.id().as_str())
}

pub(super) async fn logs(_: Administrator, State(app): State<App>, Segment(id): Segment) -> Result<Response, Problem> {
    Ok(Json(json!({ "items": app.runtime.snapshot().log(&*app.runtime.plugin(&id)?) })).into_response())
}
