//! Who may ask, and whether a web page could be asking in their name.

use std::{net::IpAddr, sync::Arc};

use axum::http::{HeaderMap, Uri, header, uri::Authority};
use mortise_runtime::model::{Digest, Origin};
use subtle::ConstantTimeEq;
use tokio_util::sync::CancellationToken;

use crate::{Identity, Oidc, SandboxSite, SharedFolders, problem::Problem, sign_in::SignInCode};

/// Who may use the HTTP routes.
#[derive(Clone)]
pub struct Access {
    pub(crate) token: Digest,
    /// Issues the code of a link that signs the administrator in to the console.
    pub sign_in: SignInCode,
    /// Asked in turn about a request that has none of Mortise's own tokens.
    pub identities: Vec<Arc<dyn Identity>>,
    /// Asked about a bearer token that none of them knows.
    pub oidc: Option<Arc<Oidc>>,
    /// Where browsers reach this host, if a request's own `Host` does not say.
    pub public_url: Option<Origin>,
    /// Opens the `/mcp` routes, and nothing else, to requests without a token, as an ordinary user.
    pub open_mcp: bool,
    /// The names that `Host` may have besides loopback ones. `None` allows any, and leaves all to the token.
    pub hosts: Option<Vec<String>>,
    /// The origins of other sites whose pages may send requests.
    pub origins: Vec<Origin>,
    /// The path that an application mounts the router under, such as `/mortise`.
    pub mount: String,
    /// Where the frames of apps come from. Without it the console shows none.
    pub sandbox: Option<SandboxSite>,
    /// What the users of the operator's own organisation may open in apps.
    pub shared_folders: SharedFolders,
    /// Once it is cancelled, `/readyz` fails, while requests are still served.
    pub draining: CancellationToken,
}

impl Access {
    /// Requires the administrator's token, a loopback `Host` and no foreign `Origin`.
    pub fn new(administrator_token: &str) -> Self {
        let token = Digest::of(administrator_token.as_bytes());
        Self {
            token,
            sign_in: SignInCode::default(),
            identities: Vec::new(),
            oidc: None,
            public_url: None,
            open_mcp: false,
            hosts: Some(Vec::new()),
            origins: Vec::new(),
            mount: String::new(),
            sandbox: None,
            shared_folders: SharedFolders::default(),
            draining: CancellationToken::new(),
        }
    }

    pub(crate) fn is_administrators(&self, token: &str) -> bool {
        Digest::of(token.as_bytes()).0.ct_eq(&self.token.0).into()
    }

    /// Refuses a name that a foreign site has pointed at this machine, and a request from a foreign page.
    pub(crate) fn check_site(&self, uri: &Uri, headers: &HeaderMap) -> Result<(), Problem> {
        let given = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        let authority =
            given.as_ref().or(uri.authority()).ok_or_else(|| Problem::bad_request("the request has no Host"))?;
        let host = authority.host();
        let loopback = host.eq_ignore_ascii_case("localhost")
            || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
        if !loopback && self.hosts.as_ref().is_some_and(|hosts| !hosts.iter().any(|h| h.eq_ignore_ascii_case(host))) {
            return Err(Problem::forbidden(format!("the Host {host:?} is not allowed; see --allow-host")));
        }
        for origin in headers.get_all(header::ORIGIN) {
            let text = origin.to_str().unwrap_or_default();
            let own = text.split_once("://").is_some_and(|(_, site)| site.eq_ignore_ascii_case(authority.as_str()));
            // A sandboxed page has no origin to show. The entrance holds it to its plugin's token.
            let page = text == "null" && is_open_to_pages(uri.path());
            if !page && !text.parse().is_ok_and(|origin| own || self.origins.contains(&origin)) {
                return Err(Problem::forbidden(format!("the Origin {text:?} is not allowed; see --allow-origin")));
            }
        }
        Ok(())
    }
}

pub(crate) fn is_open_to_pages(path: &str) -> bool {
    path.starts_with("/plugins/")
        || path == "/api/v1/tools"
        || (path.starts_with("/api/v1/tools/") && path.ends_with("/call"))
}
