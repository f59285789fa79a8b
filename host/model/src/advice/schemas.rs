//! Valid JSON Schema that model APIs refuse. One such tool makes them refuse the whole request.

use serde_json::{Map, Value};

use crate::{Diagnostic, Source, ToolSpec, diagnostic::excerpt, source::child};

type Object = Map<String, Value>;

const MAX_ARGUMENT_NAME: usize = 64;
const UNIONS: [&str; 3] = ["allOf", "anyOf", "oneOf"];

pub(super) fn advise(tool: &ToolSpec, source: &Source) -> Vec<Diagnostic> {
    let (name, Some(schema)) = (&tool.declaration.name, &tool.declaration.input_schema) else { return Vec::new() };
    // An HTTP tool's schema is derived, so its pointers lead no further than to the rows.
    let is_derived = tool.declaration.http_config.is_some();
    let root = child(&tool.pointer, if is_derived { "paramsSchema" } else { "inputSchema" });
    let mut advice = Vec::new();

    for keyword in UNIONS.into_iter().filter(|keyword| schema.contains_key(*keyword)) {
        let message = format!("model APIs refuse the {keyword} at the root of {name:?}, so models see a looser schema");
        advice.push(source.error(&child(&root, keyword), message, "move it into a property, or split the tool"));
    }
    let arguments = tool.published_input.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys);
    for argument in arguments.filter(|argument| !is_legal_name(argument)) {
        let message = format!("Anthropic's API refuses the argument name {:?} of {name:?}", excerpt(argument, 100));
        let keep = if is_derived { r#", and keep this name as its "wireName""# } else { "" };
        let help = format!(r#"use at most {MAX_ARGUMENT_NAME} ASCII letters, digits, "_", "." and "-"{keep}"#);
        advice.push(source.error(&child(&child(&root, "properties"), argument), message, help));
    }
    visit(schema, &mut root.clone(), &mut |schema, pointer| {
        let is_array = schema.get("type").is_some_and(|kind| as_list(kind).iter().any(|kind| kind == "array"));
        if is_array && !schema.contains_key("items") {
            let message = format!(r#"OpenAI's API refuses an array without "items", as {name:?} has"#);
            advice.push(source.error(pointer, message, r#"describe its elements, as in "items": {"type": "string"}"#));
        }
    });
    advice
}

fn is_legal_name(name: &str) -> bool {
    (1..=MAX_ARGUMENT_NAME).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}

fn as_list(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Shows `look` the schema and each one inside it, but not data such as a `default` that only resembles one.
fn visit(schema: &Object, pointer: &mut String, look: &mut impl FnMut(&Object, &str)) {
    look(schema, pointer);
    for (keyword, value) in schema {
        let inner: Vec<(String, &Value)> = match (keyword.as_str(), value) {
            ("properties" | "patternProperties" | "$defs" | "definitions", Value::Object(named)) => {
                named.iter().map(|(name, schema)| (child("", name), schema)).collect()
            }
            ("allOf" | "anyOf" | "oneOf" | "prefixItems", Value::Array(listed)) => {
                listed.iter().enumerate().map(|(index, schema)| (format!("/{index}"), schema)).collect()
            }
            ("items" | "additionalProperties", _) => vec![(String::new(), value)],
            _ => continue,
        };
        for (step, schema) in inner.iter().filter_map(|(step, schema)| Some((step, schema.as_object()?))) {
            let length = pointer.len();
            pointer.extend(["/", keyword, step]);
            visit(schema, pointer, look);
            pointer.truncate(length);
        }
    }
}
