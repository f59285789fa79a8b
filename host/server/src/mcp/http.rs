//! Streamable HTTP. Every request is stateless; this adds what the handshake revisions need on top of that.

use std::{convert::Infallible, sync::Arc};

use axum::{
    Json, Router,
    body::Body,
    extract::{Path, Request, State},
    http::{HeaderValue, Method, StatusCode, header, request::Parts},
    response::{
        IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
    routing::any,
};
use futures_util::{StreamExt, stream};
use mortise_runtime::{model::Caller, random_key};
use rmcp::{
    model::{ProtocolVersion, RequestId},
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use serde::Deserialize;

use super::{
    catalogue::{Catalogue, Scope},
    direct,
    handler::Handler,
    in_flight::Session,
};
use crate::{body, problem::Problem, router::App};

const SESSION_ID: &str = "mcp-session-id";

pub(crate) fn routes() -> Router<App> {
    Router::new()
        .route("/mcp", any(whole_host))
        .route("/mcp/compact", any(compact))
        .route("/mcp/plugins/{id}", any(one_plugin))
}

fn caller(app: &App, request: &Request) -> Result<Caller, Problem> {
    if app.access.open_mcp && !request.headers().contains_key(header::AUTHORIZATION) {
        return Ok(Caller::user("anonymous"));
    }
    app.identify(request.headers())
}

async fn whole_host(State(app): State<App>, request: Request) -> Result<Response, Problem> {
    serve(&app, caller(&app, &request)?, Scope::All, request).await
}

async fn compact(State(app): State<App>, request: Request) -> Result<Response, Problem> {
    serve(&app, caller(&app, &request)?, Scope::Compact, request).await
}

async fn one_plugin(State(app): State<App>, Path(id): Path<String>, request: Request) -> Result<Response, Problem> {
    let caller = caller(&app, &request)?;
    serve(&app, caller, Scope::Plugin(app.runtime.plugin(&id)?.id().clone()), request).await
}

async fn serve(app: &App, caller: Caller, scope: Scope, request: Request) -> Result<Response, Problem> {
    let (head, body) = request.into_parts();
    let session = head.headers.get(SESSION_ID).cloned();
    let handler = Handler {
        session: session.map(|id| Session { in_flight: app.in_flight.clone(), user: caller.user.clone(), id }),
        catalogue: Catalogue { runtime: app.runtime.clone(), caller, scope },
        shutdown: app.shutdown.clone(),
    };
    let version = head.headers.get("mcp-protocol-version").map(HeaderValue::as_bytes);
    let handshakes = version.is_none_or(|version| version < ProtocolVersion::V_2026_07_28.as_str().as_bytes());
    match head.method {
        Method::POST => post(handler, head, body).await,
        Method::GET if handshakes => Ok(notices(&handler)),
        Method::DELETE if handshakes => Ok(StatusCode::NO_CONTENT.into_response()),
        _ => Ok((StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "POST")]).into_response()),
    }
}

/// The stream on which a client of a handshake revision hears of changes.
fn notices(handler: &Handler) -> Response {
    let changed = |()| Event::default().data(r#"{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}"#);
    // Some clients do not see the headers until a first byte follows them.
    let events = stream::iter([Event::default().comment("")]).chain(handler.catalogue.changes().map(changed));
    let events = events.map(Ok::<_, Infallible>).take_until(handler.shutdown.clone().cancelled_owned());
    Sse::new(events).keep_alive(KeepAlive::default()).into_response()
}

/// The two messages that concern a session.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    method: String,
    params: Cancellation,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cancellation {
    request_id: Option<RequestId>,
}

async fn post(handler: Handler, mut head: Parts, body: Body) -> Result<Response, Problem> {
    let bytes = body::read(body, handler.catalogue.runtime.limits().request_bytes).await?;
    let text = body::text(&bytes)?;
    if !handler.catalogue.is_compact()
        && let Some(reply) = direct::answer(&handler, &head.headers, &text).await
    {
        return Ok(Json(reply).into_response());
    }

    let envelope: Envelope = serde_json::from_str(&text).unwrap_or_default();
    if let ("notifications/cancelled", Some(session), Some(request)) =
        (envelope.method.as_str(), &handler.session, &envelope.params.request_id)
    {
        session.cancel(request);
    }

    // A bare curl sends neither header. They are no defence here: the Origin check has already turned pages away.
    head.headers.insert(header::ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
    head.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(text.len())
        .disable_allowed_hosts();
    let service =
        StreamableHttpService::new(move || Ok(handler.clone()), Arc::new(NeverSessionManager::default()), config);
    let mut response = Box::pin(service.handle(Request::from_parts(head, Body::from(text.into_owned())))).await;
    if envelope.method == "initialize" && response.status().is_success() {
        response.headers_mut().insert(SESSION_ID, random_key().parse().expect("hexadecimal is a header value"));
    }
    Ok(response.into_response())
}
