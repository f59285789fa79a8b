//! Checks that a package's `credential` is whole, and suits its runtime.

use url::Url;

use super::Package;
use crate::{
    Origin,
    manifest::{CredentialKind, Runtime},
};

const MANAGED_HEADERS: [&str; 5] = ["host", "content-length", "content-type", "transfer-encoding", "connection"];

impl Package {
    pub(super) fn check_credential(&mut self) {
        let Some(declared) = &self.manifest.credential else { return };
        let runtime = self.manifest.runtime.as_ref();
        let is_wasm = matches!(runtime, Some(Runtime::Wasm(_)));
        let addresses = self.manifest.settings.iter().flat_map(|settings| &settings.addresses);
        let leads_somewhere = |name: &String| name.parse::<Origin>().is_ok() || addresses.clone().any(|a| a == name);
        let urls = [&declared.authorization_url, &declared.token_url];
        let is_url = |text: &String| Url::parse(text).is_ok_and(|url| Origin::of_anonymous(&url).is_some());
        let has_urls = urls.iter().any(|url| url.is_some());
        let shapes_header = declared.header.is_some() || declared.prefix.is_some();
        let is_oauth = declared.kind == CredentialKind::Oauth;
        let faults = [
            (
                !is_wasm && runtime.and_then(Runtime::address).is_none(),
                "only a Wasm plugin, an HTTP plugin or an MCP plugin with a url can use personal credentials",
                r#"remove "credential""#,
            ),
            (
                is_wasm && !declared.origin.as_ref().is_some_and(leads_somewhere),
                "the credential has no origin to go to",
                r#"give "origin", such as "https://api.acme.example" or the name of one of the "addresses""#,
            ),
            (
                !is_wasm && declared.origin.is_some(),
                "this plugin's credentials go to its own address",
                r#"remove "origin""#,
            ),
            (
                is_oauth && (shapes_header || declared.query.is_some()),
                "an OAuth token is always sent as a bearer token",
                r#"remove "header", "prefix" and "query""#,
            ),
            (
                shapes_header && declared.query.is_some(),
                "an API key goes in a header or in the query, not both",
                r#"remove "query", or "header" and "prefix""#,
            ),
            (
                MANAGED_HEADERS.iter().any(|name| declared.header().eq_ignore_ascii_case(name)),
                "that header is set by the host, and cannot carry a key",
                "name the header that the service reads its keys from",
            ),
            (
                !is_oauth && has_urls,
                "an API key needs no sign-in",
                r#"remove "authorizationUrl" and "tokenUrl", or make the kind "oauth""#,
            ),
            (
                is_oauth && has_urls && !urls.iter().all(|url| url.as_ref().is_some_and(is_url)),
                "authorizationUrl and tokenUrl must both be http or https URLs without a password",
                "give both, or neither if the service publishes its OAuth metadata",
            ),
        ];
        for (_, message, help) in faults.into_iter().filter(|(found, ..)| *found) {
            self.reject("/credential", message, help);
        }
    }
}
