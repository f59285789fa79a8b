//! The skills of one snapshot, ready to be looked up and searched.

use std::{
    collections::HashSet,
    sync::{Arc, OnceLock},
};

use mortise_runtime::{
    Runtime, Snapshot,
    model::{Caller, Contribution, Tool},
};
use mortise_skills::{Entry, Index, POINT, SearchIndex, Skill, skill_md::portable_name};
use serde::Deserialize;

pub(super) const SCHEME: &str = "skill://";

/// Made once for each snapshot, and shared by every endpoint and transport.
#[derive(Default)]
struct Shelf {
    /// By URI.
    skills: Vec<Shelved>,
    index: OnceLock<Vec<u8>>,
}

struct ToolIndex(Vec<u8>);

pub(crate) struct Shelved {
    /// `skill://<contributor>/<name>/`.
    pub(super) root: String,
    /// Valid in a SKILL.md, and unique for its contributor.
    pub(super) name: String,
    pub contribution: Contribution,
    pub skill: Skill,
}

pub(crate) struct Library {
    pub snapshot: Arc<Snapshot>,
    shelf: Arc<Shelf>,
}

/// Runs `work`, which may read files, off the async threads. The library of a limited caller has no skills.
pub(crate) async fn with_library<T: Send + 'static>(
    runtime: &Runtime,
    caller: &Caller,
    work: impl FnOnce(&Library) -> T + Send + 'static,
) -> T {
    let (snapshot, is_limited) = (runtime.snapshot(), caller.is_limited());
    let run = move || work(&Library { shelf: if is_limited { Arc::default() } else { shelf_of(&snapshot) }, snapshot });
    tokio::task::spawn_blocking(run).await.expect("reading skills does not panic")
}

fn shelf_of(snapshot: &Snapshot) -> Arc<Shelf> {
    snapshot.derived(|snapshot| Shelf { skills: shelve(snapshot), ..Shelf::default() })
}

fn shelve(snapshot: &Snapshot) -> Vec<Shelved> {
    let mut roots = HashSet::new();
    let shelved = |contribution: &Contribution| {
        let skill = Skill::deserialize(&contribution.spec.data).ok()?;
        let mut names =
            (1..).map(|n| portable_name(&if n == 1 { skill.id.clone() } else { format!("{} {n}", skill.id) }));
        let root = |name: &String| format!("{SCHEME}{}/{name}/", contribution.contributor);
        let name = names.find(|name| roots.insert(root(name)))?;
        Some(Shelved { root: root(&name), name, contribution: contribution.clone(), skill })
    };
    let mut skills: Vec<_> = snapshot.contributions(POINT).iter().filter_map(shelved).collect();
    skills.sort_unstable_by(|a, b| a.root.cmp(&b.root));
    skills
}

impl Library {
    /// The skills whose roots sort after `root`.
    pub(super) fn after(&self, root: &str) -> &[Shelved] {
        let skills = &self.shelf.skills;
        &skills[skills.partition_point(|shelved| shelved.root.as_str() <= root)..]
    }

    pub(super) fn at(&self, root: &str) -> Option<&Shelved> {
        let skills = &self.shelf.skills;
        skills.binary_search_by(|shelved| shelved.root.as_str().cmp(root)).ok().map(|at| &skills[at])
    }

    pub fn index(&self) -> Index<'_> {
        let bytes = self.shelf.index.get_or_init(|| {
            Index::from_skills(self.shelf.skills.iter().enumerate().map(|(at, Shelved { contribution, skill, .. })| {
                (at, contribution.contributor.as_str(), contribution.approved, skill)
            }))
        });
        Index::open(bytes).expect("it was built here")
    }

    pub fn shelved(&self, entry: Entry<'_>) -> &Shelved {
        &self.shelf.skills[entry.contribution()]
    }

    /// The best matches among the host's tools that `wanted` accepts.
    pub fn search_tools(&self, query: &str, limit: usize, wanted: impl Fn(&Tool) -> bool) -> Vec<&Tool> {
        let tools = &self.snapshot.registry.tools;
        let built = self.snapshot.derived(|_| {
            let texts = |tool: &Arc<Tool>| {
                (format!("{} {}", tool.canonical_name, tool.title()), tool.spec.declaration.description.clone())
            };
            ToolIndex(SearchIndex::build(tools.iter().map(texts)))
        });
        let index = SearchIndex::open(&built.0).expect("it was built here");
        index.search(query, limit, |at| wanted(&tools[at])).into_iter().map(|at| &*tools[at]).collect()
    }

    /// Those of the skill's tools that the host accepted.
    pub fn tools_of<'a>(&'a self, shelved: &'a Shelved) -> impl Iterator<Item = &'a Tool> {
        let names =
            shelved.skill.tools.iter().map(|tool| format!("{}__{}", shelved.contribution.contributor, tool.name));
        names.filter_map(|name| self.snapshot.registry.tool(&name)).map(Arc::as_ref)
    }
}
