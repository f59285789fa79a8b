//! The origin that views run under. It serves one page, which holds a view's frame, and knows nothing of the host.

use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderMap, HeaderName, Uri, header, uri::Authority},
    middleware::{Next, from_fn_with_state},
    response::{IntoResponse, Response},
};
use mortise_runtime::model::{Origin, apps::Csp};
use serde_json::Value;
use url::form_urlencoded;

use crate::problem::Problem;

const PAGE: &str = include_str!("sandbox.html");

/// Where browsers reach [`sandbox_router`].
#[derive(Clone, Debug)]
pub enum SandboxSite {
    /// This port of whichever name the console was opened under.
    Port(u16),
    /// An origin that leads to a listener of its own, or to the main one with its name in `Host`.
    Origin(Origin),
}

fn authority(headers: &HeaderMap) -> Option<Authority> {
    Authority::try_from(headers.get(header::HOST)?.as_bytes()).ok()
}

impl SandboxSite {
    fn origin(&self, headers: &HeaderMap) -> String {
        match self {
            Self::Origin(origin) => origin.to_string(),
            Self::Port(port) => {
                format!("http://{}:{port}", authority(headers).as_ref().map_or("localhost", Authority::host))
            }
        }
    }

    /// The page for a view with this policy, for a console that sent these headers.
    pub(crate) fn page_url(&self, headers: &HeaderMap, csp: &Csp) -> String {
        let query =
            form_urlencoded::Serializer::new(String::new()).append_pair("csp", &csp.to_json().to_string()).finish();
        format!("{}/?{query}", self.origin(headers))
    }

    /// What the console's own policy must allow frames from.
    pub(crate) fn frame_source(&self, headers: &HeaderMap) -> String {
        let origin = self.origin(headers);
        match self {
            // A policy cannot spell an IPv6 address, and nothing in a name may end the directive.
            Self::Port(port) if origin.contains(|c: char| !c.is_ascii_alphanumeric() && !".-:/".contains(c)) => {
                format!("http://*:{port}")
            }
            _ => origin,
        }
    }
}

/// The routes of the apps' own listener.
pub fn sandbox_router() -> Router {
    Router::new().fallback(async |uri: Uri| page(&uri))
}

/// Keeps every route of `host` from requests under the apps' name.
pub(crate) fn divert(host: Router, site: Option<SandboxSite>) -> Router {
    let Some(SandboxSite::Origin(origin)) = site else { return host };
    let by_name = async |State(origin): State<Origin>, request: Request, next: Next| {
        let given = authority(request.headers()).or_else(|| request.uri().authority().cloned());
        let is_ours =
            |scheme| given.iter().any(|site| format!("{scheme}://{site}").parse().ok().as_ref() == Some(&origin));
        if ["http", "https"].into_iter().any(is_ours) { page(request.uri()) } else { next.run(request).await }
    };
    host.layer(from_fn_with_state(origin, by_name))
}

/// The view's frame inherits this page's policies, and `frame-src` also keeps that frame from navigating away.
fn page(uri: &Uri) -> Response {
    if uri.path() != "/" {
        return Problem::not_found("this origin serves only the frame of apps").into_response();
    }
    let declared = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).find(|(key, _)| key == "csp");
    let declared: Value = declared.and_then(|(_, json)| serde_json::from_str(&json).ok()).unwrap_or_default();
    let csp = Csp::read(&declared);
    let (policy, allowlist) = (csp.header(), csp.connection_allowlist());
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, policy.as_str()),
        (HeaderName::from_static("connection-allowlist"), allowlist.as_str()),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_DNS_PREFETCH_CONTROL, "off"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, PAGE).into_response()
}
