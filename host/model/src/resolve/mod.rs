//! Turns packages into a registry. It is a pure function, and the order of the packages never matters.

mod contributions;
mod dependencies;
mod ids;
mod tools;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use crate::{Diagnostic, Location, Package, Plugin, PluginId, Registry, Right, Status};

/// What operators have decided.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    pub disabled: HashSet<PluginId>,
    pub approved: HashMap<PluginId, BTreeSet<Right>>,
}

/// All that resolution depends on besides the packages.
#[derive(Clone, Copy)]
pub struct Conditions<'a> {
    pub choices: &'a Choices,
    /// The registry being replaced. Who answers for an id there keeps it against a newcomer.
    pub previous: &'a Registry,
    pub name_length: usize,
}

/// A plugin while its status is still being worked out.
struct Candidate {
    plugin: Plugin,
    problems: Vec<Diagnostic>,
}

impl Candidate {
    fn report(&mut self, pointer: &str, message: String, help: impl Into<String>) {
        self.problems.push(self.plugin.package.source.error(pointer, message, help));
    }
}

pub fn resolve(packages: impl IntoIterator<Item = Arc<Package>>, conditions: Conditions<'_>) -> Registry {
    let mut candidates: Vec<_> = packages.into_iter().map(|package| candidate(package, conditions.choices)).collect();
    candidates.sort_by_cached_key(|c| (c.plugin.id().clone(), c.plugin.package.location.clone()));

    let answering = ids::assign(&mut candidates, conditions.previous);
    dependencies::block_unmet(&mut candidates, &answering);

    let (plugins, mut problems): (Vec<_>, Vec<_>) =
        candidates.into_iter().map(|candidate| (Arc::new(candidate.plugin), candidate.problems)).unzip();
    let by_id = answering.into_iter().map(|(id, index)| (id, plugins[index].clone())).collect();
    let mut registry = Registry { plugins: plugins.clone(), by_id, ..Registry::default() };

    contributions::open_points(&mut registry);
    for (plugin, problems) in plugins.iter().zip(&mut problems) {
        let contributed_tools = contributions::accept(&mut registry, plugin, problems);
        let tools = tools::name(plugin, contributed_tools, conditions.name_length, problems);
        registry.tools.extend(tools.into_iter().filter(|_| plugin.is_active()));
    }
    tools::index(&mut registry, &mut problems);

    problems.iter_mut().for_each(|problems| problems.sort());
    let located = plugins.iter().map(|plugin| plugin.package.location.clone()).zip(problems);
    registry.problems = located.filter(|(_, problems)| !problems.is_empty()).collect::<BTreeMap<Location, _>>();
    registry
}

fn candidate(package: Arc<Package>, choices: &Choices) -> Candidate {
    let asked = package.asked_rights();
    let granted = match choices.approved.get(package.id()) {
        _ if package.is_bundled() => asked.clone(),
        Some(approved) => &asked & approved,
        None => BTreeSet::new(),
    };
    let enabled = !choices.disabled.contains(package.id());
    let status = match (package.loadable, enabled) {
        (false, _) => Status::Failed,
        (true, false) => Status::Disabled,
        (true, true) => Status::Active,
    };
    Candidate { problems: package.problems.clone(), plugin: Plugin { package, status, enabled, asked, granted } }
}
