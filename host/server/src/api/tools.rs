//! Listing and calling tools.

use axum::{
    Json,
    extract::{FromRequest, Request, State},
    response::Response,
};
use mortise_runtime::{
    History, Snapshot,
    model::{
        Caller, Effect, PluginId, PointId, Tool, ToolResult,
        http::{HttpConfig, Parameter, ResponseField},
    },
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{
    Query, Segment,
    filter::{Filter, PluginType},
    page::Paging,
    patch::{etag, tagged},
};
use crate::{
    body::JsonBody,
    problem::Problem,
    roles::{Administrator, Authenticated, caller_of},
    router::App,
};

/// A tool as its callers see it.
#[derive(Serialize, JsonSchema)]
#[serde(rename = "Tool", rename_all = "camelCase")]
pub(super) struct View<'a> {
    /// It stays the same when the tool is renamed, and can be called like a name.
    id: &'a str,
    /// The canonical name, "<plugin id>__<tool>".
    name: &'a str,
    wire_name: &'a str,
    plugin: &'a PluginId,
    r#type: PluginType,
    title: &'a str,
    description: &'a str,
    icon: Option<&'a str>,
    input_schema: &'a Map<String, Value>,
    output_schema: Option<&'a Map<String, Value>>,
    effect: EffectView,
    /// The point through which it was contributed.
    point: Option<&'a PointId>,
    /// Whether it is bound to a view, which `POST /apps/open` gives.
    has_app: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename = "ToolEffect")]
struct EffectView {
    kind: Effect,
    /// "enforced" by the sandbox, or only "declared".
    guarantee: &'static str,
}

/// A tool as its plugin declares it. Its "name" is the plugin's own name for it.
#[derive(Serialize, JsonSchema)]
#[serde(rename = "DeclaredTool", rename_all = "camelCase")]
pub(super) struct Declared<'a> {
    #[serde(flatten)]
    tool: View<'a>,
    canonical_name: &'a str,
    enabled: bool,
    http_config: Option<&'a HttpConfig>,
    params_schema: &'a [Parameter],
    response_schema: &'a [ResponseField],
    /// Whether its MCP server says that it changes nothing, which counts once `readOnlyHint:<name>` is granted.
    read_only_hint: bool,
    organisation: &'a str,
    #[serde(flatten)]
    history: Option<&'a History>,
    etag: String,
}

fn view(tool: &Tool) -> View<'_> {
    View {
        id: &tool.id,
        name: &tool.canonical_name,
        wire_name: &tool.wire_name,
        plugin: tool.plugin.id(),
        r#type: PluginType::of(&tool.plugin),
        title: tool.title(),
        description: &tool.spec.declaration.description,
        icon: tool.spec.declaration.icon.as_deref(),
        input_schema: &tool.spec.published_input,
        output_schema: tool.spec.published_output.as_deref(),
        effect: EffectView { kind: tool.effect, guarantee: tool.guarantee() },
        point: tool.point.as_ref(),
        has_app: tool.spec.binding.resource_uri.is_some(),
    }
}

fn declared<'a>(app: &'a App, snapshot: &'a Snapshot, tool: &'a Tool) -> Declared<'a> {
    let declaration = &tool.spec.declaration;
    let history =
        snapshot.definition(&tool.plugin).and_then(|definition| definition.tool_histories.get(tool.spec.key()));
    Declared {
        tool: View { name: tool.name(), ..view(tool) },
        canonical_name: &tool.canonical_name,
        enabled: tool.enabled,
        http_config: declaration.http_config.as_ref(),
        params_schema: &declaration.params_schema,
        response_schema: &declaration.response_schema,
        read_only_hint: tool.spec.hints_readonly(),
        organisation: app.runtime.organisation(),
        history,
        etag: etag(history, tool.enabled),
    }
}

/// The shape in which a model API takes its tools.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum ToolFormat {
    Anthropic,
    /// Chat Completions.
    Openai,
    OpenaiResponses,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename = "ListedTool", untagged)]
pub(super) enum Listed<'a> {
    Plain(View<'a>),
    /// With "format".
    ForModel(#[schemars(with = "Map<String, Value>")] Value),
}

fn for_model(tool: &Tool, format: ToolFormat) -> Value {
    let (name, description) = (&tool.wire_name, &tool.spec.declaration.description);
    let mut schema = Map::clone(&tool.spec.published_input);
    // OpenAI refuses an object schema without it.
    schema.entry("properties").or_insert_with(|| json!({}));
    match format {
        ToolFormat::Anthropic => json!({ "name": name, "description": description, "input_schema": schema }),
        ToolFormat::Openai => {
            json!({ "type": "function", "function": { "name": name, "description": description, "parameters": schema } })
        }
        // This API would otherwise take the schema as strict, and make every argument required.
        ToolFormat::OpenaiResponses => {
            json!({ "type": "function", "name": name, "description": description, "parameters": schema, "strict": false })
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Selection {
    plugin: Option<PluginId>,
    /// Gives each item in a model API's own shape instead.
    format: Option<ToolFormat>,
}

pub(super) async fn list(
    Authenticated(caller): Authenticated,
    State(app): State<App>,
    Query(paging): Query<Paging>,
    Query(filter): Query<Filter>,
    Query(selection): Query<Selection>,
) -> Response {
    app.runtime.await_listings().await;
    let snapshot = app.runtime.snapshot();
    let tools = snapshot.registry.tools.iter().filter(|tool| tool.is_open_to(&caller) && filter.admits_tool(tool));
    let wanted = tools.filter(|tool| selection.plugin.as_ref().is_none_or(|id| id == tool.plugin.id()));
    paging.page(wanted, |tool| match selection.format {
        Some(format) => Listed::ForModel(for_model(tool, format)),
        None => Listed::Plain(view(tool)),
    })
}

pub(super) async fn list_declared(
    _: Administrator,
    State(app): State<App>,
    Segment(id): Segment,
    Query(paging): Query<Paging>,
    Query(filter): Query<Filter>,
) -> Result<Response, Problem> {
    app.runtime.await_listings().await;
    let snapshot = app.runtime.snapshot();
    let tools = snapshot.registry.tools_of(snapshot.plugin(&id)?).iter().filter(|tool| filter.admits_tool(tool));
    Ok(paging.page(tools, |tool| declared(&app, &snapshot, tool)))
}

pub(super) async fn show(
    _: Administrator,
    State(app): State<App>,
    Segment((id, tool)): Segment<(String, String)>,
) -> Result<Response, Problem> {
    current(&app, &id, &tool)
}

/// One of a plugin's tools, by its stable id or its own name.
pub(super) fn find<'a>(snapshot: &'a Snapshot, plugin: &str, tool: &str) -> Result<&'a Tool, Problem> {
    let tools = snapshot.registry.tools_of(snapshot.plugin(plugin)?);
    let found = tools.iter().find(|found| found.id == tool).or_else(|| tools.iter().find(|found| found.name() == tool));
    Ok(found.ok_or_else(|| Problem::not_found(format!("{plugin} has no tool {tool:?}")))?)
}

/// The tool as it is now, with its ETag.
pub(super) fn current(app: &App, plugin: &str, tool: &str) -> Result<Response, Problem> {
    let snapshot = app.runtime.snapshot();
    let view = declared(app, &snapshot, find(&snapshot, plugin, tool)?);
    Ok(tagged(view.etag.clone(), view))
}

pub(super) async fn call(
    State(app): State<App>,
    Segment(name): Segment,
    request: Request,
) -> Result<Json<ToolResult>, Problem> {
    call_tool(&app, caller_of(request.extensions()), &name, request).await
}

/// The tool that this path calls, if its name needs no decoding.
pub(crate) fn called_tool(path: &str) -> Option<&str> {
    let name = path.strip_prefix("/api/v1/tools/")?.strip_suffix("/call")?;
    (!name.is_empty() && !name.contains(['/', '%'])).then_some(name)
}

pub(crate) async fn call_tool(
    app: &App,
    sender: Result<Caller, Problem>,
    name: &str,
    request: Request,
) -> Result<Json<ToolResult>, Problem> {
    let (caller, JsonBody(arguments)) = (sender?, JsonBody::from_request(request, app).await?);
    app.runtime.call(&caller, name, arguments).await.map(Json).map_err(Problem::not_found)
}
