//! The resources and prompts that a manifest declares.

mod uri_template;

use std::{collections::BTreeMap, sync::LazyLock};

use regex::{Captures, Regex};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
pub use uri_template::UriTemplate;

type Object = Map<String, Value>;

/// A resource is an object with "uri" and "name", and "text" or "file" unless the component produces it.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ResourceDeclaration {
    /// A URI such as "notes://index", or a template with {name}, {+path} and a final {?a,b}, of at most 2,048 characters.
    #[schemars(length(max = 2048), pattern(r"^[A-Za-z][A-Za-z0-9+.-]*:\S+$"))]
    #[serde(skip_serializing)]
    pub uri: String,
    /// A short name, as a string.
    #[schemars(length(min = 1))]
    pub name: String,
    /// The name that people see, as a string.
    pub title: Option<String>,
    /// What it holds, as a string.
    pub description: Option<String>,
    /// Its media type, such as "text/markdown". For a file, the default follows from its extension.
    pub mime_type: Option<String>,
    /// An object of MCP annotations, such as {"audience": ["user"]}.
    pub annotations: Option<Object>,
    /// An object that MCP clients receive as "_meta", in the list and with the content.
    #[serde(rename = "_meta")]
    pub meta: Option<Object>,
    /// Its content, as a string.
    #[serde(skip_serializing)]
    pub text: Option<String>,
    /// The path of a file in the plugin that holds its content.
    #[serde(skip_serializing)]
    pub file: Option<String>,
}

/// A prompt is an object with "name", and "text" or "file" unless the component produces it.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PromptDeclaration {
    /// 1 to 128 characters, none of them a control character.
    #[schemars(length(min = 1, max = 128), pattern(r"^[^\x00-\x1f\x7f]*$"))]
    pub name: String,
    /// The name that people see, as a string.
    pub title: Option<String>,
    /// What the prompt is for, as a string.
    pub description: Option<String>,
    /// A list of what the user fills in, each {"name": …, "description": …, "required": true}.
    #[serde(default)]
    pub arguments: Vec<PromptArgument>,
    /// An object that MCP clients receive as the prompt's "_meta".
    #[serde(rename = "_meta")]
    pub meta: Option<Object>,
    /// The user's message, as a string in which {{name}} stands for an argument.
    #[serde(skip_serializing)]
    pub text: Option<String>,
    /// The path of a file in the plugin that holds the text.
    #[serde(skip_serializing)]
    pub file: Option<String>,
}

/// An argument is an object with a "name". Its value is always a string.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PromptArgument {
    /// A string that is not empty.
    #[schemars(length(min = 1))]
    pub name: String,
    /// What to fill in, as a string.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// true if the prompt cannot do without it.
    #[serde(default)]
    pub required: bool,
    /// A list of strings that clients offer as completions.
    #[serde(default, skip_serializing)]
    pub values: Vec<String>,
}

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{\s*([^{}]+?)\s*\}\}").expect("a valid pattern"));

impl PromptDeclaration {
    pub fn argument(&self, name: &str) -> Option<&PromptArgument> {
        self.arguments.iter().find(|argument| argument.name == name)
    }

    /// Fills in `text` in one pass, so that a value is never read as a placeholder. `None` if it outgrows `limit` bytes.
    pub fn fill(&self, text: &str, values: &BTreeMap<String, String>, limit: usize) -> Option<String> {
        let mut size = text.len();
        let filled = PLACEHOLDER.replace_all(text, |found: &Captures<'_>| {
            let Some(argument) = self.argument(&found[1]) else { return found[0].to_owned() };
            let value = values.get(&argument.name).map_or("", String::as_str);
            size = size.saturating_add(value.len());
            if size <= limit { value.to_owned() } else { String::new() }
        });
        (size <= limit).then(|| filled.into_owned())
    }
}

/// A resource declaration whose URI has been read.
#[derive(Debug)]
pub struct ResourceSpec {
    pub declaration: ResourceDeclaration,
    /// Where the declaration stands in the manifest.
    pub(crate) pointer: String,
    /// `None` for a plain URI.
    pub template: Option<UriTemplate>,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_declared_placeholders_are_filled_and_values_stay_text() {
        let prompt = json!({"name": "p", "arguments": [{"name": "a"}, {"name": "语言"}, {"name": "unset"}]});
        let prompt: PromptDeclaration = serde_json::from_value(prompt).unwrap();
        let values = [("a".into(), "{{语言}} $1".into()), ("语言".into(), "x".into())].into();
        let fill = |text, limit| prompt.fill(text, &values, limit);
        assert_eq!(fill("{{a}}|{{ 语言 }}|{{unset}}|{{other}}", 100).unwrap(), "{{语言}} $1|x||{{other}}");
        assert_eq!(fill("{{a}}{{a}}{{a}}", 30), None);
    }
}
