//! People write prose after a key without quotes, as in `description: Use for: invoices`. YAML refuses that.

use serde_json::{Map, Value};

use super::yaml;

/// Quotes the value of each entry that is not YAML by itself. Every line keeps its number.
pub(super) fn quote_prose(head: &str) -> String {
    let lines: Vec<_> = head.lines().collect();
    let entries = lines.chunk_by(|_, next| next.is_empty() || next.starts_with([' ', '\t']) || next.starts_with("- "));
    entries.map(|entry| repaired(entry) + "\n").collect()
}

fn repaired(entry: &[&str]) -> String {
    let text = entry.join("\n");
    let Some((key, inline)) = key_and_value(entry[0]).filter(|_| yaml::<Map<String, Value>>(&text).is_err()) else {
        return text;
    };
    if inline.is_empty() && entry.get(1).is_some_and(|line| key_and_value(line).is_some()) {
        return entry
            .iter()
            .map(|line| if line == &entry[0] { (*line).into() } else { repaired(&[line]) })
            .collect::<Vec<_>>()
            .join("\n");
    }
    let lines = [inline].into_iter().chain(entry[1..].iter().map(|line| line.trim()));
    let prose = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
    if is_prose(&prose) { format!("{key}: {}{}", Value::from(prose), "\n".repeat(entry.len() - 1)) } else { text }
}

/// The key keeps its indentation.
fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let is_word = key.trim().chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
    (is_word && (value.is_empty() || value.starts_with(char::is_whitespace))).then(|| (key, value.trim()))
}

/// A block, a list, an anchor, an alias, or a quote or bracket that is never closed was meant as YAML.
fn is_prose(value: &str) -> bool {
    let mut characters = value.chars();
    match characters.next() {
        None | Some('|' | '>' | '-' | '&') => false,
        Some('*') => value.contains(' '),
        Some('[') => characters.any(|c| c == ']') && !value.starts_with("[*"),
        Some('{') => characters.any(|c| c == '}'),
        Some(quote @ ('"' | '\'')) => characters.any(|c| c == quote),
        Some(_) => true,
    }
}
