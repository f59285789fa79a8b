use axum::{Extension, Json, extract::State, http::StatusCode, response::Response};
use mortise_runtime::{
    Token, TokenRequest,
    model::{Effect, Role},
};
use serde::Serialize;

use super::{Query, Segment, page::Paging};
use crate::{
    audit::Summary,
    body::JsonBody,
    problem::Problem,
    roles::{Administrator, Authenticated},
    router::App,
};

#[derive(Serialize, schemars::JsonSchema)]
pub(super) struct Issued {
    token: String,
    #[serde(flatten)]
    record: Token,
}

pub(super) async fn issue(
    _: Administrator,
    State(app): State<App>,
    JsonBody(new): JsonBody<TokenRequest>,
) -> Result<(StatusCode, Extension<Summary>, Json<Issued>), Problem> {
    let (token, record) = app.runtime.issue_token(new).await?;
    let limits = [(record.readonly, ", readonly"), (record.scope.is_some() || record.plugin.is_some(), ", limited")];
    let limits: String = limits.into_iter().filter_map(|(holds, words)| holds.then_some(words)).collect();
    let summary = Summary(format!("token {} for {} as {:?}{limits}", record.id, record.user, record.role));
    Ok((StatusCode::CREATED, Extension(summary), Json(Issued { token, record })))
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
    caller.require_reach(plugin.id()).map_err(Problem::forbidden)?;
    let token = app.runtime.page_token(&caller, plugin.id(), app.access.token);
    Ok(Json(PageToken { url: format!("{}/plugins/{}/#token={token}", app.path_prefix(), plugin.id()), token }))
}

#[derive(Serialize, schemars::JsonSchema)]
pub(super) struct Me {
    user: String,
    organisation: String,
    role: Role,
    readonly: bool,
    /// The only plugins and tools that they may use.
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<Vec<String>>,
    /// Whether they manage the host itself, and may act in any organisation.
    operator: bool,
}

pub(super) async fn me(Authenticated(caller): Authenticated, State(app): State<App>) -> Json<Me> {
    Json(Me {
        user: caller.user.to_string(),
        organisation: app.runtime.organisation().into(),
        role: caller.role(),
        readonly: caller.ceiling == Effect::Readonly,
        scope: caller.scope.as_deref().map(<[_]>::to_vec),
        operator: caller.operator,
    })
}
