use std::{collections::HashMap, sync::OnceLock};

use jsonc_parser::{ast, common::Ranged};

use crate::{Diagnostic, Severity};

/// The text of a JSON file, which turns JSON pointers into lines and columns.
#[derive(Debug)]
pub struct Source {
    pub file: String,
    pub text: String,
    index: OnceLock<Index>,
}

#[derive(Debug, Default)]
struct Index {
    offsets: HashMap<String, usize>,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn new(file: impl Into<String>, text: impl Into<String>) -> Self {
        Self { file: file.into(), text: text.into(), index: OnceLock::new() }
    }

    /// An error at `pointer`, or at the nearest enclosing value that exists.
    pub fn error(&self, mut pointer: &str, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        let offsets = &self.index().offsets;
        while let (false, Some((parent, _))) = (offsets.contains_key(pointer), pointer.rsplit_once('/')) {
            pointer = parent;
        }
        self.error_at_offset(offsets.get(pointer).copied().unwrap_or(0), message.into(), help.into())
    }

    fn error_at_offset(&self, offset: usize, message: String, help: String) -> Diagnostic {
        let starts = &self.index().line_starts;
        let line = starts.partition_point(|start| *start <= offset);
        let column = self.text[starts[line - 1]..offset].chars().count() + 1;
        Diagnostic { file: self.file.clone(), line, column, severity: Severity::Error, message, help }
    }

    /// The JSON value of the text.
    pub fn parse(&self) -> Result<serde_json::Value, Diagnostic> {
        serde_json::from_str(&self.text).map_err(|error| {
            let line_start = self.index().line_starts[error.line().saturating_sub(1)];
            let offset = self.text.floor_char_boundary(line_start + error.column().saturating_sub(1));
            let full = error.to_string();
            let cause = full.rsplit_once(" at line ").map_or(full.as_str(), |(cause, _)| cause);
            let message = match self.text[offset..].chars().next().filter(|found| !found.is_ascii()) {
                Some(found) => format!("invalid JSON: {cause}, found {found:?} (U+{:04X})", u32::from(found)),
                None => format!("invalid JSON: {cause}"),
            };
            let help = "JSON takes straight double quotes, no comments, no trailing commas and at most 127 levels";
            self.error_at_offset(offset, message, help.into())
        })
    }

    /// An error for each key that an object repeats, since a parser would silently keep only the last.
    pub fn repeated_keys(&self) -> Vec<Diagnostic> {
        let mut problems = Vec::new();
        let mut pending: Vec<_> = self.syntax_tree().into_iter().collect();
        while let Some(value) = pending.pop() {
            match value {
                ast::Value::Array(array) => pending.extend(array.elements),
                ast::Value::Object(object) => {
                    let mut names: Vec<_> = object.properties.iter().map(|p| (p.name.as_str(), p.start())).collect();
                    names.sort_unstable();
                    for pair in names.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
                        let message = format!("the key {:?} appears twice in one object", pair[1].0);
                        problems.push(self.error_at_offset(pair[1].1, message, "merge the two, or remove one".into()));
                    }
                    pending.extend(object.properties.into_iter().map(|property| property.value));
                }
                _ => {}
            }
        }
        problems
    }

    fn syntax_tree(&self) -> Option<ast::Value<'_>> {
        jsonc_parser::parse_to_ast(&self.text, &Default::default(), &Default::default()).ok()?.value
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let line_starts = [0].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
            let mut offsets = HashMap::new();
            let root = self.syntax_tree();
            let mut pending: Vec<_> = root.iter().map(|root| (String::new(), root.start(), root)).collect();
            while let Some((pointer, offset, value)) = pending.pop() {
                match value {
                    ast::Value::Array(array) => pending.extend(
                        array
                            .elements
                            .iter()
                            .enumerate()
                            .map(|(i, item)| (format!("{pointer}/{i}"), item.start(), item)),
                    ),
                    ast::Value::Object(object) => pending.extend(
                        object.properties.iter().map(|p| (child(&pointer, p.name.as_str()), p.start(), &p.value)),
                    ),
                    _ => {}
                }
                offsets.insert(pointer, offset);
            }
            Index { offsets, line_starts }
        })
    }
}

/// The pointer to `key` in the object at `pointer`.
pub(crate) fn child(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}
