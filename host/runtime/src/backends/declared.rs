//! Serves the resources and prompts of a manifest: from their text or file, or else through the component.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use mortise_model::{Package, ProtocolError, offer::ResourceDeclaration};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::wasm;
use crate::{Files, decode_text, exchange::Failure, launch::Launch};

/// The protocol's limit on one reply.
const COMPLETIONS: usize = 100;

type Strings = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(tag = "method", content = "params")]
enum Request {
    #[serde(rename = "resources/read")]
    Read { uri: String },
    #[serde(rename = "prompts/get")]
    Get { name: String, arguments: Option<Strings> },
    #[serde(rename = "completion/complete")]
    Complete { r#ref: Reference, argument: Argument, context: Option<Context> },
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Reference {
    #[serde(rename = "ref/prompt")]
    Prompt { name: String },
    #[serde(rename = "ref/resource")]
    Resource { uri: String },
}

#[derive(Deserialize)]
struct Argument {
    name: String,
    value: String,
}

#[derive(Deserialize)]
struct Context {
    #[serde(default)]
    arguments: Strings,
}

pub(super) async fn request(launch: Box<Launch>, method: &str, params: Map<String, Value>) -> Result<Value, Failure> {
    let package = launch.rights.plugin.package.clone();
    let request = serde_json::from_value(json!({ "method": method, "params": params }));
    match request.map_err(|cause| invalid(format!("invalid parameters for {method}: {cause}")))? {
        Request::Read { uri } => read(launch, &package, &uri).await,
        Request::Get { name, arguments } => get(launch, &package, &name, arguments.unwrap_or_default()).await,
        Request::Complete { r#ref, argument, context } => complete(launch, &package, r#ref, argument, context).await,
    }
}

fn invalid(message: String) -> Failure {
    Failure::Protocol(ProtocolError::invalid_params(message))
}

async fn read(launch: Box<Launch>, package: &Package, uri: &str) -> Result<Value, Failure> {
    let absent = || Failure::Protocol(ProtocolError::unknown_resource(uri));
    let exact = package.resources.iter().find(|spec| spec.template.is_none() && spec.declaration.uri == uri);
    let matching = || package.resources.iter().find_map(|spec| Some((spec, spec.template.as_ref()?.variables(uri)?)));
    let (spec, variables) = exact.map(|spec| (spec, Strings::new())).or_else(matching).ok_or_else(absent)?;
    let declared = &spec.declaration;
    let mut result = match (&declared.text, &declared.file) {
        (Some(text), _) => json!({ "contents": [{ "text": text }] }),
        (_, Some(path)) => {
            let bytes = read_file(&launch, path).await?;
            match decode_text(&bytes).ok().filter(|text| !text.contains('\0')) {
                Some(text) => json!({ "contents": [{ "text": text }] }),
                None => json!({ "contents": [{ "blob": BASE64_STANDARD.encode(&bytes) }] }),
            }
        }
        _ => {
            let params = json!({ "uri": uri, "arguments": variables });
            wasm::answer(launch, "resources/read", &declared.uri, &params, "contents").await?.ok_or_else(absent)?
        }
    };
    let contents = result.get_mut("contents").and_then(Value::as_array_mut).into_iter().flatten();
    contents.filter_map(Value::as_object_mut).for_each(|content| fill_in(content, uri, declared));
    Ok(result)
}

fn fill_in(content: &mut Map<String, Value>, uri: &str, declared: &ResourceDeclaration) {
    if *content.entry("uri").or_insert_with(|| uri.into()) == uri {
        let fallback = if content.contains_key("text") { "text/plain" } else { "application/octet-stream" };
        content.entry("mimeType").or_insert_with(|| declared.mime_type.as_deref().unwrap_or(fallback).into());
        if let Some(meta) = &declared.meta {
            content.entry("_meta").or_insert_with(|| meta.clone().into());
        }
    }
}

async fn get(launch: Box<Launch>, package: &Package, name: &str, mut arguments: Strings) -> Result<Value, Failure> {
    let prompt = package.prompts.iter().find(|prompt| prompt.name == name);
    let prompt = prompt.ok_or_else(|| Failure::Protocol(ProtocolError::unknown_prompt(name)))?;
    // Clients send the optional fields of a form that were left blank.
    arguments.retain(|name, value| prompt.argument(name).is_some_and(|known| known.required || !value.is_empty()));
    if let Some(missing) = prompt.arguments.iter().find(|known| known.required && !arguments.contains_key(&known.name))
    {
        return Err(invalid(format!("the prompt {name:?} needs the argument {:?}", missing.name)));
    }
    let text = match (&prompt.text, &prompt.file) {
        (Some(text), _) => text.clone(),
        (_, Some(path)) => (decode_text(&read_file(&launch, path).await?).map(Into::into))
            .map_err(|line| Failure::Failed(format!("line {line} of {path:?} is not UTF-8 text")))?,
        _ => {
            let params = json!({ "arguments": arguments });
            let result = wasm::answer(launch, "prompts/get", name, &params, "messages").await?;
            return result.ok_or_else(|| Failure::Protocol(ProtocolError::unknown_prompt(name)));
        }
    };
    let limit = launch.runtime.limits().output_bytes;
    let text = prompt.fill(&text, &arguments, limit);
    let text = text.ok_or_else(|| invalid(format!("the prompt is larger than the limit output-bytes ({limit})")))?;
    Ok(json!({ "messages": [{ "role": "user", "content": { "type": "text", "text": text } }] }))
}

async fn complete(
    launch: Box<Launch>,
    package: &Package,
    reference: Reference,
    argument: Argument,
    context: Option<Context>,
) -> Result<Value, Failure> {
    let (name, is_computed, mut values) = match &reference {
        Reference::Prompt { name } => {
            let prompt = package.prompts.iter().find(|prompt| prompt.name == *name);
            let prompt = prompt.ok_or_else(|| Failure::Protocol(ProtocolError::unknown_prompt(name)))?;
            let values = prompt.argument(&argument.name).map(|known| known.values.clone());
            (name, prompt.text.is_none() && prompt.file.is_none(), values.unwrap_or_default())
        }
        Reference::Resource { uri } => {
            let declared = package.resources.iter().map(|spec| &spec.declaration).find(|known| known.uri == *uri);
            let declared = declared.ok_or_else(|| Failure::Protocol(ProtocolError::unknown_resource(uri)))?;
            (uri, declared.text.is_none() && declared.file.is_none(), Vec::new())
        }
    };
    if is_computed && values.is_empty() {
        let arguments = context.map(|context| context.arguments).unwrap_or_default();
        let params = json!({ "argument": argument.name, "value": argument.value, "arguments": arguments });
        if let Some(mut result) = wasm::answer(launch, "completion/complete", name, &params, "values").await? {
            let invalid = |cause| Failure::Failed(format!("the completions are not a list of strings: {cause}"));
            values = serde_json::from_value(result["values"].take()).map_err(invalid)?;
        }
    } else {
        let typed = argument.value.to_lowercase();
        values.retain(|value| value.to_lowercase().starts_with(&typed));
    }
    let total = values.len();
    values.truncate(COMPLETIONS);
    Ok(json!({ "completion": { "values": values, "total": total, "hasMore": total > COMPLETIONS } }))
}

async fn read_file(launch: &Launch, path: &str) -> Result<Vec<u8>, Failure> {
    let (files, relative) = (launch.snapshot.files[launch.rights.plugin.id()].clone(), Files::normalise(path));
    let reading = tokio::task::spawn_blocking(move || files.serve(&relative?).map(Vec::from));
    reading.await.map_err(Failure::new)?.map_err(|cause| Failure::Failed(format!("cannot read {path:?}: {cause}")))
}
