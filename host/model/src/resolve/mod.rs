//! Turns packages into a registry. It is a pure function, and the order of the packages never matters.

mod contributions;
mod dependencies;
mod ids;
mod satellites;
mod tools;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use crate::{
    Diagnostic, Discovery, Location, Origin, Package, Plugin, PluginId, PointId, Registry, Right, Settings, Status,
    organisation::Allowance,
};

/// What operators have decided.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    pub disabled: HashSet<PluginId>,
    /// Switches set on single tools, by stable id.
    pub tools: HashMap<String, bool>,
    pub approved: HashMap<PluginId, BTreeSet<Right>>,
    pub settings: HashMap<PluginId, Settings>,
    pub allowance: Allowance,
}

/// All that resolution depends on besides the packages.
#[derive(Clone, Copy)]
pub struct Conditions<'a> {
    pub choices: &'a Choices,
    /// The registry being replaced. Who answers for an id there keeps it against a newcomer.
    pub previous: &'a Registry,
    pub policy: &'a HostPolicy,
    /// What the servers of MCP plugins have listed.
    pub discoveries: &'a HashMap<Location, Arc<Discovery>>,
}

/// What the program around the registry has decided.
#[derive(Clone, Debug, Default)]
pub struct HostPolicy {
    pub name_length: usize,
    /// Points that the program reads too, which therefore stay open while their owners are disabled.
    pub standing_points: Vec<PointId>,
    /// The satellites that the program publishes.
    pub satellites: Vec<String>,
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
    let mut candidates: Vec<_> = packages.into_iter().map(|package| candidate(package, conditions)).collect();
    candidates.sort_by_cached_key(|c| (c.plugin.id().clone(), c.plugin.package.location.clone()));

    let answering = ids::assign(&mut candidates, conditions.previous);
    dependencies::block_unmet(&mut candidates, &answering);
    contributions::ask_for_approvals(&mut candidates, &answering, conditions.choices);

    let (plugins, mut problems): (Vec<_>, Vec<_>) =
        candidates.into_iter().map(|candidate| (Arc::new(candidate.plugin), candidate.problems)).unzip();
    let by_id = answering.into_iter().map(|(id, index)| (id, plugins[index].clone())).collect();
    let mut registry = Registry { plugins: plugins.clone(), by_id, ..Registry::default() };

    contributions::open_points(&mut registry, &conditions.policy.standing_points);
    for (plugin, problems) in plugins.iter().zip(&mut problems) {
        let contributed_tools = contributions::accept(&mut registry, plugin, problems);
        let tools = tools::name(plugin, contributed_tools, conditions, problems);
        registry.tools.extend(tools.iter().filter(|tool| tool.enabled && plugin.is_active()).cloned());
        if plugin.status != Status::Failed {
            registry.declared_tools.insert(plugin.id().clone(), tools);
        }
    }
    tools::index(&mut registry, &mut problems);
    satellites::publish(&mut registry, conditions.previous, &conditions.policy.satellites, &mut problems);

    problems.iter_mut().for_each(|problems| problems.sort());
    let located = plugins.iter().map(|plugin| plugin.package.location.clone()).zip(problems);
    registry.problems = located.filter(|(_, problems)| !problems.is_empty()).collect::<BTreeMap<Location, _>>();
    registry
}

fn candidate(package: Arc<Package>, Conditions { choices, discoveries, .. }: Conditions<'_>) -> Candidate {
    let enabled = !choices.disabled.contains(package.id());
    let status = match (package.loadable, enabled) {
        (false, _) => Status::Failed,
        (true, false) => Status::Disabled,
        (true, true) => Status::Active,
    };
    let settings = choices.settings.get(package.id()).unwrap_or(&Settings::default()).in_effect(&package);
    let (asked, discovery) = (package.asked_rights(), discoveries.get(&package.location).cloned());
    let problems = package.problems.iter().chain(discovery.iter().flat_map(|found| &found.problems)).cloned().collect();
    let (granted, withheld) = (BTreeSet::new(), BTreeSet::new());
    let mut plugin = Plugin { package, status, enabled, asked, granted, withheld, settings, discovery };
    grant(&mut plugin, choices);
    Candidate { plugin, problems }
}

fn grant(plugin: &mut Plugin, choices: &Choices) {
    let approved = if plugin.package.is_bundled() { Some(&plugin.asked) } else { choices.approved.get(plugin.id()) };
    let approved = approved.into_iter().flatten().filter(|right| plugin.can_be_granted(right));
    // An administrator gave the addresses of a plugin that the API made, and thereby approved them.
    let managed = matches!(plugin.package.location, Location::Managed(_));
    let addresses = plugin.asked.iter().filter(|right| managed && right.is_address());
    let mut rights: BTreeSet<_> = approved.chain(addresses).cloned().collect();
    // An address in the settings may be private only within the allowance. Otherwise it is granted as a public one.
    let is_private = |origin: &Origin| choices.allowance.covers(&Right::PrivateHttp(origin.clone()));
    rights.extend(plugin.settings.origins.extract_if(.., |origin| !is_private(origin)).map(Right::Http));
    (plugin.granted, plugin.withheld) = rights.into_iter().partition(|right| choices.allowance.covers(right));
}
