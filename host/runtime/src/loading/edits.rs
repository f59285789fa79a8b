//! Chooses which version of each plugin serves: the latest, unless it is worse than the one that is running.

use std::{collections::BTreeMap, sync::Arc};

use mortise_model::{Conditions, Diagnostic, Location, Registry, Status, resolve};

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
    edited.retain(|location| harm(&registry, location) > Harm::None);
    if !edited.is_empty() {
        // The old versions are judged in today's world too: a fault that both share is no reason to keep one.
        let mut reverted = serving.clone();
        reverted.extend(edited.iter().map(|&location| (location.clone(), running[location].clone())));
        let before = build(&reverted);
        for location in edited.into_iter().filter(|location| harm(&before, location) < harm(&registry, location)) {
            serving.insert(location.clone(), running[location].clone());
            refused.insert(location.clone(), registry.problems_at(location).to_vec());
        }
        registry = build(&serving);
    }
    Selection { serving, registry, refused }
}

#[derive(PartialEq, PartialOrd)]
enum Harm {
    None,
    PartRefused,
    Blocked,
    Failed,
}

fn harm(registry: &Registry, location: &Location) -> Harm {
    if !registry.problems_at(location).iter().any(Diagnostic::is_error) {
        return Harm::None;
    }
    match registry.plugins.iter().find(|plugin| plugin.package.location == *location).map(|plugin| plugin.status) {
        Some(Status::Active | Status::Disabled) => Harm::PartRefused,
        Some(Status::Blocked) => Harm::Blocked,
        Some(Status::Failed) | None => Harm::Failed,
    }
}
