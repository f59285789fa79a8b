//! The origin that views run under. It serves one page, which holds a view's frame, and knows nothing of the host.

use std::future::ready;

use axum::{
    extract::Request,
    http::{HeaderMap, HeaderName, Uri, header, uri::Authority},
    response::{IntoResponse, Response},
};
use mortise_runtime::model::{Limits, Origin, apps::Csp};
use serde_json::Value;
use tokio::net::TcpListener;
use url::form_urlencoded;

use crate::{connections, problem::Problem};

const PAGE: &str = include_str!("sandbox.html");

/// Where browsers reach [`serve_sandbox`].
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

/// Serves the apps' own listener, for ever.
pub async fn serve_sandbox(listener: TcpListener, limits: Limits) {
    connections::accept(listener, &limits, &Default::default(), |request| ready(page(request.uri()))).await;
}

/// The reply to a request under the apps' name, which must reach no route of the host's.
pub(crate) fn divert(request: &Request, site: Option<&SandboxSite>) -> Option<Response> {
    let Some(SandboxSite::Origin(origin)) = site else { return None };
    let given = authority(request.headers()).or_else(|| request.uri().authority().cloned())?;
    let is_ours = |scheme| format!("{scheme}://{given}").parse().ok().as_ref() == Some(origin);
    ["http", "https"].into_iter().any(is_ours).then(|| page(request.uri()))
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
