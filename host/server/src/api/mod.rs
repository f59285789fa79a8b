//! The REST API under `/api/v1`.

mod approvals;
mod contributions;
mod page;
mod plugins;
mod settings;
mod tokens;
mod tools;

use axum::{
    Router,
    extract::{FromRequestParts, Path},
    http::request::Parts,
    routing::{delete, get, post, put},
};
use serde::de::DeserializeOwned;

use crate::{problem::Problem, router::App};

pub(crate) fn routes() -> Router<App> {
    Router::new()
        .route("/api/v1/plugins", get(plugins::list))
        .route("/api/v1/plugins/{id}", get(plugins::show).patch(plugins::update))
        .route("/api/v1/plugins/{id}/grant", put(plugins::grant))
        .route("/api/v1/plugins/{id}/logs", get(plugins::logs))
        .route("/api/v1/plugins/{id}/settings", get(settings::show).put(settings::replace))
        .route("/api/v1/plugins/{id}/page-token", post(tokens::for_page))
        .route("/api/v1/tokens", get(tokens::list).post(tokens::issue))
        .route("/api/v1/tokens/{id}", delete(tokens::revoke))
        .route("/api/v1/approvals", get(approvals::list))
        .route("/api/v1/approvals/{id}", get(approvals::show).post(approvals::answer))
        .route("/api/v1/tools", get(tools::list))
        .route("/api/v1/tools/{name}/call", post(tools::call))
        .route("/api/v1/points", get(contributions::points))
        .route("/api/v1/contributions", get(contributions::list))
}

/// axum's `Query`, refusing in this API's error format.
struct Query<T>(T);

impl<T: DeserializeOwned> FromRequestParts<App> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, _: &App) -> Result<Self, Problem> {
        Ok(Self(axum::extract::Query::try_from_uri(&request.uri)?.0))
    }
}

/// axum's `Path`, refusing in this API's error format.
struct Segment<T = String>(T);

impl<T: DeserializeOwned + Send> FromRequestParts<App> for Segment<T> {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, app: &App) -> Result<Self, Problem> {
        Ok(Self(Path::from_request_parts(request, app).await?.0))
    }
}
