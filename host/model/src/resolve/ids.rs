//! Decides who answers for each id. An id has one holder or provider.

use std::collections::{BTreeMap, HashMap};

use super::Candidate;
use crate::{Location, PluginId, Registry, Right, Status};

/// The index of the candidate that answers for each id.
pub(super) fn assign(candidates: &mut [Candidate], previous: &Registry) -> HashMap<PluginId, usize> {
    let mut answering = HashMap::new();
    // Bundled plugins go first, so that what they provide is reserved as much as what they hold.
    for bundled in [true, false] {
        for providing in [false, true] {
            let mut claims = BTreeMap::<PluginId, Vec<usize>>::new();
            for (index, Candidate { plugin, .. }) in candidates.iter().enumerate() {
                if plugin.status == Status::Failed || plugin.package.is_bundled() != bundled {
                    continue;
                }
                let provided = plugin.granted.iter().filter_map(|right| match right {
                    Right::Provide(id) if id != plugin.id() && (bundled || plugin.enabled) => Some(id),
                    _ => None,
                });
                for id in if providing { provided.collect() } else { vec![plugin.id()] } {
                    claims.entry(id.clone()).or_default().push(index);
                }
            }
            for (id, claimants) in claims {
                let location = |index: &usize| &candidates[*index].plugin.package.location;
                let incumbent = previous.plugin(id.as_str()).map(|plugin| &plugin.package.location);
                // No package takes an id from a plugin that an operator has put in a folder or made through the API.
                let is_installed = |index: &usize| matches!(location(index), Location::Installed { .. });
                let mut eligible = claimants.clone();
                eligible.retain(|index| !is_installed(index) || claimants.iter().all(is_installed));
                let winner = answering.get(&id).copied().or(match eligible[..] {
                    [only] => Some(only),
                    _ => eligible.iter().copied().find(|index| Some(location(index)) == incumbent),
                });
                for &loser in claimants.iter().filter(|index| Some(**index) != winner) {
                    let rival = winner.or(claimants.iter().copied().find(|index| *index != loser));
                    refuse(candidates, loser, rival.expect("a loser has a rival"), &id, providing);
                }
                answering.extend(winner.map(|winner| (id, winner)));
            }
        }
    }
    refuse_reserved_provisions(candidates, &answering);
    answering
}

fn refuse(candidates: &mut [Candidate], loser: usize, rival: usize, id: &PluginId, providing: bool) {
    let rival = candidates[rival].plugin.package.clone();
    let loser = &mut candidates[loser];
    let (here, there) = (&loser.plugin.package.location, &rival.location);
    let message = if rival.is_bundled() {
        format!("the id {id} is reserved by the bundled plugin {}", rival.id())
    } else {
        format!("the id {id} is claimed by both {here} and {there}")
    };
    if providing {
        loser.report(
            "/provides",
            message,
            "an id has one holder or provider: remove it here, or remove the other plugin",
        );
    } else {
        loser.report("/id", message, "give this plugin an id of its own, or remove one of the two");
        loser.plugin.status = Status::Failed;
    }
}

/// No approval could make these work, so their authors hear of them before anyone approves.
fn refuse_reserved_provisions(candidates: &mut [Candidate], answering: &HashMap<PluginId, usize>) {
    for index in 0..candidates.len() {
        let plugin = &candidates[index].plugin;
        let unapproved: Vec<Right> = plugin.asked.difference(&plugin.granted).cloned().collect();
        for right in unapproved {
            if let Right::Provide(id) = right
                && let Some(&holder) = answering.get(&id).filter(|i| candidates[**i].plugin.package.is_bundled())
            {
                refuse(candidates, index, holder, &id, true);
            }
        }
    }
}
