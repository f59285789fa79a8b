//! SKILL.md, the Agent Skills format: read leniently, written strictly.

mod repair;

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use serde_saphyr::UserMessageFormatter;

use crate::{
    Skill,
    fence::{self, Unfenced},
    prompt::clip,
    terms,
};

pub const FILE_NAME: &str = "SKILL.md";
/// Leaves room for the frontmatter, and a copy of its description, in a contribution.
pub const FRONTMATTER_BYTES: usize = 24 << 10;
const MAX_NAME: usize = 64;
const MAX_DISPLAY_NAME: usize = 256;
const MAX_DESCRIPTION: usize = 1024;
const MAX_COMPATIBILITY: usize = 500;
const MAX_DEPTH: usize = 32;

/// A parsed SKILL.md.
#[derive(Debug)]
pub struct SkillMd<'a> {
    /// As written, even if YAML would take it for a number.
    pub name: Option<String>,
    pub description: String,
    /// Every key, known or not.
    pub frontmatter: Map<String, Value>,
    pub body: &'a str,
    /// Whether a strict reader would get the same frontmatter from the text.
    pub is_strict: bool,
}

/// Why a text is not a SKILL.md.
#[derive(Debug, Eq, PartialEq)]
pub struct Fault {
    pub line: usize,
    pub column: usize,
    pub message: String,
    pub help: &'static str,
}

#[derive(Default, Deserialize)]
struct Required {
    name: Option<String>,
    description: Option<String>,
}

impl<'a> SkillMd<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Fault> {
        let fault = |line, message: &str, help| Fault { line, column: 1, message: message.into(), help };
        let parts = fence::split(text.trim_start_matches('\u{feff}')).map_err(|unfenced| match unfenced {
            Unfenced::NeverOpened => fault(
                1,
                "the file does not start with frontmatter",
                "start it with a `---` line, `name:` and `description:` lines, and another `---` line",
            ),
            Unfenced::NeverClosed => fault(1, "the frontmatter is never closed", "end it with a `---` line"),
        })?;
        if parts.head.len() > FRONTMATTER_BYTES {
            let message = format!("the frontmatter is {} bytes; the limit is {FRONTMATTER_BYTES}", parts.head.len());
            return Err(fault(1, &message, "move the detail into the body"));
        }
        let repaired = yaml::<Map<String, Value>>(parts.head).is_err().then(|| repair::quote_prose(parts.head));
        let head = repaired.as_deref().unwrap_or(parts.head);
        let help = "write `key: value` lines, indent with spaces, and close every quote and bracket";
        let frontmatter: Option<Map<_, _>> = yaml(head).map_err(|error| locate(&error, "invalid YAML", help))?;
        let required: Option<Required> = yaml(head)
            .map_err(|error| locate(&error, "`name` and `description` must be text", "put the value in quotes"))?;

        let Required { name, description } = required.unwrap_or_default();
        let [name, description] =
            [name, description].map(|text| Some(text?.trim().to_owned()).filter(|text| !text.is_empty()));
        let description = description.ok_or_else(|| {
            let line = head.lines().position(|line| line.starts_with("description")).unwrap_or(0) + 1;
            fault(line, "the frontmatter has no `description`", "say what the skill does and when to use it")
        })?;
        let is_strict = repaired.is_none() && (text.starts_with("---\n") || text.starts_with("---\r\n"));
        Ok(Self { name, description, frontmatter: frontmatter.unwrap_or_default(), body: parts.body, is_strict })
    }

    /// The skill of the SKILL.md at `path` in a package. Without a `name` it takes `folder_name`.
    pub fn into_skill(self, path: &str, folder_name: &str) -> Skill {
        let name = self.name.as_deref().unwrap_or(folder_name);
        Skill {
            id: portable_name(name),
            name: Some(clip(name, MAX_DISPLAY_NAME).into()),
            description: self.description,
            instructions_file: Some(path.into()),
            folder: Some(path.rsplit_once('/').map_or(".", |(folder, _)| folder).into()),
            frontmatter: Some(self.frontmatter),
            ..Skill::default()
        }
    }
}

fn yaml<T: DeserializeOwned>(text: &str) -> Result<T, serde_saphyr::Error> {
    let options = serde_saphyr::options! {
        // YAML 1.2, as clients read it: `no` is a word.
        strict_booleans: true,
        with_snippet: false,
        budget: serde_saphyr::budget! { max_depth: MAX_DEPTH, max_nodes: FRONTMATTER_BYTES },
    };
    serde_saphyr::from_str_with_options(text, options)
}

fn locate(error: &serde_saphyr::Error, what: &str, help: &'static str) -> Fault {
    let (line, column) = error.location().map_or((1, 1), |at| (at.line() as usize, at.column() as usize));
    let full = error.render_with_formatter(&UserMessageFormatter);
    let cause = full.rsplit_once(" at line ").map_or(full.as_str(), |(cause, _)| cause);
    Fault { line: line.max(1), column: column.max(1), message: format!("{what}: {}", clip(cause, 300)), help }
}

/// `text` as a valid skill name: `Plugin Structure` gives `plugin-structure`. Where letters would be lost, a hash of
/// the whole stands in for them.
pub fn portable_name(text: &str) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = words.join("-").to_ascii_lowercase();
    if (1..=MAX_NAME).contains(&name.len()) && !text.chars().any(|c| c.is_alphanumeric() && !c.is_ascii()) {
        return name;
    }
    let hash = format!("{:08x}", terms::hash(text.chars()));
    let stem = clip(&name, MAX_NAME - hash.len() - 1).trim_end_matches('-');
    if stem.is_empty() { hash } else { format!("{stem}-{hash}") }
}

/// The description, cut to what the specification allows.
pub fn portable_description(skill: &Skill) -> &str {
    let description = clip(skill.description.trim(), MAX_DESCRIPTION).trim_end();
    if description.is_empty() { &skill.id } else { description }
}

/// The frontmatter that presents `skill` under `name`, keeping the other keys of `written`.
///
/// What the format has no key for goes into `metadata`. The result is valid whatever was written, because a client may
/// refuse a whole listing for one entry.
pub fn frontmatter(skill: &Skill, name: &str, mut written: Map<String, Value>) -> Map<String, Value> {
    written.insert("name".into(), name.into());
    let description = portable_description(skill);
    // A block scalar ends in a line break, which is no reason to rewrite a file.
    let is_as_written = |text: &str| text.trim() == description && text.chars().count() <= MAX_DESCRIPTION;
    if !written.get("description").and_then(Value::as_str).is_some_and(is_as_written) {
        written.insert("description".into(), description.into());
    }
    written.retain(|key, value| !matches!(&**key, "metadata" | "compatibility") || !as_text(value).is_empty());
    if let Some(compatibility) = written.get_mut("compatibility") {
        *compatibility = clip(&as_text(compatibility), MAX_COMPATIBILITY).into();
    }
    match written.get_mut("metadata") {
        Some(Value::Object(metadata)) => metadata.values_mut().for_each(|value| *value = as_text(value).into()),
        Some(other) => *other = json!({ "value": as_text(other) }),
        None => {}
    }
    let surfaces = skill.surfaces.as_ref().map(|surfaces| surfaces.iter().map(|surface| surface.name()));
    let own = [
        ("title", skill.name.clone().filter(|title| title != name && skill.frontmatter.is_none())),
        ("surfaces", surfaces.map(|names| names.collect::<Vec<_>>().join(" "))),
        ("fieldType", skill.scope.field_type.clone()),
        ("nodeType", skill.scope.node_type.clone()),
        ("nodeId", skill.scope.node_id.clone()),
    ];
    for (key, value) in own.into_iter().filter_map(|(key, value)| Some((key, value?))) {
        if let Value::Object(metadata) = written.entry("metadata").or_insert_with(|| Map::new().into()) {
            metadata.insert(format!("mortise/{key}"), value.into());
        }
    }
    written
}

fn as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// The text of a SKILL.md.
pub fn render(frontmatter: &Map<String, Value>, body: &str) -> String {
    // Some clients parse only part of YAML, and quoted text is in every such part.
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    let head = serde_saphyr::to_string_with_options(frontmatter, options).expect("JSON can be written as YAML");
    format!("---\n{head}---\n\n{body}")
}
