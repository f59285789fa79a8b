use std::sync::Arc;

use axum::{
    Router,
    extract::Request,
    http::header,
    http::{HeaderValue, Method, StatusCode, Uri, request::Parts},
    response::{IntoResponse, Response},
};
use mortise_runtime::{
    Runtime,
    model::{Caller, organisation},
};
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;
use tower_http::cors::{AllowHeaders, AllowMethods, AllowOrigin, Any, CorsLayer};

use crate::{
    Access, access::is_open_to_pages, api, console, mcp, pages, prefix, probes, problem::Problem, roles::Sender,
    sign_in,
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

impl Shared {
    /// What a path needs before it to reach this organisation without a token.
    pub fn path_prefix(&self) -> String {
        match self.runtime.organisation() {
            organisation::DEFAULT => self.access.mount.clone(),
            name => format!("{}{}{name}", self.access.mount, prefix::START),
        }
    }
}

/// One organisation's routes.
pub(crate) struct Site {
    pub app: App,
    routes: Router,
}

impl Site {
    pub fn new(runtime: Runtime, access: Access, shutdown: CancellationToken) -> Arc<Self> {
        let sessions = mcp::Sessions::shared_with(runtime.peers());
        let app = Arc::new(Shared { runtime, access, shutdown, editing: Default::default(), sessions });
        Arc::new(Self { routes: routes(app.clone()), app })
    }

    /// Tool calls are most requests, and routing costs a tenth of one. Those that no page sent go straight to their handlers.
    pub async fn route(&self, sender: Result<Caller, Problem>, mut request: Request) -> Response {
        if request.method() == Method::POST && !request.headers().contains_key(header::ORIGIN) {
            if request.uri().path() == mcp::WHOLE_HOST {
                return mcp::whole_host(&self.app, sender, request).await.into_response();
            }
            if let Some(name) = api::called_tool(request.uri().path()).map(String::from) {
                return api::call_tool(&self.app, sender, &name, request).await.into_response();
            }
        }
        request.extensions_mut().insert(Sender(sender));
        let Ok(response) = self.routes.clone().oneshot(request).await;
        response
    }
}

fn routes(app: App) -> Router {
    let (cors, cross_site) = (cors(&app.access), !app.access.origins.is_empty());
    // The layer costs time on every request, so `/mcp` has it only when some other site may call it.
    let mcp = if cross_site { mcp::routes().layer(cors.clone()) } else { mcp::routes() };
    Router::new()
        .merge(probes::routes())
        .merge(api::routes())
        .merge(pages::routes())
        .merge(crate::oidc::routes())
        // Before the layer, or it would replace the layer's answers to preflight requests.
        .method_not_allowed_fallback(async |method: Method| {
            Problem(StatusCode::METHOD_NOT_ALLOWED, format!("this route does not take {method}"))
        })
        .layer(cors)
        .merge(mcp)
        .merge(console::routes())
        .merge(sign_in::routes())
        .fallback(async |uri: Uri| Problem::not_found(format!("there is no route {}", uri.path())))
        .with_state(app)
}

fn cors(access: &Access) -> CorsLayer {
    let allowed: Vec<String> = access.origins.iter().map(ToString::to_string).collect();
    let allows = move |origin: &HeaderValue, request: &Parts| {
        allowed.iter().any(|allowed| origin == allowed) || (origin == "null" && is_open_to_pages(request.uri.path()))
    };
    let cors = CorsLayer::new().allow_origin(AllowOrigin::predicate(allows)).expose_headers(Any);
    cors.allow_methods(AllowMethods::mirror_request()).allow_headers(AllowHeaders::mirror_request())
}
