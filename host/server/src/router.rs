use std::sync::Arc;

use axum::{
    Json, Router,
    body::Body,
    extract::{Request, State},
    http::{HeaderValue, Method, StatusCode, Uri, request::Parts},
    middleware::map_request_with_state,
    routing::get,
};
use mortise_runtime::Runtime;
use serde_json::json;
use tokio_util::sync::CancellationToken;
use tower_http::cors::{AllowHeaders, AllowMethods, AllowOrigin, Any, CorsLayer};

use crate::{
    Access, access::is_open_to_pages, api, apps, body::Drained, console, mcp, pages, problem::Problem, sign_in,
};

pub(crate) type App = Arc<Shared>;

pub(crate) struct Shared {
    pub runtime: Runtime,
    pub access: Access,
    pub shutdown: CancellationToken,
    /// Held during an edit, so that nothing changes between the check of an ETag and the write.
    pub editing: tokio::sync::Mutex<()>,
    pub sessions: Arc<mcp::Sessions>,
}

/// Every HTTP route. Cancelling `shutdown` ends the streams that would otherwise stay open for ever.
pub fn router(runtime: Runtime, access: Access, shutdown: CancellationToken) -> Router {
    let (cors, sandbox) = (cors(&access), access.sandbox.clone());
    let cross_site = !access.origins.is_empty();
    let app = Arc::new(Shared { runtime, access, shutdown, editing: Default::default(), sessions: Arc::default() });
    let alive = get(async || Json(json!({ "status": "ok" })));
    // The layer costs time on every request, so `/mcp` has it only when some other site may call it.
    let mcp = if cross_site { mcp::routes().layer(cors.clone()) } else { mcp::routes() };
    let routes = Router::new()
        .route("/healthz", alive.clone())
        .route("/readyz", alive)
        .merge(api::routes())
        .merge(pages::routes())
        // Before the layer, or it would replace the layer's answers to preflight requests.
        .method_not_allowed_fallback(async |method: Method| {
            Problem(StatusCode::METHOD_NOT_ALLOWED, format!("this route does not take {method}"))
        })
        .layer(cors)
        .merge(mcp)
        .merge(console::routes())
        .merge(sign_in::routes())
        .fallback(async |uri: Uri| Problem::not_found(format!("there is no route {}", uri.path())))
        .layer(map_request_with_state(app.clone(), check_site))
        .with_state(app);
    apps::sandbox::divert(routes, sandbox)
}

fn cors(access: &Access) -> CorsLayer {
    let allowed: Vec<String> = access.origins.iter().map(ToString::to_string).collect();
    let allows = move |origin: &HeaderValue, request: &Parts| {
        allowed.iter().any(|allowed| origin == allowed) || (origin == "null" && is_open_to_pages(request.uri.path()))
    };
    let cors = CorsLayer::new().allow_origin(AllowOrigin::predicate(allows)).expose_headers(Any);
    cors.allow_methods(AllowMethods::mirror_request()).allow_headers(AllowHeaders::mirror_request())
}

async fn check_site(State(app): State<App>, request: Request) -> Result<Request, Problem> {
    let request = request.map(|body| Body::new(Drained(body)));
    app.access.check_site(request.uri(), request.headers())?;
    Ok(request)
}
