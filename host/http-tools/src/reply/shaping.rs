//! Cuts a JSON reply down to the declared fields, in a form that passes their output schema.

use mortise_model::http::{ResponseField, ValueType};
use serde_json::{Map, Value, json};

/// The shaped object, and a remark if the reply is not what the fields describe.
pub(super) fn shape(reply: Value, fields: &[ResponseField]) -> (Value, Option<String>) {
    let mut shaped = match (sole_field(&reply, fields), reply) {
        (Some(field), reply) => select_fields(json!({ &field.name: reply }), fields),
        (None, Value::Object(object)) if !fields.iter().any(|field| object.contains_key(&field.name)) => {
            let keys: Vec<_> = object.keys().take(50).collect();
            return (json!({}), Some(format!("The reply has none of the declared fields. Its fields are {keys:?}.")));
        }
        (None, reply @ Value::Object(_)) => select_fields(reply, fields),
        // An output schema describes an object, so any other reply needs a key, and one that is not taken.
        (None, reply) => {
            let mut key = String::from(if reply.is_array() { "items" } else { "value" });
            while fields.iter().any(|field| field.name == key) {
                key.insert(0, '_');
            }
            json!({ key: select_fields(reply, fields) })
        }
    };
    let mut misfits = Map::new();
    set_aside_in_fields(&mut shaped, fields, "", &mut misfits);
    let remark = (!misfits.is_empty())
        .then(|| format!("These values are not of their declared types, so null stands for them: {}", json!(misfits)));
    (shaped, remark)
}

/// The one declared field, if it describes the whole of a reply that is no object.
pub(super) fn sole_field<'a>(reply: &Value, fields: &'a [ResponseField]) -> Option<&'a ResponseField> {
    let [field] = fields else { return None };
    (field.enabled && !reply.is_object() && field.value_type.admits(reply)).then_some(field)
}

// Selection ignores the declared types, so that a hidden field stays hidden in a reply of the wrong shape.
fn select_fields(value: Value, fields: &[ResponseField]) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(|item| select_fields(item, fields)).collect(),
        Value::Object(mut object) => (fields.iter().filter(|field| field.enabled))
            .filter_map(|field| Some((&field.name, select(object.swap_remove(&field.name)?, field))))
            .collect(),
        other => other,
    }
}

fn select(value: Value, field: &ResponseField) -> Value {
    match (field.value_type, &field.children[..], value) {
        (_, [], value) => value,
        (ValueType::Array, [element], _) if !element.enabled => json!([]),
        (ValueType::Array, [element], Value::Array(items)) => items.into_iter().map(|i| select(i, element)).collect(),
        (ValueType::Array, [element], value) => select(value, element),
        (_, children, value) => select_fields(value, children),
    }
}

fn set_aside_in_fields(object: &mut Value, fields: &[ResponseField], at: &str, misfits: &mut Map<String, Value>) {
    for field in fields {
        if let Some(value) = object.get_mut(&field.name) {
            set_aside(value, field, &format!("{at}/{}", field.name), misfits);
        }
    }
}

fn set_aside(value: &mut Value, field: &ResponseField, at: &str, misfits: &mut Map<String, Value>) {
    if !(value.is_null() || field.value_type.is_file() || field.value_type.admits(value)) {
        misfits.insert(at.into(), value.take());
    } else if let (Value::Array(items), [element]) = (&mut *value, &field.children[..]) {
        for (index, item) in items.iter_mut().enumerate() {
            set_aside(item, element, &format!("{at}/{index}"), misfits);
        }
    } else {
        set_aside_in_fields(value, &field.children, at, misfits);
    }
}
