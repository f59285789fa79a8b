//! The skills that apply to one request.

use std::cell::OnceCell;

use mortise_sdk::{Error, Result, contributions, log, memo};
use mortise_skills::{Entry, Index, Place, Skill, Source};

/// Only the name, so that it works under any plugin id.
const POINT: &str = "skills";
const INDEX_KEY: &str = "skills";
/// Contributions read at once. Each may be 64 KiB, and the host limits what it hands over in one piece.
const BATCH: u32 = 128;

pub struct Skills {
    /// Fetched only if needed: with thousands of skills, copying it in takes longer than the rest of a turn's start.
    index: OnceCell<Vec<u8>>,
    pub place: Place,
}

/// The memo's value under `key`, made and kept if there is none.
pub fn memoised(key: &str, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    if let Some(kept) = memo::get(key) {
        return Ok(kept);
    }
    let made = make()?;
    memo::set(key, &made).unwrap_or_else(|error| log::warn(format_args!("cannot keep {key}: {error}")));
    Ok(made)
}

fn build_index() -> Result<Vec<u8>> {
    let mut failure = None;
    // As values, so that a batch is empty only at the end.
    let batches = (0..).step_by(BATCH as usize).map_while(|start| {
        let batch = contributions::range::<mortise_sdk::Value>(POINT, start, BATCH);
        batch.map_err(|error| failure = Some(error)).ok().filter(|batch| !batch.is_empty())
    });
    let index = Index::from_skills(batches.flatten().filter_map(|one| {
        Some((one.index as usize, one.contributor, one.approved, serde_json::from_value::<Skill>(one.data).ok()?))
    }));
    failure.map_or(Ok(index), Err)
}

impl Skills {
    pub fn at(place: Place) -> Self {
        Self { index: OnceCell::new(), place }
    }

    pub fn index(&self) -> Result<Index<'_>> {
        let fetched = if self.index.get().is_none() { memoised(INDEX_KEY, build_index)? } else { Vec::new() };
        Ok(Index::open(self.index.get_or_init(|| fetched))
            .expect("the memo does not outlive this version of the plugin"))
    }

    pub fn by_key(&self, key: &str) -> Result<Option<Entry<'_>>> {
        Ok(self.index()?.select(&self.place).find(|entry| entry.key() == key))
    }

    /// The key of the skill whose persona applies, and its text.
    pub fn persona(&self) -> Result<Option<(String, String)>> {
        let Some(entry) = self.index()?.persona(&self.place) else { return Ok(None) };
        Ok(Loaded::new(entry)?.skill.persona.map(|persona| (entry.key().into(), persona.text)))
    }
}

/// A whole skill, with access to its files.
pub struct Loaded<'a> {
    pub entry: Entry<'a>,
    pub skill: Skill,
}

impl<'a> Loaded<'a> {
    pub fn new(entry: Entry<'a>) -> Result<Self> {
        let found = contributions::range(POINT, entry.contribution() as u32, 1)?.pop();
        Ok(Self { entry, skill: found.ok_or_else(|| Error::new(format_args!("{} cannot be read", entry.key())))?.data })
    }

    pub fn instructions(&self) -> Result<String> {
        self.skill.load_instructions(|path| self.file(path))
    }

    pub fn files(&self) -> Result<Vec<String>> {
        self.skill.folder.as_ref().map_or(Ok(Vec::new()), |_| contributions::files(POINT, self.position()))
    }

    pub fn doc(&self, name: &str) -> Result<String> {
        match self.skill.doc_source(name) {
            Some(Source::Text(text)) => Ok(text.into()),
            Some(Source::File(path)) => {
                let bytes = self.file(&path)?;
                if bytes.contains(&0) {
                    return Err(Error::new(format_args!("{name} is not UTF-8 text.")));
                }
                Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
            }
            None => {
                let ids: Vec<_> = self.skill.docs.iter().map(|doc| &doc.id).collect();
                Err(Error::new(format_args!("{} has no doc {name:?}. Its docs are {ids:?}.", self.entry.key())))
            }
        }
    }

    /// Each tool's own name and its canonical name.
    pub fn tools(&self) -> impl Iterator<Item = (&str, String)> {
        self.skill.tools.iter().map(|tool| (&*tool.name, format!("{}__{}", self.entry.contributor(), tool.name)))
    }

    fn file(&self, path: &str) -> Result<Vec<u8>> {
        contributions::file(POINT, self.position(), path)
    }

    fn position(&self) -> u32 {
        self.entry.contribution() as u32
    }
}
