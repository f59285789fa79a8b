//! The MCP client behind the call: its user, its model and its log.
//!
//! A question with no answer yet is an error. Pass it on with `?`: the host asks the client, and then **runs the
//! function again from its start**, with every answer so far. So ask before you change anything, or change it in
//! [`once`]. Questions that are asked before the first `?` go out together.
//!
//! ```
//! use mortise_sdk::{Result, client, data, json, testing, tool};
//!
//! #[data]
//! struct Who {
//!     /// What you like to be called.
//!     name: String,
//! }
//!
//! /// Greets the user.
//! #[tool]
//! fn greet() -> Result<String> {
//!     let who: Who = client::elicit("who", "Who are you?")?.accepted()?;
//!     Ok(format!("Hello, {}!", who.name))
//! }
//!
//! assert!(greet().is_err());
//! assert_eq!(testing::questions()["who"]["params"]["message"], "Who are you?");
//! testing::answer("who", json!({"action": "accept", "content": {"name": "Ada"}}));
//! assert_eq!(greet().unwrap(), "Hello, Ada!");
//! ```

use std::fmt::Display;

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    Error, Result,
    export::schema,
    host::{client, lift, log},
};

/// The client's MCP capabilities. A caller who does not speak MCP has none.
pub fn capabilities() -> Value {
    serde_json::from_str(&client::capabilities()).unwrap_or_default()
}

/// Whether the client has a capability, such as `elicitation`, `sampling` or `roots`.
pub fn supports(capability: &str) -> bool {
    capabilities()[capability].is_object()
}

/// The request's `_meta`, without the protocol's own keys. The caller chooses it freely.
pub fn meta() -> Value {
    serde_json::from_str(&client::meta()).unwrap_or_default()
}

/// What a user did with a form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer<T> {
    /// They filled it in.
    Accepted(T),
    /// They said no.
    Declined,
    /// They closed it without choosing.
    Cancelled,
}

impl<T> Answer<T> {
    /// What they filled in, or an error that says why there is nothing.
    pub fn accepted(self) -> Result<T> {
        match self {
            Self::Accepted(content) => Ok(content),
            Self::Declined => Err(Error::new("the user declined")),
            Self::Cancelled => Err(Error::new("the user cancelled")),
        }
    }
}

/// Shows the user a form with the fields of `T`: text, numbers, booleans, plain enums and lists of those enums.
///
/// `key` tells this question from the call's others.
pub fn elicit<T: DeserializeOwned + JsonSchema>(key: &str, message: &str) -> Result<Answer<T>> {
    let mut form = schema::<T>(SchemaSettings::draft2020_12());
    if let Some(form) = form.as_object_mut() {
        form.retain(|key, _| ["type", "properties", "required"].contains(&key.as_str()));
        let fields = form.entry("properties").or_insert(json!({})).as_object_mut();
        fields.into_iter().flat_map(|fields| fields.values_mut()).for_each(to_form_field);
    }
    elicit_with_schema(key, message, form)
}

/// Like [`elicit`], with a `requestedSchema` of your own.
pub fn elicit_with_schema<T: DeserializeOwned>(key: &str, message: &str, schema: Value) -> Result<Answer<T>> {
    let answer = ask(key, "elicitation/create", json!({ "message": message, "requestedSchema": schema }))?;
    match answer["action"].as_str() {
        Some("accept") => {
            let content = answer.get("content").filter(|content| !content.is_null()).cloned();
            read(key, content.unwrap_or(json!({}))).map(Answer::Accepted)
        }
        Some("decline") => Ok(Answer::Declined),
        _ => Ok(Answer::Cancelled),
    }
}

/// Forms know no null, and want a title on each choice.
fn to_form_field(field: &mut Value) {
    let Some(object) = field.as_object_mut() else { return };
    if let Some(Value::Array(branches)) = object.remove("anyOf") {
        let present = branches.into_iter().find(|branch| branch["type"] != "null");
        for (key, value) in present.iter().filter_map(Value::as_object).flatten() {
            object.entry(key).or_insert_with(|| value.clone());
        }
    }
    object.retain(|_, value| !value.is_null());
    if let Some(kind) = object.get("type").and_then(|kinds| kinds.get(0)).cloned() {
        object.insert("type".into(), kind);
    }
    let choices = choices(field);
    if let (Some(object), false) = (field.as_object_mut(), choices.is_empty()) {
        object.remove("oneOf");
        object.extend([("type".into(), json!("string")), ("enum".into(), json!(choices))]);
    }
    if let Some(items) = field.get_mut("items") {
        to_form_field(items);
    }
}

/// The strings that the schema of an enum allows, however its variants are documented.
pub(crate) fn choices(schema: &Value) -> Vec<String> {
    let list = |key| schema.get(key).and_then(Value::as_array).into_iter().flatten();
    let own = list("enum").chain(schema.get("const")).filter_map(Value::as_str).map(String::from);
    own.chain(list("oneOf").chain(list("anyOf")).flat_map(choices)).collect()
}

/// Has the client's model continue from one user message, and returns its text.
pub fn sample(key: &str, prompt: &str, max_tokens: u32) -> Result<String> {
    let message = json!({ "role": "user", "content": { "type": "text", "text": prompt } });
    let answer = ask(key, "sampling/createMessage", json!({ "messages": [message], "maxTokens": max_tokens }))?;
    let blocks = answer["content"].as_array().map_or(std::slice::from_ref(&answer["content"]), Vec::as_slice);
    Ok(blocks.iter().filter_map(|block| block["text"].as_str()).collect())
}

/// A folder that the client works in. Naming it gives the plugin no access to it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Root {
    /// A `file://` URI.
    pub uri: String,
    /// The name that people see.
    pub name: Option<String>,
}

/// The folders that the client works in.
pub fn roots(key: &str) -> Result<Vec<Root>> {
    read(key, ask(key, "roots/list", json!({}))?["roots"].clone())
}

/// Sends `elicitation/create`, `sampling/createMessage` or `roots/list` as you write it, and returns the result.
pub fn ask(key: &str, method: &str, params: Value) -> Result<Value> {
    let answer = lift(client::ask(key, method, &params.to_string()))?;
    Ok(serde_json::from_str(&answer.ok_or_else(|| Error::new(format_args!("{key:?} has no answer yet")))?)?)
}

fn read<T: DeserializeOwned>(key: &str, value: Value) -> Result<T> {
    serde_json::from_value(value).map_err(|cause| Error::new(format_args!("the answer to {key:?} is invalid: {cause}")))
}

/// Runs `work` in the first round that gets here. Later rounds of the call get its value without running it.
pub fn once<T: Serialize + DeserializeOwned>(key: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    if let Some(json) = client::kept(key) {
        return Ok(serde_json::from_str(&json)?);
    }
    let value = work()?;
    lift(client::keep(key, &serde_json::to_string(&value)?))?;
    Ok(value)
}

/// How much a log message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// A detail.
    Debug,
    /// Something that happened.
    Info,
    /// Something to look at.
    Warning,
    /// A failure.
    Error,
}

/// Writes to the plugin's log, and to a client that has asked for messages of this level.
pub fn log(level: Level, message: impl Display) {
    let level = match level {
        Level::Debug => log::Level::Debug,
        Level::Info => log::Level::Info,
        Level::Warning => log::Level::Warn,
        Level::Error => log::Level::Error,
    };
    client::tell(level, &message.to_string());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing;

    #[derive(Debug, Deserialize, JsonSchema, PartialEq)]
    enum Size {
        /// For one.
        Small,
        Large,
    }

    #[derive(Debug, Deserialize, JsonSchema, PartialEq)]
    struct Order {
        note: Option<String>,
        size: Option<Size>,
        extras: Vec<Size>,
    }

    #[test]
    fn a_form_has_only_what_the_protocol_allows() {
        assert!(elicit::<Order>("order", "What will it be?").is_err());
        let size = json!({"type": "string", "enum": ["Large", "Small"]});
        let fields = json!({"note": {"type": "string"}, "size": size, "extras": {"type": "array", "items": size}});
        assert_eq!(
            testing::questions()["order"]["params"]["requestedSchema"],
            json!({"type": "object", "properties": fields, "required": ["extras"]})
        );
        testing::answer("order", json!({"action": "decline"}));
        assert_eq!(elicit::<Order>("order", "What will it be?"), Ok(Answer::Declined));
    }
}
