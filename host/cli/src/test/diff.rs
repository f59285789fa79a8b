//! Says where two JSON values differ.

use serde_json::Value;

const SHOWN_CHARACTERS: usize = 200;
/// Of two long strings, this much is shown from before their first difference.
const LEAD: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum OtherKeys {
    Differ,
    AreIgnored,
}

/// One line for each difference. `path` names the values, as in `result`.
pub fn differences(path: &str, expected: &Value, actual: &Value, other_keys: OtherKeys) -> Vec<String> {
    let compare = |path: String, expected: Option<&Value>, actual: Option<&Value>| match (expected, actual) {
        (Some(expected), Some(actual)) => differences(&path, expected, actual, other_keys),
        (Some(expected), None) => vec![format!("{path}: expected {}, but it is missing", shown(expected))],
        (None, actual) => Vec::from_iter(actual.map(|actual| format!("{path}: did not expect {}", shown(actual)))),
    };
    match (expected, actual) {
        (Value::Object(expected), Value::Object(actual)) => {
            let others = actual.keys().filter(|key| other_keys == OtherKeys::Differ && !expected.contains_key(*key));
            let keys = expected.keys().chain(others);
            keys.flat_map(|key| compare(format!("{path}.{key}"), expected.get(key), actual.get(key))).collect()
        }
        (Value::Array(expected), Value::Array(actual)) => (0..expected.len().max(actual.len()))
            .flat_map(|index| compare(format!("{path}[{index}]"), expected.get(index), actual.get(index)))
            .collect(),
        _ if expected == actual => Vec::new(),
        // JSON has one kind of number, and languages differ in whether they write 2 or 2.0.
        (Value::Number(a), Value::Number(b)) if a.is_f64() != b.is_f64() && a.as_f64() == b.as_f64() => Vec::new(),
        (Value::String(expected), Value::String(actual)) => {
            let same = expected.chars().zip(actual.chars()).take_while(|(a, b)| a == b).count();
            let start = if same < SHOWN_CHARACTERS - LEAD { 0 } else { same - LEAD };
            let [expected, actual] =
                [expected, actual].map(|text| shown(&text.chars().skip(start).collect::<String>().into()));
            let place = if start == 0 { String::new() } else { format!(", from character {start}") };
            vec![format!("{path}{place}: expected {expected}, got {actual}")]
        }
        _ => vec![format!("{path}: expected {}, got {}", shown(expected), shown(actual))],
    }
}

pub fn shown(value: &Value) -> String {
    let text = value.to_string();
    text.char_indices().nth(SHOWN_CHARACTERS).map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
}
