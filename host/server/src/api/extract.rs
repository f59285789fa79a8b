use axum::{
    extract::{FromRequestParts, Path},
    http::request::Parts,
};
use serde::de::DeserializeOwned;

use crate::{problem::Problem, router::App};

/// axum's `Query`, refusing in this API's error format.
pub(super) struct Query<T>(pub T);

impl<T: DeserializeOwned> FromRequestParts<App> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, _: &App) -> Result<Self, Problem> {
        Ok(Self(axum::extract::Query::try_from_uri(&request.uri)?.0))
    }
}

/// axum's `Path`, refusing in this API's error format.
pub(super) struct Segment<T = String>(pub T);

impl<T: DeserializeOwned + Send> FromRequestParts<App> for Segment<T> {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, app: &App) -> Result<Self, Problem> {
        Ok(Self(Path::from_request_parts(request, app).await?.0))
    }
}
