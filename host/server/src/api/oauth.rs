//! Signing in to the server of an MCP plugin.

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, header},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Query, Segment};
use crate::{problem::Problem, roles::Administrator, router::App};

pub(super) const CALLBACK: &str = "/auth/callback";

#[derive(Deserialize, JsonSchema)]
pub(super) struct Return {
    /// The origin at which the browser reaches this host, if that is not the one that this request names.
    origin: Option<mortise_runtime::model::Origin>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct SignIn {
    /// The page to open in a browser, within ten minutes.
    url: String,
    /// Where the browser is sent afterwards. A client registered by hand must allow it.
    redirect_uri: String,
}

pub(super) async fn begin(
    _: Administrator,
    State(app): State<App>,
    Segment(id): Segment,
    Query(Return { origin }): Query<Return>,
    headers: HeaderMap,
) -> Result<Json<SignIn>, Problem> {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    // Behind a proxy, only a browser's `Origin` knows the scheme.
    let own = || {
        text(header::HOST).map(|host| match text(header::ORIGIN) {
            Some(origin) if origin.strip_prefix("https://") == Some(host) => origin.into(),
            _ => format!("http://{host}"),
        })
    };
    let origin = origin.map(|origin| origin.to_string()).or_else(own);
    let origin = origin.ok_or_else(|| Problem::bad_request("give this host's address as the parameter `origin`"))?;
    let redirect_uri = format!("{origin}{}{CALLBACK}", app.path_prefix());
    let url = app.runtime.begin_sign_in(&*app.runtime.plugin(&id)?, &redirect_uri).await?;
    Ok(Json(SignIn { url, redirect_uri }))
}

#[derive(Deserialize)]
pub(super) struct Callback {
    #[serde(default)]
    state: String,
    code: Option<String>,
    iss: Option<String>,
    error: Option<String>,
}

/// The browser has no token. It is trusted for `state`, which only the administrator was given and which works once.
pub(super) async fn finish(State(app): State<App>, Query(callback): Query<Callback>) -> Result<String, Problem> {
    let Some(code) = &callback.code else {
        // Anyone can make such a link, so no free text from it is shown.
        let is_code = |error: &String| error.len() <= 40 && error.bytes().all(|b| b.is_ascii_lowercase() || b == b'_');
        let error = callback.error.filter(is_code).unwrap_or_else(|| "no code".into());
        return Err(Problem::bad_request(format!("the authorization server did not grant access ({error})")));
    };
    let plugin = app.runtime.finish_sign_in(&callback.state, code, callback.iss.as_deref()).await?;
    crate::audit::record_sign_in(&app.runtime, "", &format!("OAuth, to the server of {plugin}")).await?;
    Ok(format!("Mortise is signed in to {plugin}. You can close this page.\n"))
}
