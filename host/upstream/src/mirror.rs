//! The headers that repeat parts of a request's body, for the proxies in between.

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

const ANNOTATION: &str = "x-mcp-header";

/// The arguments that one tool wants repeated, each by its path from the root.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Mirrors(Vec<(Vec<String>, HeaderName)>);

impl Mirrors {
    /// Reads the annotations of an input schema, or says what is wrong with them.
    pub fn of(schema: &Value) -> Result<Self, String> {
        let mut mirrors = Self::default();
        mirrors.collect(schema, Some(&[]))?;
        Ok(mirrors)
    }

    /// `path` is `None` once the way from the root has led through anything but `properties`.
    fn collect(&mut self, schema: &Value, path: Option<&[String]>) -> Result<(), String> {
        if let Value::Array(schemas) = schema {
            return schemas.iter().try_for_each(|schema| self.collect(schema, None));
        }
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            let mut named = value.as_object().into_iter().flatten();
            match keyword.as_str() {
                ANNOTATION => self.add(value, &schema["type"], path)?,
                "properties" => named.try_for_each(|(name, property)| {
                    self.collect(property, path.map(|path| [path, std::slice::from_ref(name)].concat()).as_deref())
                })?,
                "$defs" | "definitions" | "patternProperties" | "dependentSchemas" => {
                    named.try_for_each(|(_, schema)| self.collect(schema, None))?;
                }
                "const" | "default" | "enum" | "examples" | "dependentRequired" => {}
                _ => self.collect(value, None)?,
            }
        }
        Ok(())
    }

    fn add(&mut self, annotation: &Value, kind: &Value, path: Option<&[String]>) -> Result<(), String> {
        let fault = |what| format!("its {ANNOTATION} {annotation} {what}");
        let path = path.filter(|path| !path.is_empty()).ok_or_else(|| fault("is not on a plain property"))?;
        let name = annotation.as_str().filter(|name| !name.is_empty());
        let name = name.and_then(|name| HeaderName::try_from(format!("mcp-param-{name}")).ok());
        let name = name.ok_or_else(|| fault("is not a header name"))?;
        let kinds = kind.as_array().map_or(std::slice::from_ref(kind), Vec::as_slice);
        let mut kinds = kinds.iter().filter(|kind| *kind != "null").peekable();
        if kinds.peek().is_none() || !kinds.all(|kind| matches!(kind.as_str(), Some("string" | "integer" | "boolean")))
        {
            return Err(fault("is not on a string, an integer or a boolean"));
        }
        if self.0.iter().any(|(_, taken)| *taken == name) {
            return Err(fault("is used twice"));
        }
        self.0.push((path.to_vec(), name));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply(&self, arguments: &Value, headers: &mut HeaderMap) {
        for (path, name) in &self.0 {
            let text = match path.iter().fold(arguments, |value, key| &value[key]) {
                Value::String(text) => text.clone(),
                Value::Bool(flag) => flag.to_string(),
                // JSON Schema counts 42.0 as an integer.
                Value::Number(number) => number.to_string().trim_end_matches(".0").into(),
                _ => continue,
            };
            headers.insert(name, header_value(&text));
        }
    }
}

/// `text` itself where a header can carry it unchanged, and otherwise the protocol's Base64 form.
pub(crate) fn header_value(text: &str) -> HeaderValue {
    let plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.trim() == text
        && !(text.starts_with("=?base64?") && text.ends_with("?="));
    let value = if plain { text.parse() } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(text)).parse() };
    value.expect("printable ASCII is a header value")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn nested_arguments_are_mirrored_and_unsafe_text_is_encoded() {
        let schema = json!({"properties": {
            "place": {"properties": {"city": {"type": ["string", "null"], "x-mcp-header": "City"}}},
            "floor": {"type": "integer", "x-mcp-header": "Floor"},
            "lit": {"type": "boolean", "x-mcp-header": "Lit"},
            "x-mcp-header": {"type": "object", "default": {"x-mcp-header": 1}},
        }});
        let mut headers = HeaderMap::new();
        Mirrors::of(&schema).unwrap().apply(&json!({"place": {"city": "a\r\nb"}, "floor": 10.0}), &mut headers);
        assert_eq!(headers["mcp-param-city"], "=?base64?YQ0KYg==?=");
        assert_eq!(headers["mcp-param-floor"], "10");
        assert_eq!(headers.len(), 2);
    }

    #[test]
    fn an_annotation_off_the_chain_of_properties_is_refused() {
        let marked = json!({"type": "string", "x-mcp-header": "A"});
        for schema in [
            json!({"properties": {"list": {"items": marked}}}),
            json!({"oneOf": [{"properties": {"a": marked}}]}),
            json!({"$defs": {"a": marked}}),
            marked.clone(),
        ] {
            assert!(Mirrors::of(&schema).unwrap_err().contains("not on a plain property"), "{schema}");
        }
    }
}
