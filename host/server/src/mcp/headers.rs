//! The HTTP headers that repeat parts of a request. A proxy may have acted on them, so they must agree with the body.

use std::{borrow::Cow, sync::Arc};

use axum::http::HeaderMap;
use base64::{Engine, prelude::BASE64_STANDARD};
use mortise_runtime::model::Tool;
use serde_json::Value;

use super::{
    Object,
    request::{Request, VERSION_KEY},
};

const VERSION: &str = "mcp-protocol-version";

/// The revision that the headers name. If the body names one, it must be the same.
pub(super) fn revision<'a>(headers: &'a HeaderMap, params: &Object) -> Result<Option<&'a str>, String> {
    let announced = only(headers, VERSION)?;
    match params.get("_meta").and_then(|meta| meta[VERSION_KEY].as_str()) {
        Some(declared) if announced != Some(declared) => Err(disagreement(VERSION, announced)),
        _ => Ok(announced),
    }
}

/// Checks the other headers of a stateless request. `mirroring_tool` finds a tool that wants its arguments repeated.
pub(super) fn check(
    headers: &HeaderMap,
    request: &Request,
    mirroring_tool: impl FnOnce(&str) -> Option<Arc<Tool>>,
) -> Result<(), String> {
    let repeats = |name, value: &str| match decoded(headers, name)? {
        Some(text) if text == value => Ok(()),
        other => Err(disagreement(name, other.as_deref())),
    };
    repeats("mcp-method", &request.method)?;
    let key = match request.method.as_str() {
        "tools/call" | "prompts/get" => "name",
        "resources/read" => "uri",
        _ => return Ok(()),
    };
    let Ok(name) = request.text(key) else { return Ok(()) };
    repeats("mcp-name", name)?;
    match mirroring_tool(name).filter(|_| request.method == "tools/call") {
        Some(tool) => {
            let arguments = request.params.get("arguments").unwrap_or_default();
            check_mirrors(headers, tool.spec.published_input.get("properties"), arguments)
        }
        None => Ok(()),
    }
}

/// Each property with `x-mcp-header` has its header exactly when it has a value.
fn check_mirrors(headers: &HeaderMap, properties: Option<&Value>, arguments: &Value) -> Result<(), String> {
    for (key, schema) in properties.and_then(Value::as_object).into_iter().flatten() {
        if let Some(suffix) = schema["x-mcp-header"].as_str() {
            let name = format!("mcp-param-{suffix}");
            let header = decoded(headers, &name)?;
            let agrees = match (header.as_deref(), &arguments[key]) {
                (Some(text), Value::String(value)) => text == value,
                (Some(text), Value::Bool(value)) => text.parse() == Ok(*value),
                (Some(text), Value::Number(value)) => whole(text) == whole(&value.to_string()),
                (header, value) => header.is_none() && (value.is_null() || value.is_object() || value.is_array()),
            };
            if !agrees {
                return Err(disagreement(&name, header.as_deref()));
            }
        }
        check_mirrors(headers, schema.get("properties"), &arguments[key])?;
    }
    Ok(())
}

/// JSON Schema counts 42.0 as the integer 42.
fn whole(number: &str) -> &str {
    number
        .split_once('.')
        .filter(|(_, fraction)| fraction.bytes().all(|b| b == b'0'))
        .map_or(number, |(whole, _)| whole)
}

fn disagreement(name: &str, header: Option<&str>) -> String {
    format!("the header {name} {}", if header.is_some() { "does not match the body" } else { "is missing" })
}

fn only<'a>(headers: &'a HeaderMap, name: &str) -> Result<Option<&'a str>, String> {
    let mut values = headers.get_all(name).iter();
    match (values.next(), values.next()) {
        (value, None) => value.map(|v| v.to_str()).transpose().map_err(|_| format!("the header {name} is not ASCII")),
        _ => Err(format!("the header {name} is given twice")),
    }
}

fn decoded<'a>(headers: &'a HeaderMap, name: &str) -> Result<Option<Cow<'a, str>>, String> {
    let Some(text) = only(headers, name)? else { return Ok(None) };
    let Some(encoded) = text.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) else {
        return Ok(Some(text.into()));
    };
    let text = BASE64_STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    Ok(Some(text.ok_or_else(|| format!("the header {name} is not Base64 of UTF-8 text"))?.into()))
}
