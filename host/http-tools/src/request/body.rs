use bytes::Bytes;
use http::{HeaderMap, HeaderValue, header::CONTENT_TYPE};
use mortise_model::http::{BodyEncoding, HttpConfig, InjectMethod, Method, Parameter, Style, ValueType};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{
    Unsendable,
    arguments::Given,
    spelling::{self, Spelled, flatten},
};
use crate::file::File;

/// The body that carries `given`. Its media type is added to `headers`.
pub(super) fn encode(
    config: &HttpConfig,
    parameters: &[Parameter],
    given: Vec<Given>,
    headers: &mut HeaderMap,
) -> Result<Bytes, Unsendable> {
    let encoding = config.encoding(parameters);
    // A service that declares fields expects an object, even when all of them are optional.
    let expects_object = encoding == BodyEncoding::Json
        && !matches!(config.method, Method::Get | Method::Delete)
        && parameters.iter().any(|row| config.place_of(row) == InjectMethod::Body && !row.whole_body);
    if given.is_empty() && !expects_object {
        return Ok(Bytes::new());
    }
    let (body, own_type) = match encoding {
        BodyEncoding::Json => {
            (serde_json::to_vec(&json(given)?).expect("it is JSON").into(), "application/json".into())
        }
        BodyEncoding::Form => (form(&given)?.into(), "application/x-www-form-urlencoded".into()),
        BodyEncoding::Multipart => multipart(&given, config.content_type.as_deref().unwrap_or("multipart/form-data"))?,
        BodyEncoding::Raw => raw(&given[0])?,
    };
    // A Content-Type among the plugin's headers is meant for its JSON, and would mislabel a form or a file.
    let media_type = match (encoding, &config.content_type) {
        (BodyEncoding::Json, None) if headers.contains_key(CONTENT_TYPE) => return Ok(body),
        (BodyEncoding::Multipart, _) | (_, None) => &own_type,
        (_, Some(declared)) => declared,
    };
    let invalid = |_| Unsendable(format!("{media_type:?} is not a media type"));
    headers.insert(CONTENT_TYPE, HeaderValue::try_from(media_type).map_err(invalid)?);
    Ok(body)
}

fn json(mut given: Vec<Given>) -> Result<Value, Unsendable> {
    for Given { row, value } in &mut given {
        inline_files(row, value)?;
    }
    Ok(match &mut given[..] {
        [only] if only.row.whole_body => only.value.take(),
        _ => given.into_iter().map(|Given { row, value }| (row.wire_name(), value)).collect(),
    })
}

/// JSON carries a file as a base64 string.
fn inline_files(row: &Parameter, value: &mut Value) -> Result<(), Unsendable> {
    match (&mut *value, row.element()) {
        (Value::Null, _) => {}
        _ if !row.holds_file() => {}
        _ if row.value_type.is_file() => *value = File::from_argument(row, value)?.base64().into(),
        (Value::Array(items), Some(element)) => items.iter_mut().try_for_each(|item| inline_files(element, item))?,
        _ => {
            for child in &row.children {
                value.get_mut(child.wire_name()).map_or(Ok(()), |field| inline_files(child, field))?;
            }
        }
    }
    Ok(())
}

fn raw(Given { row, value }: &Given) -> Result<(Bytes, String), Unsendable> {
    if row.value_type.is_file() {
        let file = File::from_argument(row, value)?;
        return Ok((file.bytes, file.media_type.to_string()));
    }
    Ok((spelling::single(row, value)?.plain(row)?.into(), mime::TEXT_PLAIN_UTF_8.to_string()))
}

/// Calls `each` with the row, key and value of every field of an object. An undeclared field gets a plain row.
fn object_fields<T>(
    row: &Parameter,
    value: &Value,
    each: impl Fn(&Parameter, &str, &Value) -> Result<Vec<T>, Unsendable>,
) -> Result<Vec<T>, Unsendable> {
    let undeclared = Parameter { style: row.style, ..Parameter::new(&row.name, ValueType::Any) };
    flatten(value.as_object().into_iter().flatten().map(|(key, field)| {
        each(row.children.iter().find(|child| child.wire_name() == key).unwrap_or(&undeclared), key, field)
    }))
}

fn form_fields<T>(
    given: &[Given],
    each: impl Fn(&Parameter, &str, &Value) -> Result<Vec<T>, Unsendable>,
) -> Result<Vec<T>, Unsendable> {
    match given {
        [Given { row, value }] if row.whole_body => object_fields(row, value, each),
        _ => flatten(given.iter().map(|Given { row, value }| each(row, row.wire_name(), value))),
    }
}

fn form(given: &[Given]) -> Result<String, Unsendable> {
    let fields = form_fields(given, |row, key, value| {
        spelling::pairs(row, key, value)?.into_iter().map(|pair| spelling::url_pair(row, pair)).collect()
    });
    Ok(fields?.join("&"))
}

struct Part {
    head: String,
    content: Bytes,
}

fn multipart(given: &[Given], media_type: &str) -> Result<(Bytes, String), Unsendable> {
    let parts = form_fields(given, parts)?;
    // No content can contain its own digest.
    let digest = parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(&part.content)).finalize();
    let boundary = hex::encode(&digest[..20]);
    let mut body = Vec::new();
    for Part { head, content } in parts {
        body.extend_from_slice(format!("--{boundary}\r\n{head}\r\n\r\n").as_bytes());
        body.extend_from_slice(&content);
        body.extend_from_slice(b"\r\n");
    }
    body.extend_from_slice(format!("--{boundary}--\r\n").as_bytes());
    Ok((body.into(), format!("{media_type}; boundary={boundary}")))
}

fn parts(row: &Parameter, key: &str, value: &Value) -> Result<Vec<Part>, Unsendable> {
    let disposition = |key: &str| format!("Content-Disposition: form-data; name={}", quoted(key));
    match (value, row.element()) {
        _ if value.is_null() || !row.holds_file() => {
            let part = |(key, spelled): (String, Spelled)| {
                let label = if matches!(spelled, Spelled::Json(_)) { "\r\nContent-Type: application/json" } else { "" };
                Ok(Part { head: disposition(&key) + label, content: spelled.plain(row)?.into() })
            };
            spelling::pairs(row, key, value)?.into_iter().map(part).collect()
        }
        _ if row.value_type.is_file() => {
            let File { name, media_type, bytes } = File::from_argument(row, value)?;
            let head = format!("{}; filename={}\r\nContent-Type: {media_type}", disposition(key), quoted(&name));
            Ok(vec![Part { head, content: bytes }])
        }
        (Value::Array(items), Some(element)) => flatten(items.iter().enumerate().map(|(index, item)| {
            let key = match row.style {
                _ if !element.value_type.is_file() => format!("{key}[{index}]"),
                Some(Style::Brackets) => format!("{key}[]"),
                _ => key.into(),
            };
            parts(element, &key, item)
        })),
        _ => object_fields(row, value, |child, name, field| parts(child, &format!("{key}[{name}]"), field)),
    }
}

/// Escapes as browsers do. A backslash is escaped too, since at the end it would swallow the closing quote.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A").replace('\\', "\\\\"))
}
