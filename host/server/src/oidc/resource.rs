//! Tells a client where to sign in: the metadata of RFC 9728, and the challenge that points to it.

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderValue, Uri, header},
    response::Response,
    routing::get,
};
use serde_json::{Value, json};

use super::{Oidc, configured};
use crate::{prefix, problem::Problem, router::App};

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";

pub(super) fn routes() -> Router<App> {
    Router::new().route(WELL_KNOWN, get(metadata)).route(&format!("{WELL_KNOWN}/{{*path}}"), get(metadata))
}

/// Each MCP endpoint is a resource of its own, since clients compare it with the URL that they were given.
fn is_mcp(path: &str) -> bool {
    let path = prefix::without(path);
    path == "/mcp" || path.starts_with("/mcp/")
}

async fn metadata(State(app): State<App>, uri: Uri) -> Result<Json<Value>, Problem> {
    let (settings, path) = (&configured(&app)?.settings, &uri.path()[WELL_KNOWN.len()..]);
    if !path.is_empty() && !is_mcp(path) {
        return Err(Problem::not_found(format!("{path} is not a resource of its own; see {WELL_KNOWN}")));
    }
    let mut metadata = json!({
        "resource": format!("{}{path}", settings.public_url),
        "resource_name": "Mortise",
        "authorization_servers": [settings.issuer],
        "bearer_methods_supported": ["header"],
    });
    if !settings.scopes.is_empty() {
        metadata["scopes_supported"] = json!(settings.scopes);
    }
    Ok(Json(metadata))
}

impl Oidc {
    /// Completes the challenge of a reply that has one. `path` is the request's, as it was sent.
    pub(crate) fn challenge(&self, response: &mut Response, path: &str, had_token: bool) {
        let Some(challenge) = response.headers_mut().get_mut(header::WWW_AUTHENTICATE) else { return };
        let resource = if is_mcp(path) && !path.contains(['"', '\\']) { path } else { "" };
        let mut text = format!(r#"Bearer resource_metadata="{}{WELL_KNOWN}{resource}""#, self.settings.public_url);
        if !self.settings.scopes.is_empty() {
            text += &format!(r#", scope="{}""#, self.settings.scopes.join(" "));
        }
        if had_token {
            text += r#", error="invalid_token""#;
        }
        if let Ok(complete) = HeaderValue::try_from(text) {
            *challenge = complete;
        }
    }
}
