//! Signing in to a plugin's service: for all of an MCP plugin's callers, or for one person.

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use mortise_runtime::model::{Caller, Digest, Origin, PluginId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Query, Segment};
use crate::{cookie, oidc::error_code, problem::Problem, roles::Administrator, router::App};

pub(super) const CALLBACK: &str = "/auth/callback";

#[derive(Deserialize, JsonSchema)]
pub(super) struct Return {
    /// The origin at which the browser reaches this host, if that is not the one that this request names.
    origin: Option<Origin>,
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
    Query(back): Query<Return>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    start(&app, &id, None, back, &headers).await
}

pub(super) async fn start(
    app: &App,
    id: &str,
    user: Option<&str>,
    Return { origin }: Return,
    headers: &HeaderMap,
) -> Result<Response, Problem> {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    // Behind a proxy, only a browser's `Origin` knows the scheme.
    let own = || {
        text(header::HOST).map(|host| match text(header::ORIGIN) {
            Some(origin) if origin.strip_prefix("https://") == Some(host) => origin.into(),
            _ => format!("http://{host}"),
        })
    };
    let origin = origin.as_ref().or(app.access.public_url.as_ref()).map(Origin::to_string).or_else(own);
    let origin = origin.ok_or_else(|| Problem::bad_request("give this host's address as the parameter `origin`"))?;
    let redirect_uri = format!("{origin}{}{CALLBACK}", app.path_prefix());
    let (url, state) = app.runtime.begin_sign_in(&app.runtime.plugin(id)?, user, &redirect_uri).await?;
    let mark = user.map(|_| cookie::set(&cookie_name(&state), "begun", origin.starts_with("https:")));
    Ok((mark, Json(SignIn { url, redirect_uri })).into_response())
}

/// The name is the proof: whoever starts a sign-in knows it, but cannot put it in another person's browser.
fn cookie_name(state: &str) -> String {
    format!("connect-{}", &Digest::of(state.as_bytes()).to_string()[..32])
}

#[derive(Deserialize)]
pub(super) struct Callback {
    #[serde(default)]
    state: String,
    code: Option<String>,
    iss: Option<String>,
    error: Option<String>,
}

impl Callback {
    async fn finish(&self, app: &App) -> Result<(), Problem> {
        let Some(code) = &self.code else {
            let error = error_code(self.error.as_deref());
            return Err(Problem::bad_request(format!("the authorization server did not grant access ({error})")));
        };
        Ok(app.runtime.finish_sign_in(&self.state, code, self.iss.as_deref()).await?)
    }
}

/// The browser has no token. It is trusted for `state`, which only the one who began was given and which works once.
///
/// A person's sign-in must also end in the browser that began it. Otherwise they could send its link to a colleague,
/// and get the colleague's account.
pub(super) async fn finish(
    State(app): State<App>,
    Query(callback): Query<Callback>,
    headers: HeaderMap,
) -> Result<String, Problem> {
    let mortise_runtime::SignIn { plugin, user } = app.runtime.sign_in(&callback.state)?;
    let began_here =
        [true, false].iter().any(|&secure| cookie::get(&headers, &cookie_name(&callback.state), secure).is_some());
    if user.is_some() && callback.code.is_some() && !began_here {
        return Err(Problem::forbidden(format!(
            "this browser did not start the sign-in. If you started it yourself, send this page's address as \
             callbackUrl in PUT /api/v1/plugins/{plugin}/credential. Give the address to nobody else"
        )));
    }
    callback.finish(&app).await?;
    let user = user.unwrap_or_default();
    crate::audit::record_sign_in(&app.runtime, &user, &format!("OAuth, to the server of {plugin}")).await?;
    Ok(format!("Mortise is signed in to {plugin}. You can close this page.\n"))
}

/// Finishes the caller's own sign-in, from the address that their browser ended at.
pub(super) async fn finish_for(app: &App, caller: &Caller, plugin: &PluginId, url: &str) -> Result<(), Problem> {
    let url = url.trim().parse().map_err(|_| Problem::bad_request("callbackUrl is not a URL"))?;
    let callback: Callback = axum::extract::Query::try_from_uri(&url)?.0;
    let begun = app.runtime.sign_in(&callback.state)?;
    if begun.user.as_deref() != Some(&caller.user) || begun.plugin != *plugin {
        return Err(Problem::forbidden(format!("this is not your sign-in to {plugin}")));
    }
    callback.finish(app).await
}
