//! MCP content, for results that are more than a JSON value.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::offer::Body;

/// A sequence of text, images, audio and resources, for a tool or a prompt to return.
///
/// ```
/// # use mortise_sdk::Content;
/// # let png = [0u8];
/// let chart = Content::text("Sales by month:").and(Content::image(png, "image/png"));
/// assert_eq!(chart.blocks()[1]["mimeType"], "image/png");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Content {
    content: Vec<Value>,
    #[serde(rename = "structuredContent", skip_serializing_if = "Option::is_none")]
    data: Option<Value>,
    #[serde(rename = "_meta", skip_serializing_if = "Map::is_empty")]
    meta: Map<String, Value>,
}

impl Content {
    /// One MCP content block, as you write it.
    pub fn block(block: Value) -> Self {
        Self { content: vec![block], ..Self::default() }
    }

    /// Plain text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::block(json!({ "type": "text", "text": text.into() }))
    }

    /// The bytes of an image file.
    pub fn image(bytes: impl AsRef<[u8]>, mime_type: &str) -> Self {
        Self::block(json!({ "type": "image", "data": BASE64_STANDARD.encode(bytes), "mimeType": mime_type }))
    }

    /// The bytes of a sound file.
    pub fn audio(bytes: impl AsRef<[u8]>, mime_type: &str) -> Self {
        Self::block(json!({ "type": "audio", "data": BASE64_STANDARD.encode(bytes), "mimeType": mime_type }))
    }

    /// A link to a resource, which the client reads if it wants to.
    pub fn link(uri: &str, name: &str) -> Self {
        Self::block(json!({ "type": "resource_link", "uri": uri, "name": name }))
    }

    /// A resource with its content: text, a `Vec<u8>` or a JSON value.
    pub fn resource(uri: &str, mime_type: &str, body: impl Body) -> Self {
        let mut resource = body.into_contents();
        (resource["uri"], resource["mimeType"]) = (uri.into(), mime_type.into());
        Self::block(json!({ "type": "resource", "resource": resource }))
    }

    /// This, followed by `more`.
    pub fn and(mut self, more: Self) -> Self {
        self.content.extend(more.content);
        self.meta.extend(more.meta);
        Self { data: more.data.or(self.data), ..self }
    }

    /// Gives a tool's result `structuredContent` too.
    pub fn with_data(self, data: Value) -> Self {
        Self { data: Some(data), ..self }
    }

    /// Adds a key to the `_meta` of a tool's result.
    pub fn with_meta(mut self, key: &str, value: Value) -> Self {
        self.meta.insert(key.into(), value);
        self
    }

    /// The MCP content blocks.
    pub fn blocks(&self) -> &[Value] {
        &self.content
    }
}

impl<T: Into<String>> From<T> for Content {
    fn from(text: T) -> Self {
        Self::text(text)
    }
}

/// The turns of a prompt. Text or [`Content`] alone stands for a turn of the user's.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Messages {
    messages: Vec<Value>,
}

impl Messages {
    /// Adds a turn of the user's.
    pub fn user(self, content: impl Into<Content>) -> Self {
        self.turn("user", content.into())
    }

    /// Adds a turn of the model's.
    pub fn assistant(self, content: impl Into<Content>) -> Self {
        self.turn("assistant", content.into())
    }

    fn turn(mut self, role: &str, content: Content) -> Self {
        self.messages.extend(content.content.into_iter().map(|block| json!({ "role": role, "content": block })));
        self
    }
}

impl<T: Into<Content>> From<T> for Messages {
    fn from(content: T) -> Self {
        Self::default().user(content)
    }
}
