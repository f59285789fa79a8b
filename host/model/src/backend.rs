//! A manifest's `runtime`: what runs the plugin's tools. The doc comments are also the checker's advice.

use std::{collections::BTreeMap, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Digest, Location, Origin, Right, Secret};

/// Headers whose values are never secret.
const PUBLIC_HEADERS: [&str; 4] = ["user-agent", "accept", "accept-language", "content-type"];
const CREDENTIAL_WORDS: [&str; 10] =
    ["auth", "key", "token", "secret", "pass", "cookie", "sig", "credential", "session", "appid"];

/// What runs the plugin's tools: {"kind": "wasm", "component": "plugin.wasm"}, {"kind": "http", "baseUrl": URL},
/// {"kind": "mcp", "url": URL} or {"kind": "mcp", "command": PROGRAM}. A plugin without it is static.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Runtime {
    Wasm(WasmComponent),
    Http(HttpService),
    Mcp(McpServer),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WasmComponent {
    /// The path of a WebAssembly component inside the plugin's folder, such as "plugin.wasm".
    pub component: String,
    /// An object of OAuth client settings for a personal credential, such as "clientId" and "scope".
    #[serde(default, skip_serializing_if = "Values::is_empty")]
    pub oauth: Values,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct HttpService {
    /// The http or https URL that each tool's path is added to.
    pub base_url: String,
    /// An object of the headers that every request carries.
    #[serde(default)]
    pub headers: Values,
    /// An object of the query parameters that every request carries.
    #[serde(default, skip_serializing_if = "Values::is_empty")]
    pub query: Values,
    /// An object of OAuth client settings for a personal credential, such as "clientId" and "scope".
    #[serde(default, skip_serializing_if = "Values::is_empty")]
    pub oauth: Values,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct McpServer {
    /// The http or https URL of a Streamable HTTP server. Give this or "command".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// An object of the headers that every request carries.
    #[serde(default, skip_serializing_if = "Values::is_empty")]
    pub headers: Values,
    /// An object of OAuth client settings, each a string, such as "clientId", "clientSecret" and "scope".
    #[serde(default, skip_serializing_if = "Values::is_empty")]
    pub oauth: Values,
    /// The program of a stdio server, without its arguments. It runs outside the sandbox, once approved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// A list of the program's arguments, each a string.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// An object of the program's environment variables. It inherits none of the host's secrets.
    #[serde(default, skip_serializing_if = "Values::is_empty")]
    pub env: Values,
    /// The program's working folder, as a string. By default it is the plugin's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
}

/// Names with values that may be secret, so debug output shows only the names.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
pub struct Values(pub BTreeMap<String, String>);

impl Values {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the value of `name` in the runtime's `map`, such as "headers", may be shown.
    pub fn is_public(map: &str, name: &str) -> bool {
        map == "headers" && PUBLIC_HEADERS.iter().any(|public| public.eq_ignore_ascii_case(name))
    }
}

impl fmt::Debug for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

impl Runtime {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Wasm(_) => "wasm",
            Self::Http(_) => "http",
            Self::Mcp(_) => "mcp",
        }
    }

    /// The URL that the host sends this plugin's calls to.
    pub fn address(&self) -> Option<&str> {
        match self {
            Self::Wasm(_) => None,
            Self::Http(service) => Some(&service.base_url),
            Self::Mcp(server) => server.url.as_deref(),
        }
    }

    /// The origin of the address, if that is a usable URL.
    pub fn origin(&self) -> Option<Origin> {
        Origin::of_anonymous(&Url::parse(self.address()?).ok()?)
    }

    pub fn headers(&self) -> impl Iterator<Item = (&String, &String)> {
        let headers = match self {
            Self::Wasm(_) => None,
            Self::Http(service) => Some(&service.headers.0),
            Self::Mcp(server) => Some(&server.headers.0),
        };
        headers.into_iter().flatten()
    }

    pub fn oauth(&self) -> &Values {
        match self {
            Self::Wasm(wasm) => &wasm.oauth,
            Self::Http(service) => &service.oauth,
            Self::Mcp(server) => &server.oauth,
        }
    }

    /// The right to reach its address, or to run its command.
    pub fn right(&self, location: &Location) -> Option<Right> {
        let Self::Mcp(server @ McpServer { command: Some(command), args, .. }) = self else {
            return self.origin().map(Right::Http);
        };
        // The environment and the folder decide what runs as much as the words do, but may be secret.
        let whole = serde_json::to_vec(&(command, args, &server.env, &server.cwd, location.to_string()));
        let digest = Digest::of(&whole.expect("strings serialise")).to_string();
        let words: Vec<&str> = [command].into_iter().chain(args).map(String::as_str).collect();
        Some(Right::Command(format!("{} ({})", words.join(" "), &digest[..16])))
    }

    /// The header and query values to keep out of a reply.
    ///
    /// A value such as a region may belong in a result, so one whose name suggests no credential counts only when
    /// the reply is a failure, which is where services echo requests.
    pub fn confidential(&self, in_failure: bool) -> impl Iterator<Item = &str> {
        let query = if let Self::Http(service) = self { Some(&service.query.0) } else { None };
        let in_address =
            self.address().and_then(|url| url.split_once('?')).into_iter().flat_map(|(_, query)| query.split('&'));
        let secret = move |(name, _): &(&str, &str)| {
            let name = name.to_ascii_lowercase();
            !Values::is_public("headers", &name)
                && (in_failure || CREDENTIAL_WORDS.iter().any(|word| name.contains(word)))
        };
        let declared =
            self.headers().chain(query.into_iter().flatten()).map(|(name, value)| (name.as_str(), value.as_str()));
        declared
            .chain(in_address.filter_map(|pair| pair.split_once('=')))
            .filter(secret)
            .flat_map(|(_, value)| Secret::parts(value))
    }
}
