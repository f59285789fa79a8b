use std::{collections::HashMap, sync::Arc};

use jsonschema::{PatternOptions, ValidationError, Validator};
use serde_json::{Map, Value, json};

use crate::diagnostic::excerpt;

type Object = Map<String, Value>;

const MAX_VIOLATIONS: usize = 10;
/// References let a short schema stand for an exponential number of checks, which would run outside the sandbox.
const MAX_EXPANDED_NODES: usize = 1_000_000;
const MAX_EXPANDED_DEPTH: usize = 512;
const UNIONS: [&str; 3] = ["allOf", "anyOf", "oneOf"];

/// A compiled JSON Schema that reads nothing outside itself and matches patterns in linear time.
#[derive(Clone, Debug)]
pub struct Schema(Arc<Validator>);

/// One way in which a value, or a schema itself, is wrong.
#[derive(Debug)]
pub struct Violation {
    pub pointer: String,
    pub message: String,
}

impl From<ValidationError<'_>> for Violation {
    fn from(error: ValidationError<'_>) -> Self {
        Self { pointer: error.instance_path().as_str().into(), message: explain(&error) }
    }
}

impl Schema {
    pub fn compile(schema: &Object) -> Result<Self, Violation> {
        let schema = Value::Object(schema.clone());
        if expanded_size(&schema, &schema, 0, &mut HashMap::new()) > MAX_EXPANDED_NODES {
            let message = format!(
                "its references expand to more than {MAX_EXPANDED_NODES} values or {MAX_EXPANDED_DEPTH} levels"
            );
            return Err(Violation { pointer: String::new(), message });
        }
        let options = jsonschema::options().offline().with_pattern_options(PatternOptions::regex());
        Ok(Self(Arc::new(options.build(&schema)?)))
    }

    /// The first few ways in which `value` breaks the schema.
    pub fn violations(&self, value: &Value) -> Vec<Violation> {
        if self.0.is_valid(value) {
            return Vec::new();
        }
        self.0.iter_errors(value).take(MAX_VIOLATIONS).map(Violation::from).collect()
    }

    pub(crate) fn admits(&self, value: &Value) -> bool {
        self.0.is_valid(value)
    }

    /// Like [`Self::check`], but quotes nothing of `value`, which may hold secrets.
    pub(crate) fn check_masked(&self, value: &Value) -> Result<(), Violation> {
        let masked = |e: ValidationError<'_>| Violation {
            pointer: e.instance_path().to_string(),
            message: e.masked().to_string(),
        };
        self.0.validate(value).map_err(masked)
    }

    /// Checks `value`, and says what is wrong in one line.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        let violations = self.violations(value);
        if violations.is_empty() {
            return Ok(());
        }
        Err(violations.iter().map(Violation::to_string).collect::<Vec<_>>().join("; "))
    }
}

impl std::fmt::Display for Violation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.pointer.as_str() {
            "" => f.write_str(&self.message),
            pointer => write!(f, "at {}: {}", excerpt(pointer, 200), self.message),
        }
    }
}

/// The error's message, without quoting a huge value back at its sender.
pub(crate) fn explain(error: &ValidationError<'_>) -> String {
    let message = excerpt(&error.masked_with(excerpt(&error.instance().to_string(), 80)).to_string(), 600);
    match error.kind() {
        jsonschema::error::ValidationErrorKind::AnyOf { context }
        | jsonschema::error::ValidationErrorKind::OneOfNotValid { context } => {
            let reasons: Vec<_> = context.iter().filter_map(|errors| errors.first()).take(5).map(explain).collect();
            excerpt(&format!("{message} ({})", reasons.join(", or ")), 1200)
        }
        _ => message,
    }
}

fn local_target<'a>(root: &'a Value, reference: &Value) -> Option<&'a Value> {
    root.pointer(reference.as_str()?.strip_prefix('#')?)
}

/// How many values `node` holds with its local references followed, each cycle once.
fn expanded_size<'a>(root: &'a Value, node: &'a Value, depth: usize, sizes: &mut HashMap<&'a Value, usize>) -> usize {
    if depth > MAX_EXPANDED_DEPTH {
        return usize::MAX;
    }
    let mut size = 1_usize;
    if let Some((reference, target)) = node.get("$ref").and_then(|r| Some((r, local_target(root, r)?))) {
        if !sizes.contains_key(reference) {
            sizes.insert(reference, 1);
            let target_size = expanded_size(root, target, depth + 1, sizes);
            sizes.insert(reference, target_size);
        }
        size = sizes[reference];
    }
    let children = node.as_object().into_iter().flat_map(Object::values).chain(node.as_array().into_iter().flatten());
    children.fold(size, |size, child| size.saturating_add(expanded_size(root, child, depth + 1, sizes)))
}

/// An input schema in the form that model APIs accept: one plain object at the root.
///
/// It may admit more than the original, against which calls are still validated. `None` means that the original
/// admits no object at all.
pub(crate) fn plain_object(schema: &Object) -> Option<Object> {
    let admits_object = |schema: &Object| match schema.get("type") {
        Some(Value::Array(types)) => types.contains(&json!("object")),
        other => other.is_none_or(|name| name == "object"),
    };
    let root = Value::Object(schema.clone());
    let mut plain = schema.clone();
    let (mut properties, mut required) = (Object::new(), Vec::new());
    // Each branch, with whether every valid value must pass it.
    let mut branches = vec![(schema, true)];
    let mut next = 0;
    while let Some(&(branch, binding)) = branches.get(next) {
        next += 1;
        if binding && !admits_object(branch) {
            return None;
        }
        for (name, property) in branch.get("properties").and_then(Value::as_object).into_iter().flatten() {
            merge_property(&mut properties, name, property, binding);
        }
        for name in branch.get("required").and_then(Value::as_array).into_iter().flatten() {
            if binding && !required.contains(name) {
                required.push(name.clone());
            }
        }
        let referred = branch.get("$ref").and_then(|reference| local_target(&root, reference)?.as_object());
        branches.extend(referred.filter(|new| !branches.iter().any(|(old, _)| old == new)).map(|new| (new, binding)));
        for keyword in UNIONS {
            let Some(members) = branch.get(keyword).and_then(Value::as_array) else { continue };
            let objects = members.iter().filter_map(Value::as_object);
            if binding && objects.clone().count() == members.len() && !objects.clone().any(admits_object) {
                return None;
            }
            branches.extend(objects.map(|member| (member, binding && keyword == "allOf")));
        }
    }
    for (branch, _) in &branches[1..] {
        let names = branch.get("required").and_then(Value::as_array).into_iter().flatten();
        for name in names.filter_map(Value::as_str) {
            properties.entry(name).or_insert_with(|| json!({}));
        }
    }
    for keyword in UNIONS.into_iter().chain(["$ref", "not", "enum", "const"]) {
        plain.shift_remove(keyword);
    }
    plain.insert("type".into(), "object".into());
    if !properties.is_empty() {
        plain.insert("properties".into(), properties.into());
    }
    if !required.is_empty() {
        plain.insert("required".into(), required.into());
    }
    Some(with_object_properties(plain))
}

fn merge_property(properties: &mut Object, name: &str, property: &Value, binding: bool) {
    match properties.get_mut(name) {
        None => drop(properties.insert(name.into(), property.clone())),
        Some(known) if binding || known == property => {}
        Some(known) => *known = json!({ "anyOf": [known.take(), property] }),
    }
}

/// Spells the boolean schemas among the root's properties as objects: some clients drop the whole list over one.
pub(crate) fn with_object_properties(mut schema: Object) -> Object {
    for property in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flat_map(Object::values_mut)
    {
        if let Value::Bool(admits) = *property {
            *property = if admits { json!({}) } else { json!({ "not": {} }) };
        }
    }
    schema
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(schema: Value) -> Option<Value> {
        plain_object(schema.as_object().unwrap()).map(Value::Object)
    }

    #[test]
    fn a_plain_schema_is_published_as_it_is() {
        let schema = json!({"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]});
        assert_eq!(plain(schema.clone()), Some(schema));
    }

    #[test]
    fn root_unions_and_references_are_folded_into_properties() {
        let union = json!({"oneOf": [{"required": ["sku"]}, {"required": ["ean"]}]});
        assert_eq!(plain(union), Some(json!({"type": "object", "properties": {"sku": {}, "ean": {}}})));

        let defs = json!({"a": {"properties": {"x": true}, "required": ["x"], "allOf": [{"$ref": "#/$defs/a"}]}});
        let folded = json!({"$defs": defs, "type": "object", "properties": {"x": {}}, "required": ["x"]});
        assert_eq!(plain(json!({"$ref": "#/$defs/a", "$defs": defs})), Some(folded));
    }

    #[test]
    fn a_schema_that_admits_no_object_cannot_be_published() {
        assert_eq!(plain(json!({"type": "string"})), None);
        assert_eq!(plain(json!({"anyOf": [{"type": "string"}, {"type": "array"}]})), None);
    }

    #[test]
    fn schemas_cannot_reach_out_or_explode() {
        let compile = |schema: Value| Schema::compile(schema.as_object().unwrap());
        assert!(compile(json!({"$ref": "file:///schema.json"})).is_err());
        assert!(compile(json!({"pattern": "^(a+)+\\1$"})).is_err());

        let mut defs = Object::from_iter([("0".into(), json!({}))]);
        for level in 1..40 {
            let below = json!({"$ref": format!("#/$defs/{}", level - 1)});
            defs.insert(level.to_string(), json!({"allOf": [below, below]}));
        }
        assert!(compile(json!({"$ref": "#/$defs/39", "$defs": defs})).unwrap_err().message.contains("expand"));

        let tree = compile(json!({"type": "object", "properties": {"child": {"$ref": "#"}}})).unwrap();
        assert_eq!(
            tree.check(&json!({"child": {"child": 1}})).unwrap_err(),
            r#"at /child/child: 1 is not of type "object""#
        );
        assert!(compile(json!({"$ref": "#"})).is_ok_and(|endless| endless.check(&json!({})).is_ok()));
    }
}
