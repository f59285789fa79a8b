use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{Request, State},
    http::{HeaderValue, Method, StatusCode, Uri},
    middleware::map_request_with_state,
    routing::get,
};
use mortise_runtime::Runtime;
use serde_json::json;
use tokio_util::sync::CancellationToken;
use tower_http::cors::{AllowHeaders, AllowMethods, Any, CorsLayer};

use crate::{Access, api, mcp, problem::Problem};

pub(crate) type App = Arc<Shared>;

pub(crate) struct Shared {
    pub runtime: Runtime,
    pub access: Access,
    pub shutdown: CancellationToken,
    pub in_flight: mcp::InFlight,
}

/// Every HTTP route. Cancelling `shutdown` ends the streams that would otherwise stay open for ever.
pub fn router(runtime: Runtime, access: Access, shutdown: CancellationToken) -> Router {
    let origins: Vec<HeaderValue> =
        access.origins.iter().filter_map(|origin| origin.to_string().parse().ok()).collect();
    let app = Arc::new(Shared { runtime, access, shutdown, in_flight: mcp::InFlight::default() });
    let alive = get(async || Json(json!({ "status": "ok" })));
    let mut router = Router::new()
        .route("/healthz", alive.clone())
        .route("/readyz", alive)
        .merge(api::routes())
        .merge(mcp::routes())
        .fallback(async |uri: Uri| Problem::not_found(format!("there is no route {}", uri.path())))
        .method_not_allowed_fallback(async |method: Method| {
            Problem(StatusCode::METHOD_NOT_ALLOWED, format!("this route does not take {method}"))
        })
        .layer(map_request_with_state(app.clone(), check_site));
    if !origins.is_empty() {
        let cors = CorsLayer::new().allow_origin(origins).expose_headers(Any);
        router = router
            .layer(cors.allow_methods(AllowMethods::mirror_request()).allow_headers(AllowHeaders::mirror_request()));
    }
    router.with_state(app)
}

async fn check_site(State(app): State<App>, request: Request) -> Result<Request, Problem> {
    app.access.check_site(request.uri(), request.headers())?;
    Ok(request)
}
