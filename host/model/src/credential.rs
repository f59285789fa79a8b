//! A manifest's `credential`: what each person brings to the plugin's service. The doc comments are also advice.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Digest, Origin, Plugin, manifest::Runtime, settings::origin_named};

/// Each person calls with a credential of their own: {"kind": "apiKey"} or {"kind": "oauth"}.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct CredentialDeclaration {
    pub kind: CredentialKind,
    /// Tells people where to get one, as a string of at most 1,000 characters.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 1000))]
    pub description: Option<String>,
    /// Where a Wasm plugin's requests carry it: an origin, or the name of one of the settings' "addresses".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// The name of the header that carries an API key. By default it is "Authorization".
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern("^[A-Za-z0-9_-]{1,100}$"))]
    pub header: Option<String>,
    /// What comes before the key in the header, such as "Token ". By default "Bearer " in Authorization, else nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern("^[ -~]{0,100}$"))]
    pub prefix: Option<String>,
    /// The name of the query parameter that carries an API key, in place of a header.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 100))]
    pub query: Option<String>,
    /// The URL of the OAuth sign-in page, for a service that does not publish it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub authorization_url: Option<String>,
    /// The URL of the OAuth token endpoint. It goes with "authorizationUrl".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_url: Option<String>,
}

/// "apiKey" for one that people paste, or "oauth" for one that they get by signing in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum CredentialKind {
    ApiKey,
    Oauth,
}

impl CredentialDeclaration {
    pub fn header(&self) -> &str {
        self.header.as_deref().unwrap_or("authorization")
    }

    pub fn prefix(&self) -> &str {
        let usual = if self.header().eq_ignore_ascii_case("authorization") { "Bearer " } else { "" };
        self.prefix.as_deref().unwrap_or(usual)
    }

    pub fn token_origin(&self) -> Option<Origin> {
        Origin::of_anonymous(&Url::parse(self.token_url.as_ref()?).ok()?)
    }
}

/// A plugin's wish for personal credentials, as it stands under today's settings.
pub struct WantedCredential<'a> {
    pub declared: &'a CredentialDeclaration,
    /// `None` while the setting that names it is unset.
    pub origin: Option<Origin>,
    address: Option<&'a str>,
}

impl WantedCredential<'_> {
    /// The service's URL, or a Wasm plugin's origin.
    pub fn address(&self) -> Option<String> {
        self.address.map(Into::into).or_else(|| self.origin.as_ref().map(Origin::to_string))
    }

    /// Changes with where and how a credential would be sent. One that was given under another is not used.
    pub fn binding(&self) -> [u8; 32] {
        let CredentialDeclaration { kind, header, prefix, query, authorization_url, token_url, .. } = self.declared;
        let terms = (self.address(), kind, header, prefix, query, authorization_url, token_url);
        Digest::of(&serde_json::to_vec(&terms).expect("strings serialise")).0
    }
}

impl Plugin {
    /// `None` unless each person calls it with a credential of their own.
    pub fn wanted_credential(&self) -> Option<WantedCredential<'_>> {
        let manifest = &self.package.manifest;
        let (declared, runtime) = (manifest.credential.as_ref()?, manifest.runtime.as_ref()?);
        let origin = match runtime {
            Runtime::Wasm(_) => declared.origin.as_ref().and_then(|name| origin_named(name, &self.settings.values)),
            Runtime::Http(_) | Runtime::Mcp(_) => runtime.origin(),
        };
        Some(WantedCredential { declared, origin, address: runtime.address() })
    }
}
