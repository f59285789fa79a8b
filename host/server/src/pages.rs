//! `/plugins/<id>/…`: a plugin's health, its static files and its own endpoints.

use std::{borrow::Cow, io};

use axum::{
    Extension, Json, Router,
    body::Body,
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header},
    middleware::map_response,
    response::{IntoResponse, Redirect, Response},
    routing::any,
};
use mortise_runtime::{Busy, HandlerError, model::Digest};
use percent_encoding::percent_decode_str;
use serde_json::json;

use crate::{audit::Recorded, body, problem::Problem, roles::caller_of, router::App};

/// Without `allow-same-origin` a page has an origin of its own, so it can reach nothing of the console's.
const SANDBOX: &str = "sandbox allow-scripts allow-forms allow-modals allow-popups allow-downloads";
/// These would act on the whole site, or loosen the sandbox.
const NOT_A_PLUGINS_TO_SET: [&str; 9] = [
    "set-cookie",
    "clear-site-data",
    "strict-transport-security",
    "alt-svc",
    "service-worker-allowed",
    "www-authenticate",
    "nel",
    // A proxy in front would answer with one of its own files or internal routes.
    "x-accel-redirect",
    "x-sendfile",
];

pub(crate) fn routes() -> Router<App> {
    Router::new().route("/plugins/{*path}", any(serve)).layer(map_response(confine))
}

async fn confine(mut response: Response) -> Response {
    let headers = response.headers_mut();
    // Policies add up, so a plugin's own can only tighten this one.
    headers.append(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(SANDBOX));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

async fn serve(State(app): State<App>, request: Request) -> Result<Response, Problem> {
    let (mut head, body) = request.into_parts();
    let uri = head.uri.clone();
    let below = &uri.path()["/plugins/".len()..];
    let (id, path) = below.split_at(below.find('/').unwrap_or(below.len()));
    let query = uri.query().map_or_else(String::new, |query| format!("?{query}"));
    let snapshot = app.runtime.snapshot();
    let plugin = snapshot.registry.plugin(id);
    let Some(plugin) = plugin.filter(|plugin| snapshot.is_healthy(plugin)).cloned() else {
        let status = if plugin.is_some() { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::NOT_FOUND };
        let hint = plugin
            .filter(|plugin| !plugin.enabled)
            .map(|_| format!(": it is disabled; PATCH /api/v1/plugins/{id} enables it"));
        return Err(Problem(status, format!("no plugin {id:?} is running{}", hint.unwrap_or_default())));
    };

    if matches!(head.method, Method::GET | Method::HEAD) {
        match path {
            // Relative links in the page need the slash.
            "" => return Ok(Redirect::temporary(&format!("{id}/{query}")).into_response()),
            "/healthz" => {
                return Ok(([(header::CACHE_CONTROL, "no-store")], Json(json!({ "status": "ok" }))).into_response());
            }
            _ if plugin.package.manifest.routes.files.is_some() => {
                let index = if path.ends_with('/') { "index.html" } else { "" };
                let name = format!("{}{index}", percent_decode_str(&path[1..]).decode_utf8_lossy());
                let kind = mime_guess::from_path(&name).first_or_octet_stream();
                let has_handler = snapshot.has_handler(plugin.id());
                let file = tokio::task::spawn_blocking(move || snapshot.static_file(&plugin, &name));
                match file.await.expect("reading a file does not panic") {
                    Ok(content) => return Ok(static_file(content, &kind, &head.headers)),
                    Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                        return Err(Problem(
                            StatusCode::INTERNAL_SERVER_ERROR,
                            format!("cannot serve the file: {error}"),
                        ));
                    }
                    Err(_) if has_handler => {}
                    Err(_) => return Err(Problem::not_found(format!("{id} has no file {path}"))),
                }
            }
            _ => {}
        }
    }

    let caller = caller_of(&head.extensions)?;
    head.uri = format!("{}{query}", if path.is_empty() { "/" } else { path }).parse().map_err(Problem::bad_request)?;
    // The guest's request must have a host, which one made in process or over HTTP/2 may lack.
    head.headers.entry(header::HOST).or_insert(HeaderValue::from_static("localhost"));
    let body = body::read(body, &app).await?;
    let reply = app.runtime.handle(&caller, id, Request::from_parts(head, body)).await;
    Ok((Extension(Recorded), reply.map(|response| passed_on(response.map(Body::from_stream))).map_err(refusal))
        .into_response())
}

fn passed_on(mut response: Response) -> Response {
    let forbidden = |name: &&header::HeaderName| {
        NOT_A_PLUGINS_TO_SET.contains(&name.as_str()) || name.as_str().starts_with("access-control-")
    };
    for name in response.headers().keys().filter(forbidden).cloned().collect::<Vec<_>>() {
        response.headers_mut().remove(name);
    }
    response
}

fn static_file(content: Cow<'static, [u8]>, kind: &mime_guess::Mime, request: &HeaderMap) -> Response {
    let tag = format!("\"{}\"", Digest::of(&content));
    let lists = request.get_all(header::IF_NONE_MATCH).iter().filter_map(|list| list.to_str().ok());
    // A proxy that compresses the file marks its tag as weak.
    let mut known = lists.flat_map(|list| list.split(',')).map(|known| known.trim().trim_start_matches("W/"));
    let status =
        if known.any(|known| known == tag || known == "*") { StatusCode::NOT_MODIFIED } else { StatusCode::OK };
    let charset = if kind.type_() == "text" { "; charset=utf-8" } else { "" };
    let headers = [
        (header::CONTENT_TYPE, format!("{kind}{charset}")),
        (header::ETAG, tag),
        (header::CACHE_CONTROL, "no-cache".into()),
    ];
    (status, headers, if status == StatusCode::OK { content } else { Cow::default() }).into_response()
}

fn refusal(error: HandlerError) -> impl IntoResponse {
    let status = match error {
        HandlerError::NotFound(_) => StatusCode::NOT_FOUND,
        HandlerError::Denied(_) => StatusCode::FORBIDDEN,
        HandlerError::Busy(Busy::Rate { .. }) => StatusCode::TOO_MANY_REQUESTS,
        HandlerError::Busy(_) | HandlerError::Unrecorded(_) => StatusCode::SERVICE_UNAVAILABLE,
        _ if error.is_time_out() => StatusCode::GATEWAY_TIMEOUT,
        HandlerError::Unusable(_) | HandlerError::Fault(_) => StatusCode::BAD_GATEWAY,
    };
    let retry = match &error {
        HandlerError::Busy(busy) => Some([(header::RETRY_AFTER, busy.retry_after_ms().div_ceil(1000))]),
        _ => None,
    };
    (retry, Problem(status, error.to_string()))
}
