//! What a supervisor, a load balancer and Prometheus ask.

use axum::{
    Json, Router,
    extract::State,
    http::{StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use serde_json::{Value, json};

use crate::{problem::Problem, roles::Authenticated, router::App};

pub(crate) fn routes() -> Router<App> {
    Router::new().route("/healthz", get(async || ok())).route("/readyz", get(readiness)).route("/metrics", get(metrics))
}

fn ok() -> Json<Value> {
    Json(json!({ "status": "ok" }))
}

async fn readiness(State(app): State<App>) -> Result<Json<Value>, Problem> {
    let is_draining = app.access.draining.is_cancelled() || app.shutdown.is_cancelled();
    let obstacle = if is_draining { Some("the host is draining") } else { app.runtime.unreadiness().await };
    obstacle.map_or_else(|| Ok(ok()), |cause| Err(Problem(StatusCode::SERVICE_UNAVAILABLE, cause.into())))
}

// Not the extractor `Administrator`, which reads the database: metrics matter most while that is failing.
async fn metrics(Authenticated(caller): Authenticated, State(app): State<App>) -> Result<impl IntoResponse, Problem> {
    if !caller.administrator {
        return Err(Problem::forbidden("only an administrator may do this"));
    }
    let page = app.runtime.metrics(caller.operator && app.path_prefix().is_empty());
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], page))
}
