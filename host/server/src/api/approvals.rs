use std::sync::Arc;

use axum::{Extension, Json, extract::State, http::StatusCode, response::Response};
use mortise_runtime::Approval;
use serde::Deserialize;

use super::{Query, Segment, page::Paging};
use crate::{audit::Summary, body::JsonBody, problem::Problem, roles::Authenticated, router::App};

fn not_pending(id: &str) -> Problem {
    Problem::not_found(format!(
        "no approval {id:?} is waiting for you; it may have been answered, or its call has ended"
    ))
}

pub(super) async fn list(
    Authenticated(caller): Authenticated,
    State(app): State<App>,
    Query(paging): Query<Paging>,
) -> Result<Response, Problem> {
    Ok(paging.page(app.runtime.approvals().pending(&caller, None).await?.iter(), |approval| approval))
}

pub(super) async fn show(
    Authenticated(caller): Authenticated,
    State(app): State<App>,
    Segment(id): Segment,
) -> Result<Json<Arc<Approval>>, Problem> {
    let found = app.runtime.approvals().pending(&caller, Some(&id)).await?.pop();
    found.map(Json).ok_or_else(|| not_pending(&id))
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Answer {
    approve: bool,
}

pub(super) async fn answer(
    Authenticated(caller): Authenticated,
    State(app): State<App>,
    Segment(id): Segment,
    JsonBody(answer): JsonBody<Answer>,
) -> Result<(StatusCode, Extension<Summary>, ()), Problem> {
    let summary = Summary(if answer.approve { "approved" } else { "declined" }.into());
    app.runtime
        .approvals()
        .answer(&caller, &id, answer.approve)
        .await?
        .then_some((StatusCode::NO_CONTENT, Extension(summary), ()))
        .ok_or_else(|| not_pending(&id))
}
