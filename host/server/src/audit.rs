//! Records administration and refusals for every route, so that no handler has to remember to.

use axum::{
    extract::Request,
    http::{Method, StatusCode, Uri, header, request::Parts},
    response::{IntoResponse, Response},
};
use mortise_runtime::{
    Runtime,
    audit::{Entry, Kind, Outcome},
    model::{Caller, PluginId, Right},
};

use crate::{problem::Problem, router::Site};

/// In a response's extensions: what was changed, where the path does not say. It never holds a secret.
#[derive(Clone)]
pub(crate) struct Summary(pub String);

/// In a response's extensions: the plugin that was changed, where the path does not say.
#[derive(Clone)]
pub(crate) struct Subject(pub PluginId);

/// For a [`Summary`]. A command line may hold a secret, so it is left out.
pub(crate) fn approved<'a>(rights: impl IntoIterator<Item = &'a Right>) -> String {
    let name = |right: &Right| if matches!(right, Right::Command(_)) { "command".into() } else { right.to_string() };
    format!("approved [{}]", rights.into_iter().map(name).collect::<Vec<_>>().join(", "))
}

/// In a response's extensions: the call pipeline has recorded this request.
#[derive(Clone)]
pub(crate) struct Recorded;

/// Any request that is not a read is administration, but for these. They read, or their calls are recorded as calls.
fn is_administration(method: &Method, path: &str) -> bool {
    let Some(path) = path.strip_prefix("/api/v1/").filter(|_| !method.is_safe()) else { return false };
    match path.split_once('/') {
        Some(("tools", rest)) => !matches!(rest.split_once('/'), Some((_, "call" | "trial"))),
        Some(("apps", "files" | "open" | "launch" | "relay" | "etag")) => false,
        _ => true,
    }
}

fn plugin_in(path: &str) -> Option<PluginId> {
    let path = path.trim_start_matches("/api/v1");
    path.strip_prefix("/plugins/").or(path.strip_prefix("/packages/"))?.split('/').next()?.parse().ok()
}

fn is_refusal(status: StatusCode) -> bool {
    matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS)
}

/// Neither the query nor the message is kept, since they may hold a secret or an argument.
fn note_refusal(runtime: &Runtime, user: Option<&str>, method: &Method, uri: &Uri, status: StatusCode) {
    let plugin = plugin_in(uri.path());
    runtime.audit().note(Entry {
        outcome: Outcome::Denied,
        user: user.unwrap_or_default(),
        plugin: plugin.as_ref().map_or("", PluginId::as_str),
        action: &format!("{method} {}", uri.path()),
        reason: &format!("HTTP {status}"),
        ..Entry::default()
    });
}

/// Records a refusal that is made before any route is chosen.
pub(crate) fn refuse(runtime: &Runtime, user: Option<&str>, request: &Parts, problem: Problem) -> Problem {
    note_refusal(runtime, user, &request.method, &request.uri, problem.0);
    problem
}

/// Passes a request to its organisation's routes.
pub(crate) async fn serve(site: &Site, sender: Result<Caller, Problem>, request: Request) -> Response {
    let user = sender.as_ref().ok().map(|caller| caller.user.clone());
    let (method, uri) = (request.method().clone(), request.uri().clone());
    let sender = match sender {
        // Boxed, so that it does not weigh on every tool call.
        Ok(caller) if is_administration(&method, uri.path()) => {
            return Box::pin(administer(site, caller, request)).await.into_response();
        }
        other => other,
    };
    let response = site.route(sender, request).await;
    if is_refusal(response.status()) && response.extensions().get::<Recorded>().is_none() {
        note_refusal(&site.app.runtime, user.as_deref(), &method, &uri, response.status());
    }
    response
}

async fn administer(site: &Site, caller: Caller, request: Request) -> Result<Response, Problem> {
    let path = request.uri().path();
    let (action, plugin) = (format!("{} {path}", request.method()), plugin_in(path));
    let mut act = site.app.runtime.begin_change(Kind::Administration, &caller, action, plugin).await?;
    let response = site.route(Ok(caller), request).await;
    let status = response.status();
    let (outcome, reason) = match status.as_u16() {
        ..=399 => (Outcome::Ok, summary(&response).unwrap_or_default()),
        _ => (if is_refusal(status) { Outcome::Denied } else { Outcome::Error }, format!("HTTP {status}")),
    };
    if let Some(Subject(plugin)) = response.extensions().get() {
        act.concerns(plugin.clone());
    }
    act.end(outcome, reason).await;
    Ok(response)
}

fn summary(response: &Response) -> Option<String> {
    let created = || Some(format!("created {}", response.headers().get(header::LOCATION)?.to_str().ok()?));
    response.extensions().get().map(|Summary(text)| text.clone()).or_else(created)
}

/// Durably records a sign-in. The entrance cannot, because the request has no token yet.
pub(crate) async fn record_sign_in(runtime: &Runtime, user: &str, way: &str) -> Result<(), Problem> {
    runtime.audit().note(Entry {
        kind: Kind::Administration,
        user,
        action: "sign in",
        reason: way,
        ..Entry::default()
    });
    Ok(runtime.audit().flush().await?)
}
