//! Hands an ordinary `tools/call` straight to the handler.
//!
//! rmcp builds a whole service loop for each HTTP request, which costs more than the sandboxed call. This path only
//! recognises a request that is plainly correct; anything else goes to rmcp, which alone decides on protocol errors.

use std::borrow::Cow;

use axum::http::{HeaderMap, HeaderValue};
use rmcp::model::{JsonObject, ProtocolVersion, RequestId, RequestMetaObject, ServerJsonRpcMessage, ServerResult};
use serde::Deserialize;

use super::handler::Handler;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request<'a> {
    jsonrpc: &'a str,
    id: RequestId,
    method: &'a str,
    #[serde(borrow)]
    params: Params<'a>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Params<'a> {
    #[serde(borrow)]
    name: Cow<'a, str>,
    #[serde(default)]
    arguments: JsonObject,
    #[serde(default, rename = "_meta")]
    meta: RequestMetaObject,
}

pub(super) async fn answer(handler: &Handler, headers: &HeaderMap, body: &str) -> Option<ServerJsonRpcMessage> {
    let Request { jsonrpc: "2.0", id, method: "tools/call", params } = serde_json::from_str(body).ok()? else {
        return None;
    };
    let modern = is_modern(headers, &params)?;
    let call = handler.catalogue.find(&params.name).ok()?;
    if params.meta.contains_key("progressToken") || call.tool().spec.mirrors_headers {
        return None;
    }
    let mut result = match handler.run(call, &id, Some(params.arguments), Default::default()).await {
        Ok(result) => ServerResult::CallToolResult(result),
        Err(error) => return Some(ServerJsonRpcMessage::error(error, Some(id))),
    };
    if modern {
        result.fill_missing_result_type();
    } else {
        result.strip_result_type_for_legacy_peer();
        result.strip_non_object_output_for_legacy_peer();
    }
    Some(ServerJsonRpcMessage::response(result, id))
}

/// Whether the request is of the stateless revision, or `None` unless its headers and body clearly agree.
fn is_modern(headers: &HeaderMap, params: &Params<'_>) -> Option<bool> {
    const MODERN: ProtocolVersion = ProtocolVersion::V_2026_07_28;
    let is = |name, value: &str| headers.get_all(name).iter().map(HeaderValue::as_bytes).eq([value.as_bytes()]);
    let version = |version: &ProtocolVersion| is("mcp-protocol-version", version.as_str());
    match params.meta.get("io.modelcontextprotocol/protocolVersion") {
        None => {
            let mut older = ProtocolVersion::KNOWN_VERSIONS.iter().filter(|known| known.as_str() < MODERN.as_str());
            (!headers.contains_key("mcp-protocol-version") || older.any(version)).then_some(false)
        }
        Some(declared) => (declared == MODERN.as_str()
            && version(&MODERN)
            && is("mcp-method", "tools/call")
            && is("mcp-name", &params.name)
            && params.meta.missing_required_keys(&MODERN).is_empty())
        .then_some(true),
    }
}
