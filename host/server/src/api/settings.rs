use axum::{Json, extract::State};
use serde_json::{Map, Value};

use super::Segment;
use crate::{body::JsonBody, problem::Problem, roles::Administrator, router::App};

type Values = Map<String, Value>;

/// Only what an operator gave, and no secret or mask, so that it can be sent back as it is.
pub(super) async fn show(
    _: Administrator,
    State(app): State<App>,
    Segment(id): Segment,
) -> Result<Json<Values>, Problem> {
    Ok(Json(app.runtime.settings(&*app.runtime.plugin(&id)?).await))
}

pub(super) async fn replace(
    _: Administrator,
    State(app): State<App>,
    Segment(id): Segment,
    JsonBody(values): JsonBody<Values>,
) -> Result<Json<Values>, Problem> {
    let plugin = app.runtime.plugin(&id)?;
    app.runtime.set_settings(&plugin, values).await?;
    Ok(Json(app.runtime.settings(&plugin).await))
}
