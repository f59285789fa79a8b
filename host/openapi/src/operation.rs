use serde_json::Value;

use crate::{
    ImportError, Skipped,
    document::{Document, entries, items, text},
    names::UniqueNames,
};

const METHODS: [&str; 9] = ["get", "post", "put", "delete", "patch", "head", "options", "trace", "query"];
/// Below the 128 characters of a tool's name, to leave room for a number.
const NAME_LENGTH: usize = 120;

/// One method of one path.
pub(crate) struct Operation<'a> {
    pub document: &'a Document,
    pub method: String,
    pub path: &'a str,
    pub tool_name: String,
    /// What all methods of the path share.
    pub shared: &'a Value,
    pub own: &'a Value,
}

impl Operation<'_> {
    pub fn route(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    pub fn label(&self) -> String {
        text(&self.own["operationId"]).map_or_else(|| self.route(), |id| format!("{} ({id})", self.route()))
    }

    fn matches(&self, choice: &str) -> bool {
        let tags = items(&self.own["tags"]).filter_map(text).map(|tag| format!("tag:{tag}"));
        let id = text(&self.own["operationId"]).map(String::from);
        let mut names = [self.tool_name.clone(), self.route()].into_iter().chain(id).chain(tags);
        names.any(|name| choice.strip_suffix('*').map_or(name == choice, |prefix| name.starts_with(prefix)))
    }
}

/// The operations that `choices` name, and the paths that cannot be read.
pub(crate) fn chosen<'a>(
    document: &'a Document,
    choices: &[String],
) -> Result<(Vec<Operation<'a>>, Vec<Skipped>), ImportError> {
    let (mut operations, mut skipped, mut names) = (Vec::new(), Vec::new(), UniqueNames::default());
    for (path, item) in entries(&document.root["paths"]).filter(|(path, _)| !path.starts_with("x-")) {
        let shared = document.resolve(item).unwrap_or_else(|reason| {
            skipped.push(Skipped { operation: path.clone(), reason: reason.into() });
            item
        });
        for (method, own) in entries(shared).filter(|(key, _)| METHODS.contains(&key.as_str())) {
            // Every operation is named, chosen or not, so that a name does not depend on the choice.
            let spellings = [text(&own["operationId"]).unwrap_or_default(), &format!("{method} {path}")];
            let tool_name = names.claim(&spellings, NAME_LENGTH);
            operations.push(Operation { document, method: method.to_uppercase(), path, tool_name, shared, own });
        }
    }
    if operations.is_empty() && skipped.is_empty() {
        return Err(ImportError("the description has no operations under \"paths\"".into()));
    }
    if let Some(choice) = choices.iter().find(|choice| !operations.iter().any(|operation| operation.matches(choice))) {
        let help = "give an operation id, a method and path such as \"GET /rooms\", or tag:NAME";
        return Err(ImportError(format!("no operation matches {choice:?}; {help}")));
    }
    if !choices.is_empty() {
        operations.retain(|operation| choices.iter().any(|choice| operation.matches(choice)));
        skipped.clear();
    }
    Ok((operations, skipped))
}
