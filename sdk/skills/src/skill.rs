//! The data of one contribution to a skills point.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Scope, Surface, fence};

/// A skill. Unknown keys are ignored, and paths are relative to the contributor's package.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Skill {
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions_file: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub docs: Vec<Doc>,
    /// A folder whose files belong to the skill; `.` is the whole package.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// The frontmatter of the SKILL.md that the skill was imported from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frontmatter: Option<Map<String, Value>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<SkillTool>,
    /// Absent is all of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub surfaces: Option<Vec<Surface>>,
    #[serde(default, skip_serializing_if = "Scope::is_global")]
    pub scope: Scope,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub persona: Option<Persona>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub quick_chips: Vec<String>,
}

/// A page that the model pulls by itself, so that the instructions can stay short.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Doc {
    pub id: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub title: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

/// What identifies a skill's tool. The host reads the whole declaration and holds its schemas.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct SkillTool {
    pub name: String,
    #[serde(default)]
    pub description: String,
}

/// The leading section of the system prompt.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Persona {
    pub text: String,
}

/// Where some content is.
#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Source<'a> {
    Text(&'a str),
    /// A path in the contributor's package.
    File(String),
}

impl Doc {
    pub fn source(&self) -> Source<'_> {
        match (&self.text, &self.file) {
            (None, Some(file)) => Source::File(file.clone()),
            (text, _) => Source::Text(text.as_deref().unwrap_or_default()),
        }
    }
}

impl Skill {
    /// The instructions, empty if there are none. `read` gets the path when they are in a file; a SKILL.md's
    /// frontmatter is left out.
    pub fn load_instructions<E>(&self, read: impl FnOnce(&str) -> Result<Vec<u8>, E>) -> Result<String, E> {
        let (None, Some(path)) = (&self.instructions, &self.instructions_file) else {
            return Ok(self.instructions.clone().unwrap_or_default());
        };
        let text = text_of(&read(path)?);
        Ok(fence::split(&text).ok().filter(|_| self.skill_md().is_some()).map_or(&*text, |parts| parts.body).to_owned())
    }

    /// The path of the instructions, if they are a SKILL.md.
    pub fn skill_md(&self) -> Option<&str> {
        let is_skill_md =
            |path: &&str| path.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"));
        self.instructions_file.as_deref().filter(is_skill_md)
    }

    /// What the model means by `name`: a doc's id, or else a path below the skill's folder, which may not exist.
    pub fn doc_source(&self, name: &str) -> Option<Source<'_>> {
        if let Some(doc) = self.docs.iter().find(|doc| doc.id == name) {
            return Some(doc.source());
        }
        let name = name.trim_start_matches("./");
        let stays_inside = name.split('/').all(|part| !part.is_empty() && !part.starts_with('.'));
        let prefix = self.folder_prefix().filter(|_| stays_inside && !name.contains('\\'))?;
        Some(Source::File(prefix + name))
    }

    /// A package path as the skill's own text would write it, if it is below the skill's folder.
    pub fn path_in_folder<'p>(&self, package_path: &'p str) -> Option<&'p str> {
        package_path.trim_start_matches("./").strip_prefix(&self.folder_prefix()?)
    }

    fn folder_prefix(&self) -> Option<String> {
        let parts = self.folder.as_deref()?.split('/').filter(|part| !matches!(*part, "" | "."));
        Some(parts.map(|part| format!("{part}/")).collect())
    }
}

/// A file's text, from UTF-8 or from UTF-16 with a byte order mark. Anything else in it becomes U+FFFD.
pub fn text_of(bytes: &[u8]) -> String {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    }
}
