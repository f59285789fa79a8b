//! How values are written where there is only text: paths, queries, headers and forms.

use mortise_model::http::{Parameter, Style};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::Unsendable;

/// All but RFC 3986's unreserved characters.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(super) fn escape(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// The text of one value, not yet escaped for its place.
pub(super) enum Spelled {
    Text(String),
    Json(String),
    Joined(Vec<String>, &'static str),
}

impl Spelled {
    fn of(row: &Parameter, value: &Value) -> Result<Self, Unsendable> {
        Ok(match value {
            Value::Null => return Err(Unsendable::argument(&row.name, "null can travel only in JSON")),
            Value::String(text) => Self::Text(text.clone()),
            Value::Array(_) | Value::Object(_) => Self::Json(value.to_string()),
            _ => Self::Text(value.to_string()),
        })
    }

    pub fn plain(self, row: &Parameter) -> Result<String, Unsendable> {
        match self {
            Self::Text(text) | Self::Json(text) => Ok(text),
            Self::Joined(items, separator) if items.iter().any(|item| item.contains(separator)) => {
                Err(Unsendable::argument(&row.name, &format!("{separator:?} separates its items, so none may hold it")))
            }
            Self::Joined(items, separator) => Ok(items.join(separator)),
        }
    }

    pub fn for_url(self, row: &Parameter) -> Result<String, Unsendable> {
        match self {
            // A comma is the one separator that may stand bare in a URL, and so differs from an escaped one.
            Self::Joined(items, ",") => Ok(items.iter().map(|item| escape(item)).collect::<Vec<_>>().join(",")),
            other => Ok(escape(&other.plain(row)?)),
        }
    }
}

/// A value as one piece of text.
pub(super) fn single(row: &Parameter, value: &Value) -> Result<Spelled, Unsendable> {
    let text = |value| Spelled::of(row, value)?.plain(row);
    let items: Result<Vec<_>, _> = match (value, row.style) {
        (_, Some(Style::Json)) => return Ok(Spelled::Json(value.to_string())),
        (Value::Array(items), _) => items.iter().map(text).collect(),
        (Value::Object(fields), Some(Style::Repeat)) => {
            fields.iter().map(|(key, field)| Ok(format!("{key}={}", text(field)?))).collect()
        }
        (Value::Object(fields), Some(_)) => fields.iter().flat_map(|(key, f)| [Ok(key.clone()), text(f)]).collect(),
        _ => return Spelled::of(row, value),
    };
    let separator = match row.style {
        Some(Style::Space) => " ",
        Some(Style::Pipe) => "|",
        Some(Style::Tab) => "\t",
        _ => ",",
    };
    Ok(Spelled::Joined(items?, separator))
}

/// A value as the keys and values of a query or form. Null is an absent key.
pub(super) fn pairs(row: &Parameter, key: &str, value: &Value) -> Result<Vec<(String, Spelled)>, Unsendable> {
    let pair = |key: &str, value| Ok((key.to_owned(), Spelled::of(row, value)?));
    match (value, row.style) {
        (Value::Null, _) => Ok(Vec::new()),
        (Value::Array(items), None | Some(Style::Repeat)) => items.iter().map(|item| pair(key, item)).collect(),
        (Value::Object(fields), Some(Style::Repeat)) => {
            let each = fields.iter().filter(|(_, field)| !field.is_null()).flat_map(|(key, field)| {
                let items = field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice);
                items.iter().map(|item| pair(key, item))
            });
            each.collect()
        }
        (Value::Array(items), Some(Style::Brackets)) => {
            // Without an index, the fields of neighbouring elements would run together.
            let is_flat = !items.iter().any(|item| item.is_array() || item.is_object());
            let key = |index| if is_flat { format!("{key}[]") } else { format!("{key}[{index}]") };
            flatten(items.iter().enumerate().map(|(index, item)| pairs(row, &key(index), item)))
        }
        (Value::Object(fields), Some(Style::Brackets)) => {
            flatten(fields.iter().map(|(name, field)| pairs(row, &format!("{key}[{name}]"), field)))
        }
        _ => Ok(vec![(key.into(), single(row, value)?)]),
    }
}

pub(super) fn flatten<T>(lists: impl Iterator<Item = Result<Vec<T>, Unsendable>>) -> Result<Vec<T>, Unsendable> {
    Ok(lists.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

/// One `key=value` of a query or a URL-encoded form.
pub(super) fn url_pair(row: &Parameter, (key, spelled): (String, Spelled)) -> Result<String, Unsendable> {
    Ok(format!("{}={}", escape(&key), spelled.for_url(row)?))
}
