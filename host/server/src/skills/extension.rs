//! The MCP Skills extension: skills as `skill://<contributor>/<name>/…` resources. Every method blocks.

use std::{collections::BTreeMap, io};

use base64::{Engine, prelude::BASE64_STANDARD};
use mortise_skills::skill_md::{FILE_NAME, portable_description};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::{
    ErrorData,
    model::{
        CacheScope, DIRECTORY_MIME_TYPE, GetSkillResult, ListResourcesResult, ListSkillsResult, ReadResourceResult,
        Resource, ResourceContents, Skill, SkillResource, SkillResources,
    },
};

use super::{Library, Shelved, folder::SkillFolder, library::SCHEME};

/// Large, because some clients read only the first page.
const PAGE_SIZE: usize = 1_000;
/// A page of skills ends early once this many bytes have been hashed for it, or this many files listed.
const PAGE_BYTES: u64 = 64 << 20;
const PAGE_FILES: usize = 10_000;
/// The extension's limits on a skill with digests. A larger one is listed without them.
const SKILL_FILES: usize = 512;
const SKILL_BYTES: u64 = 16 << 20;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

pub(super) fn encode(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED).to_string()
}

impl Library {
    pub(crate) fn list_skills(&self, cursor: Option<&str>) -> Result<ListSkillsResult, ErrorData> {
        let rest = self.page_after(cursor)?;
        let mut result =
            ListSkillsResult { cache_scope: Some(CacheScope::Private), ..ListSkillsResult::with_all_items(Vec::new()) };
        let (mut bytes, mut files) = (0, 0);
        for (at, shelved) in rest.iter().enumerate() {
            if at == PAGE_SIZE || bytes >= PAGE_BYTES || files >= PAGE_FILES {
                result.next_cursor = Some(rest[at - 1].root.clone());
                break;
            }
            let folder = SkillFolder::new(self, shelved);
            files += folder.other_paths().len().min(SKILL_FILES);
            match describe(&folder, &mut bytes) {
                Ok(skill) => result.skills.push(skill),
                Err(error) => tracing::warn!("{} is not listed: cannot read its instructions: {error}", shelved.root),
            }
        }
        Ok(result)
    }

    pub(crate) fn get_skill(&self, uri: &str) -> Result<GetSkillResult, ErrorData> {
        let (folder, _) =
            self.locate(uri).filter(|(_, path)| path == FILE_NAME).ok_or_else(|| unknown("skill", uri))?;
        let skill = describe(&folder, &mut 0).map_err(|error| unreadable(uri, &error))?;
        Ok(GetSkillResult::new(skill).with_cache_scope(CacheScope::Private))
    }

    /// Each skill's SKILL.md. Its other files are found through it.
    pub(crate) fn list_resources(&self, cursor: Option<&str>) -> Result<ListResourcesResult, ErrorData> {
        let rest = self.page_after(cursor)?;
        let page = rest.iter().take(PAGE_SIZE).map(|shelved| resource(shelved, FILE_NAME)).collect();
        Ok(ListResourcesResult {
            next_cursor: (rest.len() > PAGE_SIZE).then(|| rest[PAGE_SIZE - 1].root.clone()),
            cache_scope: Some(CacheScope::Private),
            ..ListResourcesResult::with_all_items(page)
        })
    }

    pub(crate) fn read_resource(&self, uri: &str) -> Result<ReadResourceResult, ErrorData> {
        let (folder, path) = self.locate(uri).ok_or_else(|| unknown("resource", uri))?;
        let bytes = folder.read(&path).map_err(|error| unreadable(uri, &error))?;
        let (contents, fallback) = match String::from_utf8(bytes.into_owned()) {
            Ok(text) if !text.contains('\0') => (ResourceContents::text(text, uri), "text/plain"),
            other => {
                let bytes = other.map_or_else(|error| error.into_bytes(), String::into_bytes);
                (ResourceContents::blob(BASE64_STANDARD.encode(bytes), uri), "application/octet-stream")
            }
        };
        let contents = contents.with_mime_type(mime_type(&path).unwrap_or(fallback));
        let mut result = ReadResourceResult::new(vec![contents]);
        result.cache_scope = Some(CacheScope::Private);
        Ok(result)
    }

    /// The direct children of a skill's folder, or of a folder in it.
    pub(crate) fn read_directory(&self, uri: &str) -> Result<ListResourcesResult, ErrorData> {
        let located = self.locate(&format!("{}/", uri.trim_end_matches('/')));
        let (folder, prefix) = located.ok_or_else(|| unknown("directory", uri))?;
        let mut children = BTreeMap::new();
        for path in folder.other_paths().chain([FILE_NAME]) {
            let Some(below) = path.strip_prefix(&prefix) else { continue };
            let child = match below.split_once('/') {
                None => resource(folder.shelved, path),
                Some((name, _)) => Resource::new(folder.shelved.uri(&format!("{prefix}{name}")), name)
                    .with_mime_type(DIRECTORY_MIME_TYPE),
            };
            children.insert(child.uri.clone(), child);
        }
        if children.is_empty() {
            return Err(unknown("directory", uri));
        }
        Ok(ListResourcesResult {
            cache_scope: Some(CacheScope::Private),
            ..ListResourcesResult::with_all_items(children.into_values().collect())
        })
    }

    /// The cursor is the last root sent, so a change between pages repeats or skips nothing.
    fn page_after(&self, cursor: Option<&str>) -> Result<&[Shelved], ErrorData> {
        match cursor {
            Some(cursor) if !cursor.starts_with(SCHEME) => {
                Err(ErrorData::invalid_params("this is not a cursor of ours", None))
            }
            cursor => Ok(self.after(cursor.unwrap_or_default())),
        }
    }

    /// The skill that a URI points into, and the decoded path inside it.
    fn locate(&self, uri: &str) -> Option<(SkillFolder<'_>, String)> {
        let path = uri.strip_prefix(SCHEME)?.splitn(3, '/').nth(2)?;
        let shelved = self.at(uri.strip_suffix(path)?)?;
        Some((SkillFolder::new(self, shelved), percent_decode_str(path).decode_utf8().ok()?.into_owned()))
    }
}

impl Shelved {
    pub(crate) fn uri(&self, path: &str) -> String {
        format!("{}{}", self.root, encode(path))
    }
}

/// Adds what it reads to `hashed`.
fn describe(folder: &SkillFolder<'_>, hashed: &mut u64) -> io::Result<Skill> {
    let (frontmatter, text) = folder.skill_md()?;
    let uri = folder.shelved.uri(FILE_NAME);
    let mut size = text.len() as u64;
    let mut files = vec![SkillResource::from_bytes(&uri, &text)];
    let mut fits = folder.other_paths().len() < SKILL_FILES;
    for path in folder.other_paths() {
        if !fits {
            break;
        }
        // What cannot be read is not served either, so the list is complete without it.
        if let Ok(bytes) = folder.read(path) {
            size += bytes.len() as u64;
            fits = size <= SKILL_BYTES;
            files.push(SkillResource::from_bytes(folder.shelved.uri(path), &bytes));
        }
    }
    *hashed += size;
    let resources = if fits { SkillResources::Files(files) } else { SkillResources::Dynamic };
    Ok(Skill::new(uri, serde_json::from_value(frontmatter.into())?, resources))
}

fn resource(shelved: &Shelved, path: &str) -> Resource {
    let mut resource = Resource::new(shelved.uri(path), path.rsplit('/').next().unwrap_or(path));
    resource.mime_type = mime_type(path).map(Into::into);
    if path == FILE_NAME {
        resource.name.clone_from(&shelved.name);
        resource.title.clone_from(&shelved.skill.name);
        resource.description = Some(portable_description(&shelved.skill).into());
    }
    resource
}

fn mime_type(path: &str) -> Option<&'static str> {
    mime_guess::from_path(path).first_raw()
}

fn unknown(what: &str, uri: &str) -> ErrorData {
    ErrorData::invalid_params(format!("there is no {what} at this URI"), Some(serde_json::json!({ "uri": uri })))
}

fn unreadable(uri: &str, error: &io::Error) -> ErrorData {
    match error.kind() {
        io::ErrorKind::NotFound => unknown("resource", uri),
        _ => ErrorData::internal_error(format!("cannot read {uri}: {error}"), None),
    }
}
