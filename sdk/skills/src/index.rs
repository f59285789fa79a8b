//! Everything that a turn asks about skills, answered from bytes that are built once.

use std::{
    borrow::Borrow,
    cmp::Reverse,
    collections::{HashMap, HashSet},
    fmt::{self, Write},
};

use crate::{
    Entry, Place, SearchIndex, Skill,
    entry::{Row, write_row},
    packed,
};

const FORMAT: &[u8] = b"mortise-skills 1";
const MAX_SUGGESTIONS: usize = 5;

/// A view of the bytes that [`Index::build`] gives.
///
/// Entries are in order of priority: the most specific scope first, then one skill from each contributor in turn, so
/// that a large pack cannot crowd the others out of a catalogue.
#[derive(Clone, Copy)]
pub struct Index<'a> {
    rows: &'a [Row],
    texts: &'a [u8],
    search: SearchIndex<'a>,
}

/// The lines that tell a model which skills there are.
#[derive(Debug, Default, Eq, PartialEq)]
pub struct Catalogue {
    /// One line for each listed skill.
    pub text: String,
    pub listed: usize,
    /// Skills that apply but did not fit. The model must be told to search for them.
    pub omitted: usize,
}

/// Why a name does not lead to one skill. It displays as advice to the model.
#[derive(Debug, Eq, PartialEq)]
pub enum FindError {
    Unknown { name: String, similar: Vec<String> },
    Ambiguous { name: String, keys: Vec<String> },
}

impl<'a> Index<'a> {
    /// Indexes `(contributor, approved, data as JSON text)`. Data that is no skill is left out, but keeps its position.
    pub fn build(contributions: impl IntoIterator<Item = (impl AsRef<str>, bool, impl AsRef<str>)>) -> Vec<u8> {
        let parsed = contributions.into_iter().enumerate().filter_map(|(position, (contributor, approved, data))| {
            Some((position, contributor, approved, serde_json::from_str::<Skill>(data.as_ref()).ok()?))
        });
        Self::from_skills(parsed)
    }

    /// Like [`Index::build`], from `(position, contributor, approved, skill)`.
    pub fn from_skills(
        skills: impl IntoIterator<Item = (usize, impl AsRef<str>, bool, impl Borrow<Skill>)>,
    ) -> Vec<u8> {
        let mut texts = Vec::new();
        let mut copies = HashMap::new();
        let mut turns = HashMap::new();
        let mut rows = Vec::new();
        for (position, contributor, approved, skill) in skills {
            let (contributor, skill) = (contributor.as_ref(), skill.borrow());
            let key = unique_key(contributor, &skill.id, &mut copies);
            let row = write_row(position, &key, approved, skill, &mut texts);
            let specificity = skill.scope.specificity();
            let turn = turns.entry((contributor.to_owned(), specificity)).and_modify(|turn| *turn += 1).or_insert(0);
            rows.push(((Reverse(specificity), *turn, key), row));
        }
        rows.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let rows: Vec<Row> = rows.into_iter().map(|(_, row)| row).collect();
        let search = SearchIndex::build(rows.iter().map(|row| {
            let entry = Entry { row, texts: &texts };
            (format!("{} {}", entry.id(), entry.name()), format!("{} {}", entry.contributor(), entry.description()))
        }));
        packed::join(&[FORMAT, rows.as_flattened().as_flattened(), &texts, &search])
    }

    /// Takes constant time. `None` if the bytes are not an index of this version.
    pub fn open(bytes: &'a [u8]) -> Option<Self> {
        let [FORMAT, rows, texts, search] = packed::split(bytes)? else { return None };
        let (rows, search): (&[Row], _) = (packed::words(rows).as_chunks().0, SearchIndex::open(search)?);
        // A search takes memory and time by the stated count.
        (search.items == rows.len()).then_some(Self { rows, texts, search })
    }

    /// The skills that apply at a place.
    pub fn select(&self, place: &Place) -> impl Iterator<Item = Entry<'a>> {
        self.rows.iter().map(|row| Entry { row, texts: self.texts }).filter(move |entry| entry.applies(place))
    }

    /// The skill whose persona leads the prompt: the most specific, then the first by key. A global persona counts
    /// only once approved.
    pub fn persona(&self, place: &Place) -> Option<Entry<'a>> {
        self.select(place).filter(Entry::has_persona).min_by_key(|entry| (Reverse(entry.specificity()), entry.key()))
    }

    /// Up to `limit` different quick chips, those of the most specific skills first.
    pub fn chips(&self, place: &Place, limit: usize) -> Vec<&'a str> {
        let mut seen = HashSet::new();
        self.select(place).flat_map(|entry| entry.quick_chips()).filter(|chip| seen.insert(*chip)).take(limit).collect()
    }

    /// As many whole lines as fit in `budget` bytes. The same skills always give the same text.
    pub fn catalogue(&self, place: &Place, budget: usize) -> Catalogue {
        let mut catalogue = Catalogue::default();
        let mut entries = self.select(place);
        while let Some(entry) = entries.next() {
            let fitting = catalogue.text.len();
            let _ = writeln!(catalogue.text, "{entry}");
            if catalogue.text.len() > budget {
                catalogue.text.truncate(fitting);
                catalogue.omitted = 1 + entries.count();
                break;
            }
            catalogue.listed += 1;
        }
        catalogue
    }

    /// The best matches among the skills that apply, best first.
    pub fn search(&self, place: &Place, query: &str, limit: usize) -> Vec<Entry<'a>> {
        let entry = |at: usize| self.rows.get(at).map(|row| Entry { row, texts: self.texts });
        let found = self.search.search(query, limit, |at| entry(at).is_some_and(|entry| entry.applies(place)));
        found.into_iter().filter_map(entry).collect()
    }

    /// The skill that a model means: by key, or else by an id or name that only one skill at the place has.
    pub fn find(&self, place: &Place, name: &str) -> Result<Entry<'a>, FindError> {
        let name = name.trim();
        let keys = |entries: &[Entry]| entries.iter().take(MAX_SUGGESTIONS).map(|entry| entry.key().into()).collect();
        for column in [Entry::key, Entry::id, Entry::name] {
            match self.select(place).filter(|entry| column(entry) == name).collect::<Vec<_>>().as_slice() {
                [] => {}
                [only] => return Ok(*only),
                several => return Err(FindError::Ambiguous { name: name.into(), keys: keys(several) }),
            }
        }
        Err(FindError::Unknown { name: name.into(), similar: keys(&self.search(place, name, MAX_SUGGESTIONS)) })
    }
}

/// An id cannot bring `~` into a key, so a numbered repeat never meets another skill's key.
fn unique_key(contributor: &str, id: &str, copies: &mut HashMap<String, usize>) -> String {
    let id = id.replace(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '_'), "-");
    let key = format!("{contributor}/{id}");
    match copies.entry(key.clone()).and_modify(|count| *count += 1).or_insert(1) {
        1 => key,
        count => format!("{key}~{count}"),
    }
}

impl fmt::Display for FindError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown { name, similar } if similar.is_empty() => write!(out, "There is no skill {name:?} here."),
            Self::Unknown { name, similar } => {
                write!(out, "There is no skill {name:?} here. Similar ones: {}.", similar.join(", "))
            }
            Self::Ambiguous { name, keys } => {
                write!(out, "Several skills are called {name:?}. Name one in full, such as: {}.", keys.join(", "))
            }
        }
    }
}

impl std::error::Error for FindError {}
