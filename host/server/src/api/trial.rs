use std::time::Instant;

use axum::{Json, extract::State};
use mortise_runtime::{
    RequestPreview,
    model::{Caller, ToolResult, apps::Audience},
};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Segment;
use crate::{body::JsonBody, problem::Problem, roles::Administrator, router::App};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Trial {
    /// Null unless it is an HTTP tool and the arguments make a request.
    request: Option<RequestPreview>,
    result: ToolResult,
    duration_ms: f64,
}

pub(super) async fn run(
    Administrator(caller): Administrator,
    State(app): State<App>,
    Segment(name): Segment,
    JsonBody(arguments): JsonBody<Value>,
) -> Result<Json<Trial>, Problem> {
    // An administrator tries tools as a person, so those meant for views run too.
    let caller = Caller { audience: Audience::Any, ..caller };
    let call = app.runtime.prepare(&caller, &name).map_err(Problem::not_found)?;
    let (request, start) = (call.preview(&arguments), Instant::now());
    let result = call.run(arguments).await;
    Ok(Json(Trial { request, result, duration_ms: start.elapsed().as_secs_f64() * 1e3 }))
}
