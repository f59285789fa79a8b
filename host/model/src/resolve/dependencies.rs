//! Blocks each plugin whose dependencies are missing, mismatched, stopped or cyclic.

use std::collections::{HashMap, VecDeque, hash_map::Entry};

use super::Candidate;
use crate::{PluginId, Right, Status, source::child};

pub(super) fn block_unmet(candidates: &mut [Candidate], answering: &HashMap<PluginId, usize>) {
    let needs: Vec<Vec<usize>> = (candidates.iter())
        .map(|c| c.plugin.package.manifest.dependencies.keys().filter_map(|id| answering.get(id).copied()).collect())
        .collect();
    let mut dependants = vec![Vec::new(); candidates.len()];
    for (index, needed) in needs.iter().enumerate() {
        needed.iter().for_each(|&dependency| dependants[dependency].push(index));
    }

    // Each plugin is judged after all that it needs. Those never reached are in a cycle, or behind one.
    let mut waiting: Vec<usize> = needs.iter().map(Vec::len).collect();
    let mut ready: Vec<usize> = (0..candidates.len()).filter(|index| waiting[*index] == 0).collect();
    while let Some(index) = ready.pop() {
        judge(candidates, index, answering, None);
        for &dependant in &dependants[index] {
            waiting[dependant] -= 1;
            if waiting[dependant] == 0 {
                ready.push(dependant);
            }
        }
    }

    let unreached: Vec<usize> = (0..candidates.len()).filter(|index| waiting[*index] > 0).collect();
    unreached.iter().for_each(|&index| block(&mut candidates[index]));
    for index in unreached {
        judge(candidates, index, answering, cycle_through(index, &needs));
    }
}

fn block(candidate: &mut Candidate) {
    if candidate.plugin.is_active() {
        candidate.plugin.status = Status::Blocked;
    }
}

fn judge(candidates: &mut [Candidate], index: usize, answering: &HashMap<PluginId, usize>, cycle: Option<Vec<usize>>) {
    let package = candidates[index].plugin.package.clone();
    for (id, range) in &package.manifest.dependencies {
        let range = &range.0;
        let found = answering.get(id).map(|&found| (found, &candidates[found].plugin));
        let (message, help) = match (found, &cycle) {
            (None, _) => explain_absence(candidates, id),
            (Some((found, _)), Some(cycle)) if cycle[1] == found => {
                let ids: Vec<_> = cycle.iter().map(|&member| candidates[member].plugin.id().as_str()).collect();
                let help = "remove one of them; contributing to a plugin's point needs no dependency on it";
                (format!("the dependencies form a cycle: {}", ids.join(" → ")), help.into())
            }
            // A provider's version numbers are its own, so a range for the provided id says nothing about them.
            (Some((_, plugin)), _) if plugin.id() == id && !range.matches(&plugin.package.manifest.version) => (
                format!("the dependency {id} is version {}, outside {range}", plugin.package.manifest.version),
                "load a version in that range, or change the range".into(),
            ),
            (Some((_, plugin)), _) => match plugin.status {
                Status::Active => continue,
                Status::Disabled => (format!("the dependency {id} is disabled"), format!("enable {}", plugin.id())),
                Status::Blocked | Status::Failed => {
                    (format!("the dependency {id} is not running"), format!("fix the problems of {}", plugin.id()))
                }
            },
        };
        candidates[index].report(&child("/dependencies", id.as_str()), message, help);
        block(&mut candidates[index]);
    }
}

/// Why nobody answers for `id`, and what to do about it.
fn explain_absence(candidates: &[Candidate], id: &PluginId) -> (String, String) {
    let mut plugins = candidates.iter().map(|candidate| &candidate.plugin);
    if let Some(failed) = plugins.clone().find(|plugin| plugin.package.identified && plugin.id() == id) {
        return (
            format!("the dependency {id} did not load"),
            format!("fix the problems in {}", failed.package.location),
        );
    }
    let provision = Right::Provide(id.clone());
    let help = match plugins.find(|plugin| plugin.asked.contains(&provision)) {
        Some(plugin) => format!("{} can provide it once it is enabled, approved and free of problems", plugin.id()),
        None => format!("load {id} too, with --plugins, or remove the dependency"),
    };
    (format!("the dependency {id} is missing"), help)
}

/// The shortest path from `start` back to itself, with `start` at both ends.
fn cycle_through(start: usize, needs: &[Vec<usize>]) -> Option<Vec<usize>> {
    let mut came_from = HashMap::new();
    let mut queue = VecDeque::from([start]);
    while !came_from.contains_key(&start) {
        let current = queue.pop_front()?;
        for &next in &needs[current] {
            if let Entry::Vacant(entry) = came_from.entry(next) {
                entry.insert(current);
                queue.push_back(next);
            }
        }
    }
    let mut path = vec![start, came_from[&start]];
    while let Some(last) = path.last().filter(|last| **last != start) {
        path.push(came_from[last]);
    }
    path.reverse();
    Some(path)
}
