use std::time::Duration;

use axum::{Json, extract::State, http::StatusCode, response::Response};
use mortise_runtime::{Token, model::PluginId};
use serde::{Deserialize, Serialize};

use super::{Query, Segment, page::Paging};
use crate::{
    access::{Administrator, Authenticated},
    body::JsonBody,
    problem::Problem,
    router::App,
};

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct NewToken {
    user: String,
    plugin: Option<PluginId>,
    expires_in_seconds: Option<u32>,
}

#[derive(Serialize, schemars::JsonSchema)]
pub(super) struct Issued {
    token: String,
    #[serde(flatten)]
    record: Token,
}

pub(super) async fn issue(
    _: Administrator,
    State(app): State<App>,
    JsonBody(new): JsonBody<NewToken>,
) -> Result<(StatusCode, Json<Issued>), Problem> {
    let lifetime = new.expires_in_seconds.map(|seconds| Duration::from_secs(seconds.into()));
    let (token, record) = app.runtime.issue_token(&new.user, new.plugin, lifetime).await?;
    Ok((StatusCode::CREATED, Json(Issued { token, record })))
}

pub(super) async fn list(_: Administrator, State(app): State<App>, Query(paging): Query<Paging>) -> Response {
    paging.page(app.runtime.tokens().iter(), |token| token)
}

pub(super) async fn revoke(
    _: Administrator,
    State(app): State<App>,
    Segment(id): Segment,
) -> Result<StatusCode, Problem> {
    let existed = app.runtime.revoke_token(&id).await?;
    if existed { Ok(StatusCode::NO_CONTENT) } else { Err(Problem::not_found(format!("there is no token {id:?}"))) }
}

#[derive(Serialize, schemars::JsonSchema)]
pub(super) struct PageToken {
    token: String,
    /// The plugin's front page. A fragment reaches its script but no server's log.
    url: String,
}

pub(super) async fn for_page(
    Authenticated(caller): Authenticated,
    State(app): State<App>,
    Segment(id): Segment,
) -> Result<Json<PageToken>, Problem> {
    if caller.plugin.is_some() {
        return Err(Problem::forbidden("a token that is limited to a plugin cannot make another"));
    }
    let plugin = app.runtime.plugin(&id)?;
    let token = app.runtime.page_token(&caller, plugin.id());
    Ok(Json(PageToken { url: format!("/plugins/{}/#token={token}", plugin.id()), token }))
}
