//! Explains why JSON is not a manifest. Serde stops at the first fault; the schema of the same types finds them all.

use std::sync::LazyLock;

use jsonschema::{ValidationError, Validator, error::ValidationErrorKind as Kind};
use schemars::{JsonSchema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    Diagnostic, Manifest, Origin, PluginId, PointId, Source,
    diagnostic::{excerpt, nearest},
    manifest::ToolDeclaration,
    schema::{explain, meant_branches},
    source::child,
};

pub(crate) static MANIFEST: LazyLock<Shape> = LazyLock::new(Shape::of::<Manifest>);
pub(crate) static TOOL: LazyLock<Shape> = LazyLock::new(Shape::of::<ToolDeclaration>);

/// The JSON Schema of `manifest.json`, for editors.
pub fn manifest_schema() -> &'static Value {
    &MANIFEST.schema
}

pub(crate) struct Shape {
    schema: Value,
    validator: Validator,
}

/// A value that does not fit, by its pointer below the checked value.
pub(crate) struct Misfit {
    pub pointer: String,
    pub diagnostic: Diagnostic,
    /// It is an unknown key, so the value around it is usable without it.
    pub unknown_key: bool,
}

impl Shape {
    fn of<T: JsonSchema>() -> Self {
        let unwrap_description = RecursiveTransform(|schema: &mut schemars::Schema| {
            if let Some(Value::String(text)) = schema.get_mut("description") {
                *text = text.replace('\n', " ");
            }
        });
        let settings =
            SchemaSettings::draft07().with(|s| s.inline_subschemas = true).with_transform(unwrap_description);
        let schema = settings.into_generator().into_root_schema_for::<T>().to_value();
        let validator = jsonschema::options()
            .should_validate_formats(true)
            .with_format("plugin-id", |text: &str| text.parse::<PluginId>().is_ok())
            .with_format("point-id", |text: &str| text.parse::<PointId>().is_ok())
            .with_format("origin", |text: &str| text.parse::<Origin>().is_ok())
            .with_format("version", |text: &str| text.parse::<semver::Version>().is_ok())
            .with_format("version-range", |text: &str| text.parse::<semver::VersionReq>().is_ok())
            .build(&schema)
            .expect("a derived schema is valid");
        Self { schema, validator }
    }

    /// Every fault in `value`, which stands at `base` in `source`.
    pub fn misfits(&self, value: &Value, source: &Source, base: &str) -> Vec<Misfit> {
        let mut misfits = Vec::new();
        for error in self.validator.iter_errors(value) {
            self.collect(&error, source, base, &mut misfits);
        }
        misfits
    }

    fn collect(&self, error: &ValidationError<'_>, source: &Source, base: &str, misfits: &mut Vec<Misfit>) {
        let at = error.instance_path().as_str();
        let holder = error.schema_path().as_str().rsplit_once('/').map_or("", |(holder, _)| holder);
        let mut report = |pointer: String, message: String, help: String| {
            let diagnostic = source.error(&format!("{base}{pointer}"), message, help);
            misfits.push(Misfit { pointer, diagnostic, unknown_key: false });
        };
        match error.kind() {
            Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => {
                let meant = meant_branches(error);
                // If no tag matches, the other faults are only those of branches that were not meant.
                let tags: Vec<_> = meant.iter().filter_map(|branch| branch.iter().find_map(expected_tag)).collect();
                if let Some((tag, _)) = tags.first() {
                    let known: Vec<_> = tags.iter().map(|(_, expected)| expected.to_string()).collect();
                    let message = format!("{} is not {}", quote(tag), known.join(" or "));
                    return report(tag.instance_path().to_string(), message, self.advice(holder));
                }
                for error in meant.into_iter().min_by_key(|branch| branch.len()).unwrap_or_default() {
                    self.collect(error, source, base, misfits);
                }
            }
            Kind::AdditionalProperties { unexpected } => {
                let properties = self.schema.pointer(&format!("{holder}/properties")).and_then(Value::as_object);
                let known: Vec<&str> = properties.into_iter().flatten().map(|(key, _)| key.as_str()).collect();
                for key in unexpected {
                    let pointer = child(at, key);
                    let unknown = |help| {
                        source.error(&format!("{base}{pointer}"), format!("unknown key {:?}", excerpt(key, 80)), help)
                    };
                    // A slip of the hand would silently drop what the author wrote; other keys are just not ours.
                    let diagnostic = match nearest(key, known.iter().copied()) {
                        Some(meant) => unknown(format!("did you mean {meant:?}?")),
                        None => {
                            unknown(format!("it is ignored; the keys here are {}", known.join(", "))).into_warning()
                        }
                    };
                    misfits.push(Misfit { pointer, diagnostic, unknown_key: true });
                }
            }
            Kind::Required { property } => {
                let key = property.as_str().unwrap_or_default();
                let advice = self.advice(&format!("{holder}/properties/{key}"));
                report(child(at, key), format!("{property} is missing"), advice);
            }
            Kind::PropertyNames { error } => {
                let key = error.instance().as_str().unwrap_or_default();
                report(child(at, key), describe(error), self.advice(holder));
            }
            _ => report(at.into(), describe(error), self.advice(holder)),
        }
    }

    /// The description of the subschema at `pointer`, or of the nearest one around it.
    fn advice(&self, mut pointer: &str) -> String {
        loop {
            let description = self.schema.pointer(&format!("{pointer}/description")).and_then(Value::as_str);
            match (description, pointer.rsplit_once('/')) {
                (None, Some((parent, _))) => pointer = parent,
                _ => return description.unwrap_or_default().into(),
            }
        }
    }
}

fn expected_tag<'a>(error: &'a ValidationError<'a>) -> Option<(&'a ValidationError<'a>, &'a Value)> {
    if let Kind::Constant { expected_value } = error.kind() { Some((error, expected_value)) } else { None }
}

fn quote(error: &ValidationError<'_>) -> String {
    excerpt(&error.instance().to_string(), 200)
}

fn describe(error: &ValidationError<'_>) -> String {
    match error.kind() {
        Kind::Format { format } => format!("{} is not a valid {}", quote(error), format.replace('-', " ")),
        _ => explain(error),
    }
}

/// Removes the key at `pointer` from its object. Returns false if no object holds it.
pub(crate) fn remove(value: &mut Value, pointer: &str) -> bool {
    let Some((parent, key)) = pointer.rsplit_once('/') else { return false };
    let key = key.replace("~1", "/").replace("~0", "~");
    value.pointer_mut(parent).and_then(Value::as_object_mut).and_then(|object| object.shift_remove(&key)).is_some()
}

/// Reads `value` as a `T` if its only faults are warnings. Reports all of them either way.
pub(crate) fn read<T: DeserializeOwned>(
    shape: &Shape,
    value: &Value,
    source: &Source,
    base: &str,
    problems: &mut Vec<Diagnostic>,
) -> Option<T> {
    let mut value = value.clone();
    let mut usable = true;
    for misfit in shape.misfits(&value, source, base) {
        usable &= !misfit.diagnostic.is_error();
        remove(&mut value, &misfit.pointer);
        problems.push(misfit.diagnostic);
    }
    usable.then(|| serde_json::from_value(value).ok())?
}
