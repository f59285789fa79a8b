//! The files `tests/*.test.json`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use mortise_runtime::{
    decode_text,
    model::{Source, limits::MANIFEST_BYTES},
};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::mock::Exchange;

const SUFFIX: &str = ".test.json";

/// One file. Its cases run in order, on one database.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    #[serde(skip)]
    pub file: String,
    pub settings: Option<Map<String, Value>>,
    pub cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(skip)]
    pub line: usize,
    name: Option<String>,

    call: Option<String>,
    arguments: Option<Value>,
    search: Option<String>,
    skill: Option<String>,
    doc: Option<String>,
    resource: Option<String>,
    #[serde(default)]
    pub http: Vec<Exchange>,

    #[serde(default, deserialize_with = "even_null")]
    pub result: Option<Value>,
    pub includes: Option<Value>,
    pub text: Option<String>,
    pub error: Option<String>,
    pub finds: Option<String>,
}

/// What a case does.
pub enum Action<'a> {
    Call { tool: &'a str, arguments: Option<&'a Value> },
    Search(&'a str),
    Skill { id: &'a str, doc: Option<&'a str> },
    Resource(&'a str),
}

fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl Case {
    pub fn name(&self) -> &str {
        let names = [&self.name, &self.call, &self.search, &self.skill, &self.resource];
        names.into_iter().find_map(Option::as_deref).unwrap_or_default()
    }

    pub fn action(&self) -> Result<Action<'_>> {
        ensure!(self.arguments.is_none() || self.call.is_some(), r#""arguments" needs "call""#);
        ensure!(self.doc.is_none() || self.skill.is_some(), r#""doc" needs "skill""#);
        ensure!(self.finds.is_some() == self.search.is_some(), r#""search" and "finds" go together"#);
        Ok(match (&self.call, &self.search, &self.skill, &self.resource) {
            (Some(tool), None, None, None) => Action::Call { tool, arguments: self.arguments.as_ref() },
            (None, Some(query), None, None) => Action::Search(query),
            (None, None, Some(id), None) => Action::Skill { id, doc: self.doc.as_deref() },
            (None, None, None, Some(uri)) => Action::Resource(uri),
            _ => bail!(r#"a case needs exactly one of "call", "search", "skill" and "resource""#),
        })
    }
}

/// Every suite of the plugin, by file name.
pub fn read_all(folder: &Path) -> Result<Vec<Suite>> {
    let tests = folder.strip_prefix(".").unwrap_or(folder).join("tests");
    let paths = fs::read_dir(&tests).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_suite = |name: &str| name.ends_with(SUFFIX) && !name.starts_with('.');
    let mut paths: Vec<PathBuf> =
        paths.filter(|path| path.file_name().is_some_and(|name| is_suite(&name.to_string_lossy()))).collect();
    ensure!(!paths.is_empty(), "there is no file {}", tests.join(format!("*{SUFFIX}")).display());
    paths.sort();
    paths.iter().map(|path| read(path)).collect()
}

fn read(path: &Path) -> Result<Suite> {
    let file = path.display().to_string();
    let fits = fs::metadata(path).is_ok_and(|found| found.is_file() && found.len() <= MANIFEST_BYTES as u64);
    ensure!(fits, "{file} must be a file of at most {MANIFEST_BYTES} bytes");
    let bytes = fs::read(path).with_context(|| format!("cannot read {file}"))?;
    let text = decode_text(&bytes).map_err(|line| anyhow!("{file}:{line}: the file is not UTF-8 text"))?;
    let source = Source::new(&file, text);
    if let Some(problem) = source.parse().err().or_else(|| source.repeated_keys().into_iter().next()) {
        bail!("{file}:{}: {}; {}", problem.line, problem.message, problem.help);
    }

    let mut suite: Suite = serde_json::from_str(&source.text).with_context(|| file.clone())?;
    for (index, case) in suite.cases.iter_mut().enumerate() {
        case.line = source.error(&format!("/cases/{index}"), "", "").line;
        case.action().with_context(|| format!("{file}:{}", case.line))?;
    }
    Ok(Suite { file, ..suite })
}
