//! What the console needs to show apps.

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, StatusCode},
    response::Response,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use mortise_runtime::{
    decode_text,
    model::{
        Caller, PluginId, ToolResult,
        apps::{Audience, Csp, Entrypoint, MIME_TYPE, is_view_type},
    },
    random_key,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Object, Page, Paging, Query, Routes};
use crate::{
    apps::view::{Handle, Identity, Request, View, max_file_bytes, on_disk},
    body::JsonBody,
    problem::Problem,
    roles::Authenticated,
    router::App,
};

const LISTED_FILES: usize = 200;

pub(super) fn routes(api: &mut Routes) {
    api.add("GET /apps", "listApps", list, "List the tools that have entrypoints")
        .query::<Paging>()
        .ok::<Page<Listed>>();
    api.add("POST /apps/files", "findAppFiles", files, "Find the shared files that a tool opens")
        .body::<Search>()
        .ok::<Found>();
    api.add("POST /apps/open", "openApp", open, "Get a tool's view; null if it has none")
        .body::<Opening>()
        .ok::<Option<Opened>>();
    api.add("POST /apps/launch", "launchApp", launch, "Call a view's tool as an entrypoint")
        .body::<Identity>()
        .ok::<ToolResult>();
    api.add("POST /apps/relay", "relayAppRequest", relay, "Answer a request of a view")
        .body::<Relayed>()
        .ok::<Object>();
    api.add("POST /apps/etag", "getAppFileEtag", etag, "Read the ETag of a view's file")
        .body::<Identity>()
        .ok::<String>();
}

#[derive(Serialize, JsonSchema)]
#[serde(rename = "App")]
struct Listed<'a> {
    /// The tool's canonical name.
    tool: &'a str,
    plugin: &'a PluginId,
    title: &'a str,
    entrypoints: &'a [Entrypoint],
}

async fn list(Authenticated(caller): Authenticated, State(app): State<App>, Query(paging): Query<Paging>) -> Response {
    let (snapshot, caller) = (app.runtime.snapshot(), Caller { audience: Audience::Any, ..caller });
    let tools = snapshot.registry.tools.iter().filter(|tool| {
        let binding = &tool.spec.binding;
        !binding.entrypoints.is_empty() && binding.resource_uri.is_some() && tool.is_open_to(&caller)
    });
    paging.page(tools, |tool| Listed {
        tool: &tool.canonical_name,
        plugin: tool.plugin.id(),
        title: tool.title(),
        entrypoints: &tool.spec.binding.entrypoints,
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "AppFileSearch", deny_unknown_fields)]
struct Search {
    tool: String,
    /// Part of a path, in any case.
    #[serde(default)]
    query: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename = "AppFiles")]
struct Found {
    paths: Vec<String>,
    /// False if there may be more.
    complete: bool,
}

async fn files(
    Authenticated(caller): Authenticated,
    State(app): State<App>,
    JsonBody(Search { tool, query }): JsonBody<Search>,
) -> Result<Json<Found>, Problem> {
    let (view, query) = (View::verify(app.clone(), caller, Identity { tool, file: None }).await?, query.to_lowercase());
    view.may_use_files()?;
    let wanted = move |path: &str| view.opens(path) && path.to_lowercase().contains(&query);
    let (mut paths, searched_all) = on_disk(move || Ok(app.access.shared_folders.search(wanted))).await?;
    let complete = searched_all && paths.len() <= LISTED_FILES;
    paths.truncate(LISTED_FILES);
    Ok(Json(Found { paths, complete }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "AppOpening", deny_unknown_fields)]
struct Opening {
    /// Either name of a tool, or its stable id.
    tool: String,
    /// For a file entrypoint: a shared folder's name, and the path in there.
    file: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename = "OpenedApp", rename_all = "camelCase")]
struct Opened {
    view: Identity,
    plugin: PluginId,
    /// The plugin's own name for the tool.
    name: String,
    title: String,
    input_schema: Object,
    /// What an entrypoint's tool is called with.
    entry_arguments: Object,
    html: String,
    /// The page that holds the view, on another origin and under the view's CSP.
    frame_url: String,
    /// The domains that the CSP allows.
    #[schemars(with = "Object")]
    csp: Value,
    /// What the view asks for, such as "camera".
    permissions: Vec<String>,
    prefers_border: bool,
    max_file_bytes: usize,
}

async fn open(
    Authenticated(caller): Authenticated,
    State(app): State<App>,
    headers: HeaderMap,
    JsonBody(Opening { tool, file }): JsonBody<Opening>,
) -> Result<Json<Option<Opened>>, Problem> {
    let file = file.map(|path| Handle { path, uri: format!("mortise-file://{}", random_key()) });
    let identity = Identity { tool, file };
    let view = View::verify(app.clone(), caller, identity.clone()).await?;
    let tool = &view.tool;
    let Some(uri) = &tool.spec.binding.resource_uri else { return Ok(Json(None)) };
    let site = app.access.sandbox.as_ref().ok_or_else(|| Problem::not_found("this host has no origin for apps"))?;

    let resource = view.read_resource(uri).await?;
    let mut contents = resource["contents"].as_array().into_iter().flatten();
    let unusable = || Problem(StatusCode::BAD_GATEWAY, format!("the view {uri:?} has no text of the type {MIME_TYPE}"));
    let content =
        contents.find(|content| content["mimeType"].as_str().is_some_and(is_view_type)).ok_or_else(unusable)?;
    let decoded = || Some(decode_text(&BASE64_STANDARD.decode(content["blob"].as_str()?).ok()?).ok()?.into_owned());
    let html = content["text"].as_str().map(String::from).or_else(decoded).ok_or_else(unusable)?;

    // A server may describe its view with the content, or only in its list.
    let listed = tool.plugin.offer().resources.iter().find(|item| item.get("uri").is_some_and(|known| known == uri));
    let ui = content["_meta"].get("ui").or_else(|| listed?.get("_meta")?.get("ui")).unwrap_or(&Value::Null);
    let csp = Csp::read(&ui["csp"]);
    Ok(Json(Some(Opened {
        view: identity,
        plugin: tool.plugin.id().clone(),
        name: tool.name().into(),
        title: tool.title().into(),
        input_schema: Object::clone(&tool.spec.published_input),
        entry_arguments: view.entry_arguments(),
        html,
        frame_url: site.page_url(&headers, &csp),
        csp: csp.to_json(),
        permissions: ui["permissions"].as_object().into_iter().flat_map(Object::keys).cloned().collect(),
        prefers_border: ui["prefersBorder"] != false,
        max_file_bytes: max_file_bytes(&app),
    })))
}

async fn launch(
    Authenticated(caller): Authenticated,
    State(app): State<App>,
    JsonBody(view): JsonBody<Identity>,
) -> Result<Json<ToolResult>, Problem> {
    View::verify(app, caller, view).await?.launch().await.map(Json)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "RelayedAppRequest", deny_unknown_fields)]
struct Relayed {
    view: Identity,
    request: Request,
}

async fn relay(
    Authenticated(caller): Authenticated,
    State(app): State<App>,
    JsonBody(Relayed { view, request }): JsonBody<Relayed>,
) -> Result<Json<Value>, Problem> {
    View::verify(app, caller, view).await?.answer(request).await.map(Json)
}

async fn etag(
    Authenticated(caller): Authenticated,
    State(app): State<App>,
    JsonBody(view): JsonBody<Identity>,
) -> Result<Json<String>, Problem> {
    View::verify(app, caller, view).await?.file_etag().await.map(Json)
}
