//! Chooses which version of each plugin serves: the latest, unless it is worse than the one that is running.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use mortise_model::{Conditions, Diagnostic, Location, Plugin, Registry, Status, resolve};

use super::Scan;

pub(super) struct Selection {
    pub serving: Scan,
    pub registry: Registry,
    pub refused: BTreeMap<Location, Vec<Diagnostic>>,
}

pub(super) fn select(latest: &Scan, running: &Scan, conditions: Conditions<'_>) -> Selection {
    let build = |scan: &Scan| resolve(scan.values().map(|loaded| loaded.package.clone()), conditions);
    let (mut serving, mut refused) = (latest.clone(), BTreeMap::new());
    let mut edited = Vec::new();
    for (location, new) in latest {
        let Some(old) = running.get(location).filter(|old| old.package.loadable && !Arc::ptr_eq(old, new)) else {
            continue;
        };
        let component = new.component.as_ref().filter(|_| new.package.loadable);
        let replaced = component.filter(|new| old.component.as_ref().is_none_or(|old| old.digest != new.digest));
        // A new component takes over only once it has compiled, so that no call waits for it or fails on it.
        match replaced.map(|component| (component.is_compiled(), component.problem(&new.package))) {
            None | Some((true, None)) => edited.push(location),
            Some((_, problem)) => {
                serving.insert(location.clone(), old.clone());
                refused.extend(problem.map(|problem| (location.clone(), vec![problem])));
            }
        }
    }

    let mut registry = build(&serving);
    loop {
        let mut harmed = edited.clone();
        harmed.retain(|location| harm(&registry, location) > Harm::None);
        if !harmed.is_empty() {
            // The old versions are judged in today's world too: a fault that both share is no reason to keep one.
            let mut reverted = serving.clone();
            reverted.extend(harmed.iter().map(|&location| (location.clone(), running[location].clone())));
            let before = build(&reverted);
            harmed.retain(|location| harm(&before, location) < harm(&registry, location));
        }
        if harmed.is_empty() {
            return Selection { serving, registry, refused };
        }
        // An edit may only be suffering from another, so the causes go first and the rest are judged again.
        for location in causes(&registry, harmed) {
            serving.insert(location.clone(), running[location].clone());
            refused.insert(location.clone(), registry.problems_at(location).to_vec());
            edited.retain(|other| *other != location);
        }
        registry = build(&serving);
    }
}

/// Those of `harmed` that none of the others can be to blame for. There is always one.
fn causes<'a>(registry: &Registry, harmed: Vec<&'a Location>) -> Vec<&'a Location> {
    let failed: Vec<_> = harmed.iter().copied().filter(|at| harm(registry, at) == Harm::Failed).collect();
    let independent = harmed.iter().copied().filter(|at| !depends_on_any(registry, at, &harmed));
    let causes = if failed.is_empty() { independent.collect() } else { failed };
    if causes.is_empty() { harmed } else { causes }
}

fn depends_on_any(registry: &Registry, location: &Location, others: &[&Location]) -> bool {
    let (mut pending, mut reached) = (Vec::from_iter(plugin_at(registry, location)), HashSet::new());
    while let Some(plugin) = pending.pop() {
        let needed = plugin.package.manifest.dependencies.keys().filter_map(|id| registry.plugin(id.as_str()));
        pending.extend(needed.filter(|&needed| reached.insert(&needed.package.location)));
    }
    others.iter().any(|other| reached.contains(other))
}

#[derive(PartialEq, PartialOrd)]
enum Harm {
    None,
    /// By the number of errors.
    PartRefused(usize),
    Blocked,
    Failed,
}

fn harm(registry: &Registry, location: &Location) -> Harm {
    let errors = registry.problems_at(location).iter().filter(|problem| problem.is_error()).count();
    if errors == 0 {
        return Harm::None;
    }
    match plugin_at(registry, location).map(|plugin| plugin.status) {
        Some(Status::Active | Status::Disabled) => Harm::PartRefused(errors),
        Some(Status::Blocked) => Harm::Blocked,
        Some(Status::Failed) | None => Harm::Failed,
    }
}

fn plugin_at<'a>(registry: &'a Registry, location: &Location) -> Option<&'a Arc<Plugin>> {
    registry.plugins.iter().find(|plugin| plugin.package.location == *location)
}
