//! Loads SKILL.md folders, Agent Plugins packages and Claude Code plugins as plugins.

mod header;
mod servers;

use std::{collections::HashSet, fs, io, path::Path};

use header::Header;
use mortise_runtime::{
    Imported, ImportedFolder, Importer, decode_text,
    model::{Diagnostic, Severity, Source, manifest},
};
use mortise_skills::{
    POINT, Skill,
    skill_md::{self, SkillMd},
};
use serde_json::{Map, Value, json};

/// The second is what a file system that ignores case lets through.
const SKILL_FILES: [&str; 2] = [skill_md::FILE_NAME, "skill.md"];
const SKILLS_FOLDER: &str = "skills";
const AGENT_PLUGIN: &str = "plugin.json";
const CLAUDE_FOLDER: &str = ".claude-plugin";
const CLAUDE_PLUGIN: &str = ".claude-plugin/plugin.json";
const SERVER_FILES: [&str; 3] = ["mcp.json", ".mcp.json", CLAUDE_PLUGIN];
/// Parts of a package that do nothing here, each with what it holds.
const UNUSED: [(&str, &str); 3] = [("commands", "commands"), ("agents", "subagents"), ("hooks", "hooks")];

/// The [`Importer`] for the skill formats of other agents. Their scripts are never run.
pub(crate) struct SkillImporter;

impl Importer for SkillImporter {
    fn recognises(&self, folder: &Path) -> bool {
        // Claude Code needs no manifest, but a `skills` folder among other plugins must not hide them.
        let is_bare_plugin = || {
            any_entry(&folder.join(SKILLS_FOLDER), |skill| has_any(skill, &SKILL_FILES))
                && (has_any(folder, &[CLAUDE_FOLDER]) || !any_entry(folder, is_marked))
        };
        is_marked(folder) || is_bare_plugin()
    }

    fn import(&self, folder: &mut ImportedFolder<'_>) -> Imported {
        let mut import = Import { folder, problems: Vec::new(), file: String::new() };
        let mut manifest = import.manifest().map_err(|problem| import.problems.push(problem)).ok();
        let parts = manifest.as_mut().map(|manifest| import.add_servers(manifest)).unwrap_or_default();
        Imported { manifest, parts, file: import.file, problems: import.problems }
    }
}

fn is_marked(folder: &Path) -> bool {
    has_any(folder, &SKILL_FILES) || has_any(folder, &[AGENT_PLUGIN, CLAUDE_PLUGIN, manifest::FILE_NAME])
}

fn has_any(folder: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| folder.join(name).symlink_metadata().is_ok())
}

fn any_entry(folder: &Path, test: impl Fn(&Path) -> bool) -> bool {
    fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| test(&entry.path()))
}

struct Import<'a, 'f> {
    folder: &'a mut ImportedFolder<'f>,
    problems: Vec<Diagnostic>,
    /// The file that says what the folder is.
    file: String,
}

impl Import<'_, '_> {
    fn manifest(&mut self) -> Result<Value, Diagnostic> {
        let (portable, claude, skill) = (self.text(AGENT_PLUGIN), self.text(CLAUDE_PLUGIN), self.skill(""));
        // Other tools have files called plugin.json too, so one without a `$schema` is the last choice.
        let is_foreign = |text: &Result<String, _>| !text.as_ref().is_ok_and(|text| text.contains("\"$schema\""));
        let portable = portable.filter(|text| !is_foreign(text) || (claude.is_none() && skill.is_none()));
        let (header, root_skill) = match (portable, claude, skill) {
            (Some(text), ..) => (Header::of_agent_plugin(&self.source(AGENT_PLUGIN, text)?, &mut self.problems)?, None),
            (_, Some(text), skill) => {
                (Header::of_claude_plugin(&self.source(CLAUDE_PLUGIN, text)?, &self.name())?, skill)
            }
            (_, _, Some(skill)) => {
                self.file = skill_md::FILE_NAME.into();
                let skill = skill?;
                return Ok(Header::of_skill(&skill).manifest(vec![contribution(skill)]));
            }
            (None, None, None) => {
                self.file = SKILLS_FOLDER.into();
                (Header::named(&self.name()), None)
            }
        };
        let mut found = Vec::from_iter(root_skill);
        found.extend(self.skills_in(SKILLS_FOLDER, false));
        for path in &header.skill_paths {
            found.extend(self.skills_in(path, true));
        }
        let skills = self.sound(found);
        self.report_unused();
        Ok(header.manifest(skills.into_iter().map(contribution).collect()))
    }

    /// A package's only MCP server runs under the package's own id. Several are each a plugin that depends on it.
    fn add_servers(&mut self, manifest: &mut Value) -> Vec<(String, Value)> {
        let id = manifest["id"].as_str().unwrap_or_default().to_owned();
        let mut found = Vec::new();
        for file in SERVER_FILES {
            match self.text(file) {
                Some(Ok(text)) if file != CLAUDE_PLUGIN || text.contains("\"mcpServers\"") => {
                    found.extend(servers::read(&Source::new(self.shown(file), text), self.folder, &mut self.problems));
                }
                Some(Err(problem)) => self.problems.push(problem),
                _ => {}
            }
        }
        // A package for several hosts lists the same servers in each one's file.
        let mut names = HashSet::new();
        found.retain(|(name, _)| names.insert(name.clone()));
        let with = |manifest: &Value, keys: Value| -> Value {
            let keys = serde_json::from_value::<Map<_, _>>(keys).into_iter().flatten();
            manifest.as_object().cloned().into_iter().flatten().chain(keys).collect()
        };
        if found.len() == 1 {
            *manifest = with(manifest, found.remove(0).1);
        }
        let part = |(name, keys): (String, Value)| {
            let part_id = format!("{id}.{}", skill_md::portable_name(&name));
            let own = json!({ "id": part_id, "version": manifest["version"], "name": name, "dependencies": { &id: format!("={}", manifest["version"].as_str().unwrap_or_default()) } });
            (name, with(&own, keys))
        };
        found.into_iter().map(part).collect()
    }

    /// A bad skill is left out alone, and one that two paths lead to counts once.
    fn sound(&mut self, found: Vec<Result<Skill, Diagnostic>>) -> Vec<Skill> {
        let mut seen = HashSet::new();
        let mut report = |problem| {
            if !self.problems.contains(&problem) {
                self.problems.push(problem);
            }
        };
        let sound = found.into_iter().filter_map(|skill| skill.map_err(&mut report).ok());
        sound.filter(|skill| seen.insert(skill.folder.clone())).collect()
    }

    /// The skills in the folders directly inside `path`. A `listed` path must exist, and may itself be a skill.
    fn skills_in(&mut self, path: &str, listed: bool) -> Vec<Result<Skill, Diagnostic>> {
        if listed && let Some(skill) = self.skill(path) {
            return vec![skill];
        }
        let help = "skills must be in a folder inside the plugin's own";
        match self.folder.subfolders(path) {
            Err(error) => vec![Err(self.problem(&self.file, 1, format!("cannot use {path:?}: {error}"), help))],
            Ok(_) if listed && !self.folder.path().join(path).is_dir() => {
                vec![Err(self.problem(&self.file, 1, format!("there is no folder {path:?}"), help))]
            }
            Ok(names) => names.iter().filter_map(|name| self.skill(&format!("{path}/{name}"))).collect(),
        }
    }

    /// `None` if the folder has no SKILL.md.
    fn skill(&mut self, folder: &str) -> Option<Result<Skill, Diagnostic>> {
        let parts: Vec<_> = folder.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let mut paths = SKILL_FILES.into_iter().map(|name| [&parts[..], &[name]].concat().join("/"));
        let (text, path) = paths.find_map(|path| Some((self.text(&path)?, path)))?;
        let folder_name = parts.last().map_or_else(|| self.name(), |name| (*name).into());
        Some(text.and_then(|text| match SkillMd::parse(&text) {
            Ok(parsed) => Ok(parsed.into_skill(&path, &folder_name)),
            Err(fault) => {
                Err(Diagnostic { column: fault.column, ..self.problem(&path, fault.line, fault.message, fault.help) })
            }
        }))
    }

    fn report_unused(&mut self) {
        for (path, what) in UNUSED.into_iter().filter(|(path, _)| has_any(self.folder.path(), &[path])) {
            let message = format!("the plugin's {what} are not loaded");
            let problem = self.problem(path, 1, message, "its skills work without them; nothing needs to change");
            self.problems.push(problem.into_warning());
        }
    }

    /// `None` if there is no such file.
    fn text(&mut self, path: &str) -> Option<Result<String, Diagnostic>> {
        Some(match self.folder.read(path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return None;
            }
            Err(error) => {
                let help = "make it a readable file inside the plugin's folder";
                Err(self.problem(path, 1, format!("cannot read the file: {error}"), help))
            }
            Ok(bytes) => decode_text(&bytes).map(Into::into).map_err(|line| {
                self.problem(path, line, "the file is not UTF-8 text".into(), "save it with the encoding UTF-8")
            }),
        })
    }

    fn source(&mut self, path: &str, text: Result<String, Diagnostic>) -> Result<Source, Diagnostic> {
        self.file = path.into();
        Ok(Source::new(self.shown(path), text?))
    }

    fn problem(&self, path: &str, line: usize, message: String, help: &str) -> Diagnostic {
        Diagnostic { file: self.shown(path), line, column: 1, severity: Severity::Error, message, help: help.into() }
    }

    fn shown(&self, path: &str) -> String {
        self.folder.path().join(path).display().to_string()
    }

    fn name(&self) -> String {
        self.folder.path().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

fn contribution(skill: Skill) -> Value {
    json!({ "point": POINT, "data": skill })
}
