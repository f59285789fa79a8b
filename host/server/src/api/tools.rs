use axum::{Json, extract::State, response::Response};
use mortise_runtime::model::{Effect, PluginId, PointId, Tool, ToolResult};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Query, Segment, page::Paging};
use crate::{access::Authenticated, body::JsonBody, problem::Problem, router::App};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct View<'a> {
    name: &'a str,
    wire_name: &'a str,
    plugin: &'a PluginId,
    title: &'a str,
    description: &'a str,
    input_schema: &'a Map<String, Value>,
    output_schema: Option<&'a Map<String, Value>>,
    effect: EffectView,
    point: Option<&'a PointId>,
}

#[derive(Serialize)]
struct EffectView {
    kind: Effect,
    guarantee: &'static str,
}

fn view(tool: &Tool) -> View<'_> {
    View {
        name: &tool.canonical_name,
        wire_name: &tool.wire_name,
        plugin: tool.plugin.id(),
        title: tool.title(),
        description: &tool.spec.declaration.description,
        input_schema: &tool.spec.published_input,
        output_schema: tool.spec.published_output.as_deref(),
        effect: EffectView { kind: tool.effect, guarantee: tool.guarantee() },
        point: tool.point.as_ref(),
    }
}

#[derive(Deserialize)]
pub(super) struct Filter {
    plugin: Option<PluginId>,
}

pub(super) async fn list(
    Authenticated(caller): Authenticated,
    State(app): State<App>,
    Query(paging): Query<Paging>,
    Query(filter): Query<Filter>,
) -> Response {
    let snapshot = app.runtime.snapshot();
    let tools = snapshot.registry.tools.iter().filter(|tool| tool.is_open_to(&caller));
    let wanted = tools.filter(|tool| filter.plugin.as_ref().is_none_or(|id| id == tool.plugin.id()));
    paging.page(wanted, |tool| view(tool))
}

pub(super) async fn call(
    Authenticated(caller): Authenticated,
    State(app): State<App>,
    Segment(name): Segment,
    JsonBody(arguments): JsonBody<Value>,
) -> Result<Json<ToolResult>, Problem> {
    app.runtime.call(&caller, &name, arguments).await.map(Json).map_err(Problem::not_found)
}
