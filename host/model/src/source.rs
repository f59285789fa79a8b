use std::{collections::HashMap, sync::OnceLock};

use jsonc_parser::{ast, common::Ranged};

use crate::{Diagnostic, Severity, diagnostic::excerpt};

/// The text of a JSON file, which turns JSON pointers into lines and columns.
#[derive(Debug)]
pub struct Source {
    pub file: String,
    pub text: String,
    index: OnceLock<Index>,
}

#[derive(Debug, Default)]
struct Index {
    root: usize,
    /// The offset of each key and item, and of its value, by the offset of the value around it and its pointer segment.
    /// Whole pointers would take memory by the square of the file's size.
    children: HashMap<(usize, String), (usize, usize)>,
    line_starts: Vec<usize>,
    /// The offsets of the bytes that continue a character, so that a column costs no pass over a long line.
    continuations: Vec<usize>,
}

impl Source {
    pub fn new(file: impl Into<String>, text: impl Into<String>) -> Self {
        Self { file: file.into(), text: text.into(), index: OnceLock::new() }
    }

    /// An error at `pointer`, or at the nearest enclosing value that exists.
    pub fn error(&self, pointer: &str, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        let Index { root, children, .. } = self.index();
        let (mut offset, mut value) = (*root, *root);
        for segment in pointer.split('/').skip(1) {
            let Some(&found) = children.get(&(value, format!("/{segment}"))) else { break };
            (offset, value) = found;
        }
        self.error_at_offset(offset, message.into(), help.into())
    }

    fn error_at_offset(&self, offset: usize, message: String, help: String) -> Diagnostic {
        let Index { line_starts, continuations, .. } = self.index();
        let line = line_starts.partition_point(|start| *start <= offset);
        let characters_before = |offset: usize| offset - continuations.partition_point(|at| *at < offset);
        let column = characters_before(offset) - characters_before(line_starts[line - 1]) + 1;
        Diagnostic { file: self.file.clone(), line, column, severity: Severity::Error, message, help }
    }

    /// The JSON value of the text.
    pub fn parse(&self) -> Result<serde_json::Value, Diagnostic> {
        serde_json::from_str(&self.text).map_err(|error| {
            let line_start = self.index().line_starts[error.line().saturating_sub(1)];
            let offset = self.text.floor_char_boundary(line_start + error.column().saturating_sub(1));
            let full = error.to_string();
            let cause = full.rsplit_once(" at line ").map_or(full.as_str(), |(cause, _)| cause);
            let unexpected = cause.starts_with("expected") || cause.starts_with("key must");
            let rest = self.text[offset..].lines().next().unwrap_or_default();
            let message = match rest.chars().next() {
                // It may be invisible, or look just like the right one.
                Some(found) if !found.is_ascii() => {
                    format!("invalid JSON: {cause}, found {found:?} (U+{:04X})", u32::from(found))
                }
                Some(_) if unexpected => format!("invalid JSON: {cause}, found {:?}", excerpt(rest, 24)),
                _ => format!("invalid JSON: {cause}"),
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
            let continuations = (0..self.text.len()).filter(|at| !self.text.is_char_boundary(*at)).collect();
            let mut children = HashMap::new();
            let root = self.syntax_tree();
            let mut pending: Vec<_> = root.iter().collect();
            while let Some(parent) = pending.pop() {
                let items = parent.as_array().into_iter().flat_map(|array| array.elements.iter().enumerate());
                let properties = parent.as_object().into_iter().flat_map(|object| &object.properties);
                for (segment, offset, value) in (items.map(|(index, item)| (format!("/{index}"), item.start(), item)))
                    .chain(properties.map(|p| (child("", p.name.as_str()), p.start(), &p.value)))
                {
                    children.insert((parent.start(), segment), (offset, value.start()));
                    pending.push(value);
                }
            }
            Index { root: root.as_ref().map_or(0, Ranged::start), children, line_starts, continuations }
        })
    }
}

/// The pointer to `key` in the object at `pointer`.
pub(crate) fn child(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}
