//! The plugins of other agents, read by the server's own importer from a folder in memory.

#![allow(dead_code)]

#[path = "../../../host/server/src/skills/import/mod.rs"]
mod import;

use std::{borrow::Cow, collections::BTreeMap, io, path::Path};

use mortise_model::Diagnostic;
use serde_json::Value;

use crate::declarations::read;

/// The value of each of the host's variables. An input that spells it, even as an escape, is passed over.
const VARIABLE: &str = "\u{10400}";

pub trait Importer {
    fn recognises(&self, folder: &Path) -> bool;
    fn import(&self, folder: &mut ImportedFolder<'_>) -> Imported;
}

pub struct Imported {
    pub manifest: Option<Value>,
    pub parts: Vec<(String, Value)>,
    pub file: String,
    pub problems: Vec<Diagnostic>,
}

pub struct ImportedFolder<'a>(BTreeMap<&'a str, &'a str>);

impl ImportedFolder<'_> {
    pub fn path(&self) -> &Path {
        Path::new("no-such-plugin")
    }

    pub fn variable(&self, _: &str) -> Option<String> {
        Some(VARIABLE.into())
    }

    pub fn read(&mut self, path: &str) -> io::Result<Vec<u8>> {
        self.0.get(path).map(|text| text.as_bytes().into()).ok_or(io::ErrorKind::NotFound.into())
    }

    pub fn subfolders(&mut self, folder: &str) -> io::Result<Vec<String>> {
        let inside = self.0.keys().filter_map(|path| path.strip_prefix(folder)?.strip_prefix('/')?.split_once('/'));
        Ok(inside.map(|(name, _)| name.into()).collect())
    }
}

pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, usize> {
    Ok(String::from_utf8_lossy(bytes))
}

/// Files, each after a line `==path`. A refusal is explained, and the host's variables reach only a program's environment.
pub fn plugin(input: &[u8]) {
    let text = format!("\n{}", String::from_utf8_lossy(input));
    if text.contains(VARIABLE) || text.to_lowercase().contains("\\ud801") || text.contains("10400") {
        return;
    }
    let files = text.split("\n==").filter_map(|file| file.split_once('\n')).collect();
    let imported = import::SkillImporter.import(&mut ImportedFolder(files));
    assert!(imported.manifest.is_some() || imported.problems.iter().any(Diagnostic::is_error));
    assert!(imported.problems.iter().all(|problem| !problem.to_string().contains(VARIABLE)));
    for mut manifest in imported.manifest.into_iter().chain(imported.parts.into_iter().map(|(_, part)| part)) {
        let package = read(manifest.to_string());
        assert!(package.loadable || package.problems.iter().any(Diagnostic::is_error));
        manifest.pointer_mut("/runtime/env").map(Value::take);
        assert!(!manifest.to_string().contains(VARIABLE), "{manifest}");
    }
}
