//! What each format says about a package as a whole.

use mortise_runtime::model::{Diagnostic, PluginId, Source};
use mortise_skills::{Skill, skill_md::portable_name};
use semver::Version;
use serde_json::{Map, Value, json};

const SCHEMA: &str = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json";

#[derive(Default)]
pub(super) struct Header {
    id: String,
    name: String,
    version: Option<Version>,
    description: String,
    /// Where skills are, besides the usual folder.
    pub skill_paths: Vec<String>,
}

impl Header {
    pub fn named(name: &str) -> Self {
        let id = name.parse::<PluginId>().map_or_else(|_| portable_name(name), |id| id.to_string());
        Self { id, name: name.into(), ..Self::default() }
    }

    pub fn of_skill(skill: &Skill) -> Self {
        let keys = skill.frontmatter.as_ref();
        let written = keys.and_then(|keys| keys.get("version").or_else(|| keys.get("metadata")?.get("version")));
        Self {
            id: format!("skill.{}", skill.id),
            name: skill.name.clone().unwrap_or_default(),
            version: written.and_then(version),
            description: skill.description.clone(),
            skill_paths: Vec::new(),
        }
    }

    /// As Agent Plugins 1.0.0 demands, an unknown key is reported and any other fault refuses the package.
    pub fn of_agent_plugin(source: &Source, warnings: &mut Vec<Diagnostic>) -> Result<Self, Diagnostic> {
        let keys = object(source)?;
        if keys.get("$schema").and_then(Value::as_str) != Some(SCHEMA) {
            let message = "`$schema` does not name Agent Plugins 1.0.0, the version that Mortise reads";
            return Err(source.error("/$schema", message, format!("set \"$schema\": \"{SCHEMA}\"")));
        }
        let is_valid = |name: &&str| name.len() <= 64 && !name.contains("--") && name.parse::<PluginId>().is_ok();
        let name = keys.get("name").and_then(Value::as_str).filter(is_valid).ok_or_else(|| {
            let help = "use 1 to 64 of a-z, 0-9, `.` and `-`, with a letter or digit at each end and no `--` or `..`";
            source.error("/name", "`name` is missing or not a valid plugin name", help)
        })?;
        let is_author =
            |(key, value): (&String, &Value)| matches!(&**key, "name" | "email" | "url") && value.is_string();
        for (key, value) in &keys {
            let (fits, expected) = match key.as_str() {
                "$schema" | "name" | "version" | "description" | "homepage" | "repository" | "license" => {
                    (value.is_string(), "a string")
                }
                "keywords" => {
                    (value.as_array().is_some_and(|all| all.iter().all(Value::is_string)), "a list of strings")
                }
                "author" => (
                    value.as_object().is_some_and(|author| author.iter().all(is_author)),
                    "an object with only the strings `name`, `email` and `url`",
                ),
                "extensions" if value.is_object() => continue,
                _ => {
                    let help = "a client's own data belongs in the object `extensions`";
                    warnings.push(
                        source.error(&format!("/{key}"), format!("the key {key:?} is ignored"), help).into_warning(),
                    );
                    continue;
                }
            };
            if !fits {
                return Err(source.error(
                    &format!("/{key}"),
                    format!("`{key}` must be {expected}"),
                    "correct it, or leave it out",
                ));
            }
        }
        Ok(Self::described(name, &keys))
    }

    pub fn of_claude_plugin(source: &Source, folder_name: &str) -> Result<Self, Diagnostic> {
        let keys = object(source)?;
        let paths = match keys.get("skills") {
            Some(Value::Array(paths)) => paths.iter().collect(),
            one => Vec::from_iter(one.filter(|path| !path.is_null())),
        };
        let skill_paths = paths.into_iter().map(|path| path.as_str().map(String::from)).collect::<Option<_>>();
        let skill_paths = skill_paths.ok_or_else(|| {
            source.error(
                "/skills",
                "`skills` must be a path or a list of paths",
                "write, for example, [\"./my-skills\"]",
            )
        })?;
        Ok(Self {
            skill_paths,
            ..Self::described(keys.get("name").and_then(Value::as_str).unwrap_or(folder_name), &keys)
        })
    }

    fn described(name: &str, keys: &Map<String, Value>) -> Self {
        Self {
            version: keys.get("version").and_then(version),
            description: keys.get("description").and_then(Value::as_str).unwrap_or_default().into(),
            ..Self::named(name)
        }
    }

    pub fn manifest(self, contributions: Vec<Value>) -> Value {
        json!({
            "id": self.id,
            "version": self.version.unwrap_or(Version::new(0, 0, 0)),
            "name": self.name,
            "description": self.description,
            "contributes": { "contributions": contributions },
        })
    }
}

fn object(source: &Source) -> Result<Map<String, Value>, Diagnostic> {
    match source.parse()? {
        Value::Object(keys) => Ok(keys),
        _ => Err(source.error("", "the file must hold a JSON object", "write {\"name\": \"my-plugin\"}")),
    }
}

/// These formats allow any text as a version, and `1.2` or `v2` are common.
fn version(written: &Value) -> Option<Version> {
    let text = written.as_str().map_or_else(|| written.to_string(), String::from);
    ["", ".0", ".0.0"].iter().find_map(|zeros| format!("{}{zeros}", text.trim_start_matches('v')).parse().ok())
}
