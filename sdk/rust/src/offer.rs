//! What `#[resource]` and `#[prompt]` expand to.

#![allow(missing_docs)]

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{Messages, client::choices, export::schema};

type Answer = Result<String, String>;

/// An argument that a user is typing.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Completion {
    /// The name of the prompt's argument, or of the URI's variable.
    pub argument: String,
    /// What they have typed so far.
    pub value: String,
    /// The other arguments that they have filled in.
    pub arguments: BTreeMap<String, String>,
}

pub struct Offer {
    pub name: &'static str,
    pub description: &'static str,
    /// `None` for a prompt.
    pub uri: Option<&'static str>,
    pub mime_type: Option<&'static str>,
    pub declare: fn(&Offer) -> Value,
    pub answer: fn(&str) -> Answer,
    pub complete: Option<fn(&str) -> Answer>,
}

#[diagnostic::on_unimplemented(
    message = "a resource cannot hold `{Self}`",
    note = "use a String, a Vec<u8> or a Value"
)]
pub trait Body {
    const MIME_TYPE: &str = "text/plain";

    fn into_contents(self) -> Value;
}

impl Body for &str {
    fn into_contents(self) -> Value {
        json!({ "text": self })
    }
}

impl Body for String {
    fn into_contents(self) -> Value {
        self.as_str().into_contents()
    }
}

impl Body for Vec<u8> {
    const MIME_TYPE: &str = "application/octet-stream";

    fn into_contents(self) -> Value {
        json!({ "blob": BASE64_STANDARD.encode(self) })
    }
}

impl Body for Value {
    const MIME_TYPE: &str = "application/json";

    fn into_contents(self) -> Value {
        self.to_string().into_contents()
    }
}

/// A body, or an `Option` of one.
pub trait Found {
    type Body: Body;

    fn found(self) -> Option<Self::Body>;
}

impl<T: Body> Found for T {
    type Body = T;

    fn found(self) -> Option<T> {
        Some(self)
    }
}

impl<T: Body> Found for Option<T> {
    type Body = T;

    fn found(self) -> Self {
        self
    }
}

pub fn declare_resource<T: Found>(offer: &Offer) -> Value {
    let mime_type = offer.mime_type.unwrap_or(T::Body::MIME_TYPE);
    json!({ "uri": offer.uri, "name": offer.name, "description": offer.description, "mimeType": mime_type })
}

pub fn declare_prompt<A: JsonSchema>(offer: &Offer) -> Value {
    let schema = schema::<A>(SchemaSettings::draft2020_12());
    let argument = |(name, field): (&String, &Value)| {
        let required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
        let mut argument = json!({ "name": name });
        if let Some(description) = field.get("description") {
            argument["description"] = description.clone();
        }
        argument["required"] = required.into();
        if let values @ [_, ..] = choices(field).as_slice() {
            argument["values"] = json!(values);
        }
        argument
    };
    let arguments: Vec<_> = schema["properties"].as_object().into_iter().flatten().map(argument).collect();
    json!({ "name": offer.name, "description": offer.description, "arguments": arguments })
}

pub fn read<A: DeserializeOwned, T: Found>(params: &str, resource: fn(A) -> Result<T, String>) -> Answer {
    // A URI whose variables do not fit their types names nothing.
    let body = arguments(params).ok().map(resource).transpose()?.and_then(T::found);
    Ok(json!(body.map(|body| json!({ "contents": [body.into_contents()] }))).to_string())
}

pub fn get<A: DeserializeOwned, T: Into<Messages>>(params: &str, prompt: fn(A) -> Result<T, String>) -> Answer {
    let arguments = arguments(params).map_err(|cause| format!("invalid arguments: {cause}"))?;
    Ok(json!(prompt(arguments)?.into()).to_string())
}

pub fn complete(params: &str, suggest: fn(&Completion) -> crate::Result<Vec<String>>) -> Answer {
    let typed = serde_json::from_str(params).map_err(|cause| cause.to_string())?;
    Ok(json!({ "values": suggest(&typed).map_err(|error| error.to_string())? }).to_string())
}

/// Arguments arrive as strings, as the fields of a web form do, so the same reader gives them their types.
fn arguments<A: DeserializeOwned>(params: &str) -> crate::Result<A> {
    let params: Value = serde_json::from_str(params)?;
    Ok(serde_urlencoded::from_str(&serde_urlencoded::to_string(&params["arguments"])?)?)
}
