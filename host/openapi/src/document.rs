use std::cell::Cell;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::{ImportError, MAX_DOCUMENT_BYTES};

const MAX_REFERENCE_CHAIN: usize = 32;
/// References let a short description stand for any number of schemas.
const MAX_SCHEMA_VISITS: usize = 10_000_000;

/// A parsed description.
pub(crate) struct Document {
    pub root: Value,
    pub is_swagger: bool,
    schema_visits: Cell<usize>,
}

/// Why a `$ref` leads nowhere.
#[derive(Debug, thiserror::Error)]
pub(crate) enum BadReference {
    #[error("it refers to {0:?}, which the description does not define")]
    Missing(String),
    #[error("it refers to {0:?} in another file, and references are never fetched; bundle the description first")]
    External(String),
}

impl From<BadReference> for String {
    fn from(error: BadReference) -> Self {
        error.to_string()
    }
}

impl Document {
    pub fn parse(bytes: &[u8]) -> Result<Self, ImportError> {
        if bytes.len() > MAX_DOCUMENT_BYTES {
            return Err(ImportError(format!("the description is larger than {MAX_DOCUMENT_BYTES} bytes")));
        }
        let (source, _, false) = encoding_rs::UTF_8.decode(bytes) else {
            return Err(ImportError("the description is not UTF-8 text; save it as UTF-8".into()));
        };
        let root = match serde_json::from_str(&source) {
            Ok(root) => root,
            // Text that opens like JSON may still be YAML in flow style, but JSON's error is the one to show.
            Err(error) if source.trim_start().starts_with('{') => {
                yaml(&source).map_err(|_| ImportError(format!("the description is not valid JSON: {error}")))?
            }
            Err(_) => yaml(&source)
                .map_err(|error| ImportError(format!("the description is neither JSON nor valid YAML: {error}")))?,
        };
        let major =
            |key: &str| root.get(key).and_then(|version| version.to_string().chars().find(char::is_ascii_digit));
        let is_swagger = match (major("openapi"), major("swagger")) {
            (Some('3'), _) => false,
            (None, Some('2')) => true,
            _ => {
                let message = r#"this is no OpenAPI description: it has neither "openapi": "3.…" nor "swagger": "2.0""#;
                return Err(ImportError(message.into()));
            }
        };
        Ok(Self { root, is_swagger, schema_visits: Cell::new(0) })
    }

    /// The value that a `$ref` names.
    pub fn target(&self, reference: &str) -> Result<&Value, BadReference> {
        let pointer = reference.strip_prefix('#').ok_or_else(|| BadReference::External(reference.into()))?;
        let target = self.root.pointer(&percent_decode_str(pointer).decode_utf8_lossy());
        target.ok_or_else(|| BadReference::Missing(reference.into()))
    }

    /// `value`, or what it refers to.
    pub fn resolve<'a>(&'a self, mut value: &'a Value) -> Result<&'a Value, BadReference> {
        for _ in 0..MAX_REFERENCE_CHAIN {
            let Some(reference) = value["$ref"].as_str() else { return Ok(value) };
            value = self.target(reference)?;
        }
        Err(BadReference::Missing(value["$ref"].as_str().unwrap_or_default().into()))
    }

    pub fn count_schema_visit(&self) {
        self.schema_visits.update(|visits| visits + 1);
    }

    pub fn is_exhausted(&self) -> bool {
        self.schema_visits.get() > MAX_SCHEMA_VISITS
    }
}

fn yaml(source: &str) -> Result<Value, serde_saphyr::Error> {
    let options = serde_saphyr::options! {
        // In YAML 1.2, which OpenAPI prescribes, the country code NO is a string.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
        non_finite_float_policy: serde_saphyr::options::NonFiniteFloatPolicy::AsString,
        with_snippet: false,
        // The defaults suit configuration files. Aliases stay within their own default limit of replayed events.
        budget: serde_saphyr::budget! {
            max_events: 10_000_000,
            max_nodes: 5_000_000,
            max_depth: 127,
            enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_str_with_options(source, options)
}

/// The trimmed text of a string that has some.
pub(crate) fn text(value: &Value) -> Option<&str> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty())
}

pub(crate) fn items(value: &Value) -> impl Iterator<Item = &Value> + Clone {
    value.as_array().into_iter().flatten()
}

pub(crate) fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> + Clone {
    value.as_object().into_iter().flatten()
}
