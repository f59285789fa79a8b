mod cost;

use std::sync::{Arc, OnceLock};

use jsonschema::{PatternOptions, ValidationError, Validator, error::ValidationErrorKind as Kind};
use serde_json::{Map, Value, json};

use self::cost::{Affordable, Cost};
use crate::diagnostic::excerpt;

type Object = Map<String, Value>;

const MAX_VIOLATIONS: usize = 10;
const UNIONS: [&str; 3] = ["allOf", "anyOf", "oneOf"];
/// Where a published schema keeps the root's unions, if references lead into them.
const FOLDED: &str = "foldedRoot";

/// A usable JSON Schema that reads nothing outside itself and matches patterns in linear time.
#[derive(Clone, Debug)]
pub struct Schema {
    source: Arc<Object>,
    /// Built again on first use, since most tools of a large catalogue are never called.
    compiled: OnceLock<Arc<(Validator, Cost)>>,
}

fn build(schema: &Object) -> Result<(Validator, Cost), Violation> {
    let schema = Value::Object(schema.clone());
    let validator = jsonschema::options().offline().with_pattern_options(PatternOptions::regex()).build(&schema)?;
    Ok((validator, Cost::of(&schema).map_err(Violation::at_root)?))
}

/// One way in which a value, or a schema itself, is wrong.
#[derive(Debug)]
pub struct Violation {
    pub pointer: String,
    pub message: String,
}

impl From<ValidationError<'_>> for Violation {
    fn from(error: ValidationError<'_>) -> Self {
        Self::of(&error, 0)
    }
}

impl Violation {
    fn at_root(message: String) -> Self {
        Self { pointer: String::new(), message }
    }

    /// `listings` counts the lists of alternatives that this will be a part of.
    fn of(error: &ValidationError<'_>, listings: usize) -> Self {
        let pointer = error.instance_path().as_str().to_owned();
        let reasons: Vec<_> = meant_branches(error).into_iter().filter_map(<[_]>::first).take(5).collect();
        let message = match reasons[..] {
            [only] => return Self::of(only, listings),
            [_, _, ..] if listings < 2 => {
                let word = |reason: Self| if reason.pointer == pointer { reason.message } else { reason.to_string() };
                let reasons: Vec<_> = reasons.iter().map(|reason| word(Self::of(reason, listings + 1))).collect();
                excerpt(&reasons.join(", or "), 1200)
            }
            _ => explain(error),
        };
        Self { pointer, message }
    }
}

impl Schema {
    pub fn compile(schema: impl Into<Arc<Object>>) -> Result<Self, Violation> {
        let source = schema.into();
        build(&source)?;
        Ok(Self { source, compiled: OnceLock::new() })
    }

    fn compiled(&self) -> &(Validator, Cost) {
        self.compiled.get_or_init(|| Arc::new(build(&self.source).expect("it has been built before")))
    }

    /// The first few ways in which `value` breaks the schema.
    pub fn violations(&self, value: &Value) -> Vec<Violation> {
        self.violations_worded(value, Violation::from)
    }

    fn violations_worded<'a>(&'a self, value: &'a Value, word: fn(ValidationError<'a>) -> Violation) -> Vec<Violation> {
        if self.admits(value) {
            return Vec::new();
        }
        let (validator, cost) = self.compiled();
        if let Some(limit) = cost.exceeded_depth(value) {
            return vec![Violation::at_root(format!("the value is nested deeper than this schema's {limit} levels"))];
        }
        match cost.affordable(value) {
            Affordable::All => validator.iter_errors(value).take(MAX_VIOLATIONS).map(word).collect(),
            Affordable::First => validator.validate(value).err().into_iter().map(word).collect(),
            Affordable::None => {
                vec![Violation::at_root("the value does not fit the schema, and is too large to say where".into())]
            }
        }
    }

    pub(crate) fn admits(&self, value: &Value) -> bool {
        let (validator, cost) = self.compiled();
        cost.exceeded_depth(value).is_none() && validator.is_valid(value)
    }

    /// Like [`Self::check`], but quotes nothing of `value`, which may hold secrets.
    pub(crate) fn check_masked(&self, value: &Value) -> Result<(), Violation> {
        let masked = |e: ValidationError<'_>| Violation {
            pointer: e.instance_path().to_string(),
            message: e.masked().to_string(),
        };
        self.violations_worded(value, masked).into_iter().next().map_or(Ok(()), Err)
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
    excerpt(&error.masked_with(excerpt(&error.instance().to_string(), 80)).to_string(), 600)
}

/// If `error` is that of a union, the errors of the branches that were likely meant: those whose tag and type match.
pub(crate) fn meant_branches<'a>(error: &'a ValidationError<'_>) -> Vec<&'a [ValidationError<'static>]> {
    let (Kind::AnyOf { context } | Kind::OneOfNotValid { context }) = error.kind() else { return Vec::new() };
    let mismatches = |branch: &[ValidationError<'_>]| -> usize {
        let weigh = |inner: &ValidationError<'_>| match inner.kind() {
            Kind::Type { .. } if inner.instance_path() == error.instance_path() => 2,
            Kind::Constant { .. } => 1,
            _ => 0,
        };
        branch.iter().map(weigh).sum()
    };
    let fewest = context.iter().map(|branch| mismatches(branch)).min();
    context.iter().map(Vec::as_slice).filter(|branch| Some(mismatches(branch)) == fewest).collect()
}

fn local_target<'a>(root: &'a Value, reference: &Value) -> Option<&'a Value> {
    root.pointer(reference.as_str()?.strip_prefix('#')?)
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
    let (mut alternatives, mut required) = (Object::new(), Vec::new());
    // Each branch, with whether every valid value must pass it.
    let mut branches = vec![(schema, true)];
    let mut next = 0;
    while let Some(&(branch, binding)) = branches.get(next) {
        next += 1;
        if binding && !admits_object(branch) {
            return None;
        }
        for (name, property) in branch.get("properties").and_then(Value::as_object).into_iter().flatten() {
            let known = alternatives.entry(name).or_insert_with(|| json!([])).as_array_mut().expect("it is a list");
            if known.is_empty() || !(binding || known.contains(property)) {
                known.push(property.clone());
            }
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
    let merge = |mut known: Value| if known.get(1).is_some() { json!({ "anyOf": known }) } else { known[0].take() };
    let mut properties: Object = alternatives.into_iter().map(|(name, known)| (name, merge(known))).collect();
    for (branch, _) in &branches[1..] {
        let names = branch.get("required").and_then(Value::as_array).into_iter().flatten();
        for name in names.filter_map(Value::as_str) {
            properties.entry(name).or_insert_with(|| json!({}));
        }
    }
    let removed = UNIONS.into_iter().chain(["$ref", "not", "enum", "const"]);
    let removed: Object = removed.filter_map(|keyword| plain.shift_remove_entry(keyword)).collect();
    plain.insert("type".into(), "object".into());
    if !properties.is_empty() {
        plain.insert("properties".into(), properties.into());
    }
    if !required.is_empty() {
        plain.insert("required".into(), required.into());
    }
    let (mut plain, mut folded) = (Value::Object(with_object_properties(plain)), Value::Object(removed));
    if redirect_references(&mut plain) && (plain["$defs"].is_object() || plain["$defs"].is_null()) {
        redirect_references(&mut folded);
        plain["$defs"][FOLDED] = folded;
    }
    serde_json::from_value(plain).ok()
}

/// Points references into the root's unions, as Zod writes them, at `FOLDED`. Returns whether there were any.
fn redirect_references(value: &mut Value) -> bool {
    let mut found = false;
    if let Some(Value::String(target)) = value.get_mut("$ref")
        && UNIONS.iter().any(|keyword| target.starts_with(&format!("#/{keyword}/")))
    {
        target.insert_str(1, &format!("/$defs/{FOLDED}"));
        found = true;
    }
    match value {
        Value::Object(object) => object.values_mut().for_each(|child| found |= redirect_references(child)),
        Value::Array(items) => items.iter_mut().for_each(|child| found |= redirect_references(child)),
        _ => {}
    }
    found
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
        let compile = |schema: Value| Schema::compile(schema.as_object().unwrap().clone());
        assert!(compile(json!({"$ref": "file:///schema.json"})).is_err());
        assert!(compile(json!({"pattern": "^(a+)+\\1$"})).is_err());

        let mut defs = Object::from_iter([("0".into(), json!({}))]);
        for level in 1..30 {
            let below = json!({"$ref": format!("#/$defs/{}", level - 1)});
            defs.insert(level.to_string(), json!({"allOf": [below, below]}));
        }
        assert!(compile(json!({"$ref": "#/$defs/29", "$defs": defs})).unwrap_err().message.contains("expand"));

        let tree = compile(json!({"type": "object", "properties": {"child": {"$ref": "#"}}})).unwrap();
        assert_eq!(
            tree.check(&json!({"child": {"child": 1}})).unwrap_err(),
            r#"at /child/child: 1 is not of type "object""#
        );
        assert!(compile(json!({"$ref": "#"})).unwrap_err().message.contains("circle"));
    }
}
