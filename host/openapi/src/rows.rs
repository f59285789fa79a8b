//! From a JSON Schema to parameter rows. Where rows cannot say as much, they admit more, and the service decides.

use mortise_model::http::{Parameter, ValueType};
use serde_json::Value;

use crate::{
    document::{BadReference, Document, entries, items, text},
    merge,
};

/// The depths that are tried in turn, until the rows are few enough for a model to read.
const DEPTHS: [usize; 6] = [16, 6, 4, 3, 2, 1];
const MAX_VISITS: usize = 2_000;
/// For a single level, which cannot be cut any further.
const MAX_FLAT_VISITS: usize = 50_000;
/// Schemas inside schemas, by any keyword.
const MAX_NESTING: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Request,
    Response,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Unusable {
    #[error(transparent)]
    Reference(#[from] BadReference),
    #[error("one of its schemas expands to more than {MAX_FLAT_VISITS} parts or {MAX_NESTING} levels")]
    TooLarge,
}

impl From<Unusable> for String {
    fn from(error: Unusable) -> Self {
        error.to_string()
    }
}

/// The self-contained row for `schema`. Where it recurs or runs too deep, an Object or Array has no children.
pub(crate) fn row(
    document: &Document,
    name: &str,
    schema: &Value,
    direction: Direction,
) -> Result<Parameter, Unusable> {
    let deepest = if direction == Direction::Request { usize::MAX } else { 3 };
    for depth in DEPTHS.into_iter().filter(|depth| *depth <= deepest) {
        let visits_left = if depth == 1 { MAX_FLAT_VISITS } else { MAX_VISITS };
        match (Walk { document, direction, visits_left, open: Vec::new() }).row(name, schema, depth) {
            Err(Unusable::TooLarge) if !document.is_exhausted() => {}
            row => return row.map(tidy),
        }
    }
    Err(Unusable::TooLarge)
}

struct Walk<'a> {
    document: &'a Document,
    direction: Direction,
    visits_left: usize,
    /// The schemas that the current one is inside.
    open: Vec<&'a Value>,
}

impl<'a> Walk<'a> {
    fn row(&mut self, name: &str, schema: &'a Value, levels: usize) -> Result<Parameter, Unusable> {
        self.document.count_schema_visit();
        if self.visits_left == 0 || self.open.len() == MAX_NESTING {
            return Err(Unusable::TooLarge);
        }
        self.visits_left -= 1;
        let mut row = own_keywords(name, schema);
        // Marked rather than left out, so that a "required" elsewhere in an allOf does not bring it back.
        row.enabled = schema[if self.direction == Direction::Request { "readOnly" } else { "writeOnly" }] != true;
        if self.open.iter().any(|open| std::ptr::eq(*open, schema)) {
            return Ok(row);
        }
        self.open.push(schema);
        if let Some(levels) = levels.checked_sub(1) {
            row.children = self.children(row.value_type, schema, levels)?;
        }
        let referred = schema["$ref"].as_str().map(|reference| self.document.target(reference)).transpose()?;
        for part in referred.into_iter().chain(items(&schema["allOf"])) {
            row = merge::both(row, self.row(name, part, levels)?);
        }
        for choices in [&schema["oneOf"], &schema["anyOf"]] {
            let (nulls, others): (Vec<_>, Vec<_>) = items(choices).partition(|choice| choice["type"] == "null");
            let branches = others.into_iter().map(|choice| self.row(name, choice, levels));
            row.nullable |= !nulls.is_empty();
            if let Some(union) = merge::either(branches.collect::<Result<_, _>>()?, &mut row.description) {
                row = merge::both(row, union);
            }
        }
        self.open.pop();
        Ok(row)
    }

    fn children(&mut self, of: ValueType, schema: &'a Value, levels: usize) -> Result<Vec<Parameter>, Unusable> {
        let mut children = Vec::new();
        if of == ValueType::Array && schema["items"].is_object() && schema.get("prefixItems").is_none() {
            children.push(Parameter { enabled: true, ..self.row("item", &schema["items"], levels)? });
        } else if of == ValueType::Object {
            let required = || items(&schema["required"]).filter_map(Value::as_str);
            for (name, property) in entries(&schema["properties"]) {
                let required = required().any(|required| required == name);
                children.push(Parameter { required, ..self.row(name, property, levels)? });
            }
            for name in required() {
                if !children.iter().any(|child| child.name == name) {
                    children.push(Parameter { required: true, ..self.row(name, &Value::Null, 0)? });
                }
            }
        }
        Ok(children)
    }
}

fn own_keywords(name: &str, schema: &Value) -> Parameter {
    let types: Vec<_> = items(&schema["type"]).chain([&schema["type"]]).filter_map(Value::as_str).collect();
    let choices: Vec<_> = items(&schema["enum"]).chain(schema.get("const")).cloned().collect();
    let value_type = match types.iter().copied().filter(|name| *name != "null").collect::<Vec<_>>()[..] {
        ["string" | "file"] => ValueType::String,
        ["integer"] => ValueType::Integer,
        ["number"] | ["integer", "number"] | ["number", "integer"] => ValueType::Number,
        ["boolean"] => ValueType::Boolean,
        ["object"] => ValueType::Object,
        ["array"] => ValueType::Array,
        [] if schema["properties"].is_object() || schema["required"].is_array() => ValueType::Object,
        [] if schema["items"].is_object() => ValueType::Array,
        [] if !choices.is_empty() && choices.iter().all(Value::is_string) => ValueType::String,
        _ => ValueType::Any,
    };
    let is_binary =
        types == ["file"] || (schema["contentMediaType"].is_string() && schema["contentEncoding"].is_null());
    let is_marked_nullable = schema["nullable"] == true || schema["x-nullable"] == true;
    Parameter {
        description: text(&schema["description"]).or(text(&schema["title"])).unwrap_or_default().into(),
        nullable: is_marked_nullable || types.contains(&"null") || choices.contains(&Value::Null),
        default_value: schema.get("default").filter(|default| !default.is_null()).cloned(),
        format: if is_binary { Some("binary") } else { text(&schema["format"]) }.map(String::from),
        minimum: schema["minimum"].as_number().cloned(),
        maximum: schema["maximum"].as_number().cloned(),
        choices,
        ..Parameter::new(name, value_type)
    }
}

fn tidy(mut row: Parameter) -> Parameter {
    // An undeclared field still passes, so one with no name needs no row.
    row.children = row.children.into_iter().filter(|child| child.enabled && !child.name.is_empty()).map(tidy).collect();
    // YAML reads the unquoted choices of a string as numbers or booleans.
    for choice in row.choices.iter_mut().filter(|choice| choice.is_number() || choice.is_boolean()) {
        if row.value_type == ValueType::String {
            *choice = choice.to_string().into();
        }
    }
    if !row.choices.iter().all(|choice| choice.is_null() || row.value_type.admits(choice)) {
        row.choices.clear();
    }
    row.enabled = true;
    row
}
