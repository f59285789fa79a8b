//! Creating, editing, exporting and deleting plugins.

use axum::{
    Json,
    extract::State,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use mortise_runtime::{
    Definition, Error,
    model::{
        Caller, HOST_VERSION, Location, Origin, PluginId,
        manifest::{CredentialDeclaration, Runtime},
    },
    random_key, redirected_secrets,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    Segment,
    filter::PluginType,
    patch::{Entries, Field, IfMatch, etag, require},
    plugins::current,
};
use crate::{body::JsonBody, problem::Problem, roles::Administrator, router::App};

/// A new plugin needs "name", "type", "description", and "url" or an MCP server's "command". In an edit, a key that
/// is left out is kept and a null one is cleared; that also holds inside "headers", "query", "env" and "oauth".
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct PluginFields {
    /// By default it is made from the name. It cannot change.
    id: Option<PluginId>,
    /// It cannot change.
    r#type: Option<PluginType>,
    name: Field<String>,
    description: Field<String>,
    icon: Field<String>,
    sort_order: Field<i32>,
    enabled: Option<bool>,
    /// An HTTP plugin's base URL, or an MCP server's endpoint.
    #[serde(alias = "baseUrl")]
    url: Field<String>,
    headers: Entries,
    query: Entries,
    oauth: Entries,
    credential: Field<CredentialDeclaration>,
    command: Field<String>,
    args: Field<Vec<String>>,
    env: Entries,
    cwd: Field<String>,
    /// The lists "http", of further origins to reach, and "privateHttp", of those on a private network.
    permissions: Entries<Vec<Origin>>,
}

impl PluginFields {
    fn check(&self, kind: PluginType, creating: bool) -> Result<(), Problem> {
        let for_mcp = [&self.command, &self.cwd].iter().any(|field| field.value().is_some())
            || self.env.value().is_some_and(|env| !env.is_empty())
            || self.args.value().is_some_and(|args| !args.is_empty());
        if kind == PluginType::Http && for_mcp {
            return Err(Problem::bad_request("command, args, env and cwd are only for MCP plugins"));
        }
        if kind == PluginType::Mcp && self.query.value().is_some_and(|query| !query.is_empty()) {
            return Err(Problem::bad_request("query is only for HTTP plugins; put it in the url"));
        }
        require("name", &self.name, creating)?;
        require("description", &self.description, creating)?;
        if self.command.value().is_none() { require("url", &self.url, creating) } else { Ok(()) }
    }

    fn apply(&self, manifest: &mut Value) {
        self.name.apply(manifest, "name");
        self.description.apply(manifest, "description");
        self.icon.apply(manifest, "icon");
        self.sort_order.apply(manifest, "sortOrder");
        self.credential.apply(manifest, "credential");
        self.permissions.merge(manifest, "permissions");
        let runtime = &mut manifest["runtime"];
        self.url.apply(runtime, if runtime["kind"] == "http" { "baseUrl" } else { "url" });
        self.command.apply(runtime, "command");
        self.args.apply(runtime, "args");
        self.cwd.apply(runtime, "cwd");
        for (key, entries) in
            [("headers", &self.headers), ("query", &self.query), ("env", &self.env), ("oauth", &self.oauth)]
        {
            entries.merge(runtime, key);
        }
    }

    /// Whoever may edit a plugin may not read its secrets, and so must not send them to a server of their choice.
    fn keep_secrets_in_place(&self, before: &Value, after: &Value) -> Result<(), Problem> {
        let is_given = |map: &str, name: &str| {
            let entries = [("headers", &self.headers), ("query", &self.query), ("oauth", &self.oauth)];
            entries
                .iter()
                .any(|(key, entries)| *key == map && entries.value().is_some_and(|all| all.contains_key(name)))
        };
        let moved = redirected_secrets(before, after).into_iter().filter(|(map, name)| !is_given(map, name));
        let moved: Vec<_> = moved.map(|(map, name)| format!("{map}.{name}")).collect();
        if moved.is_empty() {
            return Ok(());
        }
        let moved = moved.join(", ");
        Err(Problem::bad_request(format!(
            "secrets do not follow a plugin to another origin; enter these again, or clear them: {moved}"
        )))
    }

    /// Whether it touches more than the switch.
    fn edits(&self) -> bool {
        let texts = [&self.name, &self.description, &self.icon, &self.url, &self.command, &self.cwd];
        texts.iter().any(|field| field.is_given())
            || [&self.headers, &self.query, &self.oauth, &self.env].iter().any(|entries| entries.is_given())
            || self.sort_order.is_given()
            || self.args.is_given()
            || self.credential.is_given()
            || self.permissions.is_given()
    }
}

pub(super) fn user_agent() -> String {
    format!("mortise/{HOST_VERSION}")
}

/// An id made of the name's letters and digits, with a random end if that is empty or taken.
pub(super) fn free_id(app: &App, name: &str) -> String {
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut stem = words.join("-").to_lowercase();
    stem.truncate(24);
    match stem.trim_end_matches('-') {
        "" => format!("plugin-{}", &random_key()[..6]),
        stem if app.runtime.plugin(stem).is_ok() => format!("{stem}-{}", &random_key()[..6]),
        stem => stem.into(),
    }
}

pub(super) async fn create(
    Administrator(author): Administrator,
    State(app): State<App>,
    JsonBody(fields): JsonBody<PluginFields>,
) -> Result<Response, Problem> {
    let Some(kind @ (PluginType::Http | PluginType::Mcp)) = fields.r#type else {
        return Err(Problem::bad_request(
            r#"type is required, and is "http" or "mcp"; send a package to /api/v1/packages"#,
        ));
    };
    fields.check(kind, true)?;
    let id = fields
        .id
        .as_ref()
        .map_or_else(|| free_id(&app, fields.name.value().map_or("", String::as_str)), PluginId::to_string);
    let mut manifest = json!({ "id": id, "version": "1.0.0", "runtime": { "kind": kind } });
    if fields.command.value().is_none() {
        manifest["runtime"]["headers"] = json!({ "User-Agent": user_agent() });
    }
    fields.apply(&mut manifest);
    let id = add(&app, &author, manifest, fields.enabled.unwrap_or(true)).await?;
    created(&app, &id)
}

pub(super) async fn add(app: &App, author: &Caller, manifest: Value, enabled: bool) -> Result<PluginId, Problem> {
    let manifest = serde_json::from_value(manifest).map_err(Problem::bad_request)?;
    Ok(app.runtime.create_plugin(Definition::new(manifest, author), enabled).await?)
}

fn created(app: &App, id: &PluginId) -> Result<Response, Problem> {
    Ok((StatusCode::CREATED, [(header::LOCATION, format!("/api/v1/plugins/{id}"))], current(app, id.as_str())?)
        .into_response())
}

pub(super) async fn import(
    Administrator(author): Administrator,
    State(app): State<App>,
    JsonBody(manifest): JsonBody<Map<String, Value>>,
) -> Result<Response, Problem> {
    created(&app, &add(&app, &author, manifest.into(), true).await?)
}

pub(super) async fn export(
    _: Administrator,
    State(app): State<App>,
    Segment(id): Segment,
) -> Result<Json<Value>, Problem> {
    let snapshot = app.runtime.snapshot();
    let package = &snapshot.plugin(&id)?.package;
    let manifest = package.source.parse().map_err(|problem| Problem(StatusCode::CONFLICT, problem.message))?;
    Ok(Json(mortise_runtime::without_secrets(manifest, package.manifest.runtime.as_ref().and_then(Runtime::origin))))
}

pub(super) async fn update(
    Administrator(author): Administrator,
    State(app): State<App>,
    Segment(id): Segment,
    expected: IfMatch,
    JsonBody(fields): JsonBody<PluginFields>,
) -> Result<Response, Problem> {
    let _turn = app.editing.lock().await;
    let snapshot = app.runtime.snapshot();
    let plugin = snapshot.plugin(&id)?;
    if fields.id.as_ref().is_some_and(|id| id != plugin.id())
        || fields.r#type.is_some_and(|t| t != PluginType::of(plugin))
    {
        return Err(Problem(StatusCode::CONFLICT, "a plugin's id and type are fixed once it is created".into()));
    }
    if fields.edits() || snapshot.definition(plugin).is_some() {
        let edit = |definition: &mut Definition| {
            expected.check(&etag(Some(&definition.history), plugin.enabled))?;
            fields.check(PluginType::of(plugin), false)?;
            let before = definition.manifest.clone();
            fields.apply(&mut definition.manifest);
            fields.keep_secrets_in_place(&before, &definition.manifest)?;
            definition.history.touch(&author);
            Ok::<_, Problem>(())
        };
        app.runtime.edit_plugin(plugin.id(), edit).await?;
        if let Some(enabled) = fields.enabled {
            app.runtime.set_enabled(plugin, enabled).await?;
        }
    } else {
        expected.switch(plugin.enabled, fields.enabled, |enabled| app.runtime.set_enabled(plugin, enabled)).await?;
    }
    current(&app, plugin.id().as_str())
}

pub(super) async fn delete(
    _: Administrator,
    State(app): State<App>,
    Segment(id): Segment,
    expected: IfMatch,
) -> Result<StatusCode, Problem> {
    let plugin = app.runtime.plugin(&id)?;
    if matches!(plugin.package.location, Location::Installed { .. }) {
        expected.check(&etag(None, plugin.enabled))?;
        return Ok(app.runtime.uninstall(plugin.id().as_str(), false).await.map(|()| StatusCode::NO_CONTENT)?);
    }
    app.runtime
        .delete_plugin(plugin.id(), |definition| expected.check(&etag(Some(&definition.history), plugin.enabled)))
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

pub(super) async fn restore(
    _: Administrator,
    State(app): State<App>,
    Segment(id): Segment,
) -> Result<Response, Problem> {
    app.runtime.restore_plugin(&id.parse().map_err(|_| Error::UnknownPlugin(id.clone()))?).await?;
    current(&app, &id)
}
