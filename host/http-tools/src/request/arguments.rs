//! From what the caller wrote to what the service is to receive: defaults in, disabled rows out, wire names on.

use mortise_model::http::{Parameter, ValueType};
use serde_json::{Map, Value};

use super::Unsendable;

/// Beyond this a float no longer tells neighbouring integers apart.
const EXACT_FLOATS: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// A parameter with its value, in which fields have their wire names.
pub(super) struct Given<'a> {
    pub row: &'a Parameter,
    pub value: Value,
}

/// A misspelt filter that was silently dropped would widen the request.
pub(super) fn refuse_unknown(parameters: &[Parameter], arguments: &Value) -> Result<(), Unsendable> {
    let mut names = arguments.as_object().into_iter().flat_map(Map::keys);
    let Some(unknown) = names.find(|name| !parameters.iter().any(|row| row.name == **name)) else { return Ok(()) };
    let known: Vec<_> = parameters.iter().filter(|row| row.enabled).map(|row| &row.name).collect();
    Err(Unsendable(format!("there is no argument \"{:.80}\"; the arguments are {known:?}", unknown.escape_debug())))
}

/// Those of `rows` that have a value in the object `arguments`, or a default.
pub(super) fn given<'a>(
    rows: impl Iterator<Item = &'a Parameter>,
    arguments: &Value,
) -> Result<Vec<Given<'a>>, Unsendable> {
    rows.filter_map(|row| {
        let value = match arguments.get(&row.name) {
            Some(value) => on_the_wire(row, value),
            None => on_the_wire(row, &row.default()?),
        };
        Some(value.map(|value| Given { row, value }))
    })
    .collect()
}

fn on_the_wire(row: &Parameter, value: &Value) -> Result<Value, Unsendable> {
    match (row.value_type, value, row.element()) {
        (ValueType::Object, Value::Object(fields), _) => {
            let enabled = || row.children.iter().filter(|child| child.enabled);
            let declared = given(enabled(), value)?.into_iter();
            let mut sent: Map<_, _> = declared.map(|field| (field.row.wire_name().into(), field.value)).collect();
            for (key, field) in fields.iter().filter(|(key, _)| !row.children.iter().any(|child| child.name == **key)) {
                // Under its wire name a field would get past its own validation, or its off switch.
                match row.children.iter().find(|child| child.wire_name() == key) {
                    Some(child) if child.enabled => {
                        return Err(Unsendable::argument(&row.name, &format!("give {key:?} as {:?}", child.name)));
                    }
                    Some(_) => {}
                    None => drop(sent.insert(key.clone(), field.clone())),
                }
            }
            Ok(sent.into())
        }
        (_, Value::Array(items), Some(element)) => items.iter().map(|item| on_the_wire(element, item)).collect(),
        (ValueType::Integer, Value::Number(number), _) if number.is_f64() => match number.as_f64() {
            Some(float) if float.abs() < EXACT_FLOATS => Ok((float as i64).into()),
            _ => Err(Unsendable::argument(&row.name, "an integer must fit 64 bits and be written in plain digits")),
        },
        _ => Ok(value.clone()),
    }
}
