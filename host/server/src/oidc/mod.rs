//! Sign-in through an OpenID Connect provider: access tokens for MCP and REST, and a browser flow for the console.

mod access_token;
mod claims;
mod console;
mod keys;
mod provider;
mod resource;

use std::{net::IpAddr, sync::Arc};

pub(crate) use access_token::expiry_of;
use axum::Router;
pub use claims::ClaimRules;
pub(crate) use claims::Person;
use mortise_runtime::{
    Error,
    model::{Digest, Origin, Role},
};
use provider::Provider;
use url::Url;

use crate::{problem::Problem, router::App};

/// The provider, and how this host is known to it.
pub struct OidcSettings {
    /// Exactly as the provider's tokens spell it.
    pub issuer: String,
    /// Where clients reach this host. It is also the audience of access tokens.
    pub public_url: Origin,
    /// Further audiences, for a provider that does not take a resource's URL as one.
    pub audiences: Vec<String>,
    /// What clients and the console ask for.
    pub scopes: Vec<String>,
    pub claims: ClaimRules,
    /// Without it the console offers no sign-in through the provider.
    pub console: Option<ConsoleClient>,
}

/// The client that is registered for the console.
pub struct ConsoleClient {
    pub id: String,
    pub secret: Option<String>,
    /// What the button calls the provider.
    pub label: String,
}

/// Checks who the provider says that people are.
pub struct Oidc {
    settings: OidcSettings,
    provider: Arc<Provider>,
}

impl Oidc {
    /// Fetches the provider's keys in the background, so a provider that is down holds nothing up.
    pub fn start(settings: OidcSettings) -> Result<Self, Error> {
        let OidcSettings { issuer, public_url, audiences, scopes, claims, console } = &settings;
        let is_scope = |scope: &String| scope.bytes().all(|b| b.is_ascii_graphic() && !b"\"\\".contains(&b));
        let fault = if !is_protected(issuer) || issuer.contains(['?', '#']) {
            "the issuer must be an https URL with no query, or an http one on loopback"
        } else if !is_protected(&public_url.to_string()) {
            "the public URL must be https, or on loopback, since tokens travel to it"
        } else if console.as_ref().is_some_and(|client| audiences.contains(&client.id)) {
            "an audience cannot be the console's client id, or ID tokens would pass for access tokens"
        } else if claims.default_role == Some(Role::Administrator) {
            "the default role cannot be administrator; map a claim's value to that role"
        } else if !scopes.iter().all(is_scope) {
            "a scope is printable ASCII with no space, quote or backslash"
        } else {
            return Ok(Self { provider: Provider::start(issuer.clone()), settings });
        };
        Err(Error::Refused(fault.into()))
    }

    /// Changes with whatever decides who someone is and what they may do.
    pub(crate) fn fingerprint(&self) -> String {
        let OidcSettings { issuer, claims, .. } = &self.settings;
        Digest::of(serde_json::json!([issuer, claims]).to_string().as_bytes()).to_string()[..32].into()
    }
}

pub(crate) fn routes() -> Router<App> {
    resource::routes().merge(console::routes())
}

pub(crate) fn configured(app: &App) -> Result<&Oidc, Problem> {
    app.access
        .oidc
        .as_deref()
        .ok_or_else(|| Problem::not_found("this host has no identity provider; see --oidc-issuer"))
}

/// Whether nobody on the network can read or change what is sent to `url`.
fn is_protected(url: &str) -> bool {
    let is_loopback = |host: &str| {
        host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
    };
    let Ok(url) = Url::parse(url) else { return false };
    Origin::of_anonymous(&url).is_some() && (url.scheme() == "https" || url.host_str().is_some_and(is_loopback))
}

/// An OAuth `error` parameter, fit to show. Anyone can make a link that has one, so free text is dropped.
pub(crate) fn error_code(error: Option<&str>) -> &str {
    let is_code = |error: &&str| error.len() <= 40 && error.bytes().all(|b| b.is_ascii_lowercase() || b == b'_');
    error.filter(is_code).unwrap_or("no code")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_trusted_only_on_loopback() {
        let protected = ["https://id.acme.example/x", "http://localhost:1", "http://127.0.0.1", "http://[::1]:1"];
        assert!(protected.into_iter().all(is_protected));
        let open = ["http://id.acme.example", "http://localhost.acme.example", "https://a:b@acme.example", "file:///"];
        assert!(!open.into_iter().any(is_protected));
    }
}
