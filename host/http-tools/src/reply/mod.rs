//! A reply to a result. Whatever a service sends with a 2xx status is a success that fits the output schema.

mod content;
mod shaping;

use bytes::Bytes;
use http::{HeaderName, Response, header};
use mortise_model::http::ResponseField;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::file::File;
use content::Content;
pub use content::decompress;

/// Enough for any explanation, and little enough that an error page does not flood a model's context.
const ERROR_BODY_BYTES: usize = 16 << 10;

/// The parts of an MCP tool result.
#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    /// MCP content blocks.
    pub content: Vec<Value>,
    pub structured: Option<Value>,
    pub is_error: bool,
}

impl Outcome {
    /// The bytes of text and base64 in its content.
    pub fn size(&self) -> usize {
        let payloads = self
            .content
            .iter()
            .flat_map(|block| ["text", "data", "blob"].map(|key| block.get("resource").unwrap_or(block)[key].as_str()));
        payloads.flatten().map(str::len).sum()
    }
}

/// The result that a [`decompress`]ed reply amounts to, for a tool with the output parameters `fields`.
///
/// `mask` removes secrets. It sees the body once decoded, since a coding, a charset or an escape could hide one.
pub fn outcome(reply: &Response<Bytes>, fields: &[ResponseField], mask: impl Fn(Bytes) -> Bytes) -> Outcome {
    let status = format!("HTTP {} {}", reply.status().as_u16(), reply.status().canonical_reason().unwrap_or_default());
    let status = status.trim_end();
    let file_field = fields.iter().find(|field| field.enabled && field.value_type.is_file());
    let content = Content::of(reply, file_field.is_some(), mask);
    if !reply.status().is_success() {
        let text = format!("{status}{}{}", header_line(reply, header::RETRY_AFTER), error_body(content));
        return Outcome { content: vec![text_block(text)], structured: None, is_error: true };
    }
    // A tool with an output schema must always give a structured result.
    let nothing = (!fields.is_empty()).then(|| json!({}));
    let (content, structured) = match content {
        Content::Empty => (vec![text_block(format!("{status}{}", header_line(reply, header::LOCATION)))], nothing),
        // The service's own text keeps numbers that are too long for a float.
        Content::Json(value, text) if fields.is_empty() => (vec![text_block(text)], Some(value)),
        Content::Json(value, _) => {
            let (shaped, remark) = shaping::shape(value, fields);
            ([shaped.to_string()].into_iter().chain(remark).map(text_block).collect(), Some(shaped))
        }
        Content::Text(text) => {
            let text = Value::from(text);
            let named = shaping::sole_field(&text, fields).map(|field| json!({ &field.name: text }));
            (vec![text_block(text)], named.or(nothing))
        }
        Content::File(file) => {
            let summary =
                json!({"name": file.name, "mimeType": file.media_type.essence_str(), "size": file.bytes.len()});
            let named = file_field.map(|field| json!({ &field.name: summary }));
            (vec![file_block(&file), text_block(summary.to_string())], named.or(nothing))
        }
    };
    Outcome { content, structured, is_error: false }
}

fn error_body(content: Content) -> String {
    match content {
        Content::Empty => String::new(),
        Content::File(file) => format!("\n({} bytes of {})", file.bytes.len(), file.media_type),
        Content::Json(_, text) | Content::Text(text) => match text.floor_char_boundary(ERROR_BODY_BYTES) {
            end if end == text.len() => format!("\n{text}"),
            end => format!("\n{}… ({} more bytes)", &text[..end], text.len() - end),
        },
    }
}

fn header_line(reply: &Response<Bytes>, name: HeaderName) -> String {
    content::header(reply, &name).map(|text| format!("\n{name}: {text}")).unwrap_or_default()
}

fn text_block(text: impl Into<Value>) -> Value {
    // `json!` would copy the text.
    Value::from_iter([("type", "text".into()), ("text", text.into())])
}

fn file_block(file: &File) -> Value {
    let (kind, media_type) = (file.media_type.type_(), file.media_type.essence_str());
    let text = std::str::from_utf8(&file.bytes).ok().filter(|_| content::is_textual(&file.media_type));
    if text.is_none() && (kind == mime::IMAGE || kind == mime::AUDIO) {
        return json!({"type": kind.as_str(), "mimeType": media_type, "data": file.base64()});
    }
    let name = utf8_percent_encode(&file.name, &const { NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_') });
    let (key, content) = text.map_or_else(|| ("blob", file.base64()), |text| ("text", text.into()));
    json!({"type": "resource", "resource": {"uri": format!("download:{name}"), "mimeType": media_type, key: content}})
}
