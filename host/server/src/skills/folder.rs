//! One skill as the folder that the Agent Skills format describes: a SKILL.md and the files beside it.
//!
//! Nothing is cached, since a skill's files can change without a reload, and a digest must match what is served.

use std::{borrow::Cow, collections::BTreeMap, io};

use mortise_skills::{
    Source, one_line,
    skill_md::{self, FILE_NAME, SkillMd, portable_name},
    text_of,
};
use serde_json::{Map, Value};

use super::{Library, Shelved};

pub(super) struct SkillFolder<'a> {
    library: &'a Library,
    pub shelved: &'a Shelved,
    /// Every file but the SKILL.md, by its path in the folder.
    files: BTreeMap<String, Source<'a>>,
    /// The path of each of the skill's docs.
    doc_paths: Vec<String>,
}

impl Library {
    pub(crate) fn read<'a>(&self, shelved: &Shelved, source: &Source<'a>) -> io::Result<Cow<'a, [u8]>> {
        match source {
            Source::Text(text) => Ok(text.as_bytes().into()),
            Source::File(path) => self.snapshot.contributed_file(&shelved.contribution, path),
        }
    }

    /// The package paths of the skill's files. Instructions are of use even when these cannot be listed.
    pub(crate) fn files_of(&self, shelved: &Shelved) -> Vec<String> {
        self.snapshot.contributed_files(&shelved.contribution).unwrap_or_else(|error| {
            tracing::warn!("cannot list the files of {}: {error}", shelved.root);
            Vec::new()
        })
    }

    pub(crate) fn instructions(&self, shelved: &Shelved) -> io::Result<String> {
        let mut text = shelved
            .skill
            .load_instructions(|path| self.read(shelved, &Source::File(path.into())).map(Cow::into_owned))?;
        // A client's system prompt is not ours to write, so a persona comes with the instructions.
        if let Some(persona) = shelved.skill.persona.as_ref().filter(|_| shelved.contribution.approved) {
            text = format!("{}\n\n{text}", persona.text);
        }
        Ok(text)
    }
}

impl<'a> SkillFolder<'a> {
    pub fn new(library: &'a Library, shelved: &'a Shelved) -> Self {
        let skill = &shelved.skill;
        let listed = library.files_of(shelved);
        let beside = listed.iter().filter_map(|path| Some((skill.path_in_folder(path)?, path)));
        let beside = beside.filter(|(inside, _)| !inside.eq_ignore_ascii_case(FILE_NAME));
        let mut files: BTreeMap<_, _> =
            beside.map(|(inside, path)| (inside.to_owned(), Source::File(path.clone()))).collect();
        let mut doc_paths = Vec::new();
        for doc in &skill.docs {
            let source = match doc.source() {
                Source::File(path) => Source::File(tidy(&path)),
                text => text,
            };
            // A file keeps its path if it can, so that links to it in the instructions work.
            let own = if let Source::File(path) = &source {
                Some(skill.path_in_folder(path).unwrap_or(path).to_owned())
            } else {
                None
            };
            let name = portable_name(&doc.id);
            let made_up = (1..).map(|n| if n == 1 { format!("docs/{name}.md") } else { format!("docs/{name}-{n}.md") });
            let is_free = |path: &String| path != FILE_NAME && files.get(path).is_none_or(|taken| *taken == source);
            let path = own.into_iter().chain(made_up).find(is_free).expect("there is no end to the names");
            files.insert(path.clone(), source);
            doc_paths.push(path);
        }
        Self { library, shelved, files, doc_paths }
    }

    /// Every path but that of the SKILL.md, sorted.
    pub fn other_paths(&self) -> impl ExactSizeIterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn read(&self, path: &str) -> io::Result<Cow<'a, [u8]>> {
        match path {
            FILE_NAME => Ok(self.skill_md()?.1.into()),
            _ => self.library.read(self.shelved, self.files.get(path).ok_or(io::ErrorKind::NotFound)?),
        }
    }

    /// The frontmatter and the bytes. An author's file is served as it is, unless a strict client would refuse it.
    pub fn skill_md(&self) -> io::Result<(Map<String, Value>, Vec<u8>)> {
        let Shelved { skill, name, .. } = self.shelved;
        let file =
            skill.skill_md().map(|path| self.library.read(self.shelved, &Source::File(path.into()))).transpose()?;
        let text = file.as_deref().map(text_of).unwrap_or_default();
        let parsed = SkillMd::parse(&text).ok();
        let written = parsed.as_ref().map(|parsed| &parsed.frontmatter).or(skill.frontmatter.as_ref());
        let frontmatter = skill_md::frontmatter(skill, name, written.cloned().unwrap_or_default());
        let appendix = self.appendix();
        let is_complete = appendix.is_empty() && skill.persona.is_none() && file.as_deref() == Some(text.as_bytes());
        if is_complete && parsed.is_some_and(|parsed| parsed.is_strict && parsed.frontmatter == frontmatter) {
            return Ok((frontmatter, text.into()));
        }
        let instructions = self.library.instructions(self.shelved)?;
        let body = if instructions.trim().is_empty() { &skill.description } else { &instructions };
        let text = skill_md::render(&frontmatter, &format!("{}\n{appendix}", body.trim_end()));
        Ok((frontmatter, text.into()))
    }

    /// What the agent learns from a skill's fields, and another client can only learn from its text.
    fn appendix(&self) -> String {
        let docs = self.shelved.skill.docs.iter().zip(&self.doc_paths).map(|(doc, path)| {
            let title = if doc.title.is_empty() { &doc.id } else { &doc.title };
            format!("[{title}]({}) {}", super::extension::encode(path), doc.description)
        });
        let tools = self.library.tools_of(self.shelved);
        let tools = tools.map(|tool| format!("`{}` {}", tool.wire_name, tool.spec.declaration.description));
        section("Docs", docs) + &section("Tools on this server", tools)
    }
}

fn section(heading: &str, lines: impl Iterator<Item = String>) -> String {
    let list: String = lines.map(|line| format!("- {}\n", one_line(&line, 2048))).collect();
    if list.is_empty() { list } else { format!("\n## {heading}\n\n{list}") }
}

fn tidy(path: &str) -> String {
    path.split('/').filter(|part| !matches!(*part, "" | ".")).collect::<Vec<_>>().join("/")
}
