//! Checks a package's `runtime`, and that its tools suit it.

use std::collections::BTreeMap;

use super::Package;
use crate::{
    diagnostic::nearest,
    http,
    manifest::{McpServer, Runtime, ToolDeclaration},
    source::child,
};

const OAUTH_KEYS: [&str; 6] = ["clientId", "clientSecret", "clientSecretIn", "clientMetadataUrl", "scope", "grant"];

impl Package {
    pub(super) fn check_runtime(&mut self) {
        let Some(runtime) = self.manifest.runtime.clone() else { return };
        if let Runtime::Mcp(McpServer { url, command, .. }) = &runtime
            && url.is_some() == command.as_ref().is_some_and(|command| !command.is_empty())
        {
            let help = r#"give "url" for a Streamable HTTP server, or "command" for a stdio one"#;
            self.reject("/runtime", r#"an MCP plugin needs exactly one of "url" and "command""#, help);
        }
        if runtime.address().is_some() && runtime.origin().is_none() {
            let key = if matches!(runtime, Runtime::Http(_)) { "baseUrl" } else { "url" };
            let help = r#"write it like "https://api.acme.example/v1", and put credentials in "headers""#;
            self.reject(&child("/runtime", key), format!("{key} is not an http or https URL without a password"), help);
        }
        self.check_oauth(&runtime.oauth().0);
        let mut seen = Vec::new();
        for (name, value) in runtime.headers() {
            let lower = name.to_ascii_lowercase();
            let fault = if name.is_empty()
                || !name.bytes().all(|b| b.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&b))
            {
                "is not a legal header name"
            } else if value.contains(|c: char| c.is_control() && c != '\t') {
                "has a line break or another control character in its value"
            } else if !value.is_ascii() {
                "has a character outside ASCII in its value"
            } else if ["host", "content-length", "transfer-encoding", "connection"].contains(&lower.as_str()) {
                "is set by the host"
            } else if seen.contains(&lower) {
                "is given twice"
            } else {
                seen.push(lower);
                continue;
            };
            self.reject(
                &child("/runtime/headers", name),
                format!("the header {name:?} {fault}"),
                "correct or remove it",
            );
        }
    }

    fn check_oauth(&mut self, oauth: &BTreeMap<String, String>) {
        let at = |key| child("/runtime/oauth", key);
        for key in oauth.keys().filter(|key| !OAUTH_KEYS.contains(&key.as_str())) {
            let help = nearest(key, OAUTH_KEYS).map_or_else(
                || format!("its keys are {}", OAUTH_KEYS.join(", ")),
                |key| format!("did you mean {key:?}?"),
            );
            self.reject(&at(key), format!("oauth has the unknown key {key:?}"), help);
        }
        if oauth.get("grant").is_some_and(|grant| grant != "authorization_code" && grant != "client_credentials") {
            let help = r#"write "authorization_code" or "client_credentials""#;
            self.reject(&at("grant"), r#"oauth has an unknown "grant""#, help);
        }
        if oauth.get("clientSecretIn").is_some_and(|place| place != "header" && place != "body") {
            self.reject(
                &at("clientSecretIn"),
                r#"oauth has an unknown "clientSecretIn""#,
                r#"write "header" or "body""#,
            );
        }
        if oauth.contains_key("clientSecret") && !oauth.contains_key("clientId") {
            let help = "add the id that the secret was issued with";
            self.reject(&at("clientSecret"), r#"oauth has a "clientSecret" but no "clientId""#, help);
        }
    }

    /// Reports why the runtime cannot run this tool, or else completes its schemas.
    pub(super) fn adapt_tool(&mut self, pointer: &str, mut tool: ToolDeclaration) -> Option<ToolDeclaration> {
        let name = &tool.name;
        let has_rows = !(tool.params_schema.is_empty() && tool.response_schema.is_empty());
        let (message, help) = match (&self.manifest.runtime, &tool.http_config) {
            (Some(Runtime::Mcp(_)), _) => (
                format!("{name:?} is declared, but an MCP plugin's tools come from its server"),
                "remove the declaration",
            ),
            (Some(Runtime::Http(_)), None) => (
                format!("the HTTP tool {name:?} has no httpConfig"),
                r#"add "httpConfig": {"method": "GET", "path": "/…"}"#,
            ),
            (Some(Runtime::Http(_)), Some(_)) if tool.input_schema.is_some() || tool.output_schema.is_some() => (
                format!("the HTTP tool {name:?} has an inputSchema or outputSchema"),
                r#"describe it in "paramsSchema" and "responseSchema", from which those are derived"#,
            ),
            (Some(Runtime::Http(service)), Some(config)) => {
                let mut faults = http::problems(config, &tool.params_schema, &tool.response_schema);
                faults.extend(http::shadowed_headers(&tool.params_schema, service.headers.0.keys()));
                faults.extend(http::shadowed_query(config, &tool.params_schema, service.query.0.keys()));
                for fault in &faults {
                    self.report(
                        &format!("{pointer}{}", fault.pointer),
                        format!("in {name:?}: {}", fault.message),
                        fault.help.clone(),
                    );
                }
                tool.input_schema = Some(http::input_schema(config, &tool.params_schema).into());
                tool.output_schema = http::output_schema(&tool.response_schema).map(Into::into);
                return faults.is_empty().then_some(tool);
            }
            (_, config) if self.loadable && (config.is_some() || has_rows) => (
                format!("{name:?} is described as an HTTP tool, but this is not an HTTP plugin"),
                r#"add "runtime": {"kind": "http", "baseUrl": …}, or describe it with "inputSchema""#,
            ),
            _ => return Some(tool),
        };
        self.report(pointer, message, help);
        None
    }
}
