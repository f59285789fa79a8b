//! Decides who publishes each satellite. A name has one publisher.

use std::{collections::BTreeMap, sync::Arc};

use crate::{Diagnostic, Plugin, Registry, registry::Publication};

/// `problems` is parallel to `registry.plugins`.
pub(super) fn publish(
    registry: &mut Registry,
    previous: &Registry,
    reserved: &[String],
    problems: &mut [Vec<Diagnostic>],
) {
    let mut claims = BTreeMap::<&str, Vec<(usize, &Arc<Plugin>, &str)>>::new();
    // A bundled plugin keeps its names while it is disabled, as it keeps its id.
    for (index, plugin) in registry.plugins.iter().enumerate().filter(|(_, p)| p.is_active() || p.package.is_bundled())
    {
        for satellite in &plugin.package.satellites {
            claims.entry(&satellite.name).or_default().push((index, plugin, &satellite.prefix));
        }
    }
    for (name, claimants) in claims {
        let incumbent = previous.satellites.get(name).map(|publication| &publication.publisher);
        let winner = (claimants.iter().find(|(_, plugin, _)| plugin.package.is_bundled()))
            .or(claimants.iter().find(|(_, plugin, _)| claimants.len() == 1 || Some(plugin.id()) == incumbent))
            .filter(|_| !reserved.iter().any(|taken| taken == name));
        for claim @ (index, plugin, prefix) in &claimants {
            if !winner.is_some_and(|winner| std::ptr::eq(winner, claim)) {
                let message = format!("the satellite {name:?} is not published: the name is taken");
                let problem = plugin.package.source.error("/contributes/satellites", message, "choose another name");
                problems[*index].push(problem);
            } else if plugin.is_active() {
                registry
                    .satellites
                    .insert(name.into(), Publication { publisher: plugin.id().clone(), prefix: (*prefix).into() });
            }
        }
    }
}
