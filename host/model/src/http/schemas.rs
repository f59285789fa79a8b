use serde_json::{Map, Value, json};

use super::{HttpConfig, InjectMethod, Parameter, ResponseField, ValueType};

type Object = Map<String, Value>;

const FILE_HINT: &str = "The file's content, as a data: URI, as base64, or as an object; never a path or a link.";

/// The JSON Schema of a tool's arguments. It stays open, so that a disabled parameter is not validated.
pub fn input_schema(config: &HttpConfig, parameters: &[Parameter]) -> Object {
    let mut schema = Object::from_iter([("type".into(), "object".into())]);
    add_fields(&mut schema, parameters, |row| row.required || config.place_of(row) == InjectMethod::Path);
    schema
}

fn add_fields(schema: &mut Object, rows: &[Parameter], is_required: impl Fn(&Parameter) -> bool) {
    let rows = || rows.iter().filter(|row| row.enabled);
    let properties: Object = rows().map(|row| (row.name.clone(), argument_schema(row).into())).collect();
    let required: Vec<_> = rows().filter(|row| is_required(row) && row.default().is_none()).map(|r| &r.name).collect();
    schema.insert("properties".into(), properties.into());
    if !required.is_empty() {
        schema.insert("required".into(), json!(required));
    }
}

pub(super) fn argument_schema(row: &Parameter) -> Object {
    let is_file = row.value_type.is_file();
    let types = if is_file { vec!["string", "object"] } else { row.value_type.json_type().into_iter().collect() };
    let description = if is_file { format!("{} {FILE_HINT}", row.description) } else { row.description.clone() };
    let mut schema = described(types, row.nullable, description.trim());
    match row.value_type {
        ValueType::Object if !row.children.is_empty() => add_fields(&mut schema, &row.children, |row| row.required),
        // Some model APIs refuse an array without "items".
        ValueType::Array => {
            drop(schema.insert("items".into(), row.element().map_or(json!({}), |row| argument_schema(row).into())))
        }
        _ if is_file => drop(schema.insert("properties".into(), file_properties())),
        _ => {}
    }
    let null = (row.nullable && !row.choices.contains(&Value::Null)).then_some(Value::Null);
    let keywords = [
        ("enum", (!row.choices.is_empty()).then(|| row.choices.iter().cloned().chain(null).collect())),
        ("format", row.format.clone().map(Value::from)),
        ("minimum", row.minimum.clone().map(Value::from)),
        ("maximum", row.maximum.clone().map(Value::from)),
        ("default", row.default()),
    ];
    schema.extend(keywords.into_iter().filter_map(|(keyword, value)| Some((keyword.into(), value?))));
    schema
}

fn file_properties() -> Value {
    json!({
        "name": {"type": "string", "description": "The file's name."},
        "mimeType": {"type": "string", "description": "The file's media type."},
        "data": {"type": "string", "description": "The content in base64."},
        "text": {"type": "string", "description": "The content as plain text, in place of data."},
    })
}

/// The JSON Schema of a tool's result, if it declares fields.
///
/// Services omit fields and send null as they please, so nothing is required and everything may be null.
pub fn output_schema(fields: &[ResponseField]) -> Option<Object> {
    let schema = [("type".into(), "object".into()), ("properties".into(), field_schemas(fields))];
    (!fields.is_empty()).then(|| Object::from_iter(schema))
}

fn field_schemas(fields: &[ResponseField]) -> Value {
    fields.iter().filter(|field| field.enabled).map(|field| (field.name.clone(), field_schema(field))).collect()
}

fn field_schema(field: &ResponseField) -> Value {
    let mut schema = described(field.value_type.json_type().into_iter().collect(), true, &field.description);
    match (field.value_type, field.children.first()) {
        (ValueType::Object, Some(_)) => drop(schema.insert("properties".into(), field_schemas(&field.children))),
        (ValueType::Array, Some(element)) => drop(schema.insert("items".into(), field_schema(element))),
        _ => {}
    }
    schema.into()
}

fn described(mut types: Vec<&str>, nullable: bool, description: &str) -> Object {
    if nullable && !types.is_empty() {
        types.push("null");
    }
    let mut schema = Object::new();
    match types[..] {
        [] => {}
        [only] => drop(schema.insert("type".into(), only.into())),
        _ => drop(schema.insert("type".into(), types.into())),
    }
    if !description.is_empty() {
        schema.insert("description".into(), description.into());
    }
    schema
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_follow_the_enabled_rows() {
        let config = HttpConfig { path: "/rooms/{id}".into(), ..HttpConfig::default() };
        let rows = json!([
            {"name": "id", "type": "Integer", "description": "The room."},
            {"name": "limit", "type": "Integer", "required": true, "defaultValue": "10"},
            {"name": "off", "type": "String", "required": true, "enabled": false},
            {"name": "tags", "type": "Array", "children": [
                {"name": "tag", "type": "String", "enum": ["a"], "nullable": true}]},
        ]);
        let properties = json!({
            "id": {"type": "integer", "description": "The room."},
            "limit": {"type": "integer", "default": 10},
            "tags": {"type": "array", "items": {"type": ["string", "null"], "enum": ["a", null]}},
        });
        assert_eq!(
            Value::from(input_schema(&config, &serde_json::from_value::<Vec<_>>(rows).unwrap())),
            json!({"type": "object", "properties": properties, "required": ["id"]})
        );
    }

    #[test]
    fn results_may_omit_any_field_or_make_it_null() {
        let rows = json!([{"name": "total", "type": "Number"}, {"name": "pin", "type": "String", "enabled": false}]);
        assert_eq!(
            output_schema(&serde_json::from_value::<Vec<_>>(rows).unwrap()).map(Value::from),
            Some(json!({"type": "object", "properties": {"total": {"type": ["number", "null"]}}}))
        );
        assert_eq!(output_schema(&[]), None);
    }
}
