use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mortise_model::{Location, Plugin, Registry, Status};

use crate::{for_seeds, world::World};

fn outline(registry: &Registry) -> String {
    let plugins: Vec<_> = registry.plugins.iter().map(|p| (&p.package.location, p.status, &p.granted)).collect();
    let tools: Vec<_> = registry.tools.iter().map(|t| (&t.plugin.package.location, &t.wire_name, t.effect)).collect();
    let points: Vec<_> = registry.points.iter().map(|(id, point)| (id, &point.accepted)).collect();
    format!("{:?}", (plugins, tools, points, &registry.contributions, &registry.problems))
}

#[test]
fn order_never_matters() {
    for_seeds(200, |rng| {
        let mut world = World::random(rng);
        let first = world.resolve();
        rng.shuffle(&mut world.packages);
        assert_eq!(outline(&world.resolve()), outline(&first));
        assert_eq!(outline(&world.resolve_after(&first, 50)), outline(&first));
    });
}

#[test]
fn a_plugin_runs_only_while_its_dependencies_do() {
    for_seeds(200, |rng| {
        let registry = World::random(rng).resolve();
        for plugin in &registry.plugins {
            let mut needed = plugin.package.manifest.dependencies.keys().map(|id| registry.plugin(id.as_str()));
            assert!(!plugin.is_active() || needed.all(|found| found.is_some_and(|found| found.is_active())));
            let explained = registry.problems_at(&plugin.package.location).iter().any(|problem| problem.is_error());
            assert!(explained || matches!(plugin.status, Status::Active | Status::Disabled));
        }
    });
}

#[test]
fn an_installed_package_never_takes_the_id_of_an_operators_plugin() {
    let is_installed = |plugin: &Plugin| matches!(plugin.package.location, Location::Installed { .. });
    let contests = AtomicUsize::new(0);
    for_seeds(200, |rng| {
        let world = World::random(rng);
        // Not even one that held the id first.
        let mut earlier = world.clone();
        earlier.packages.retain(|package| matches!(package.location, Location::Installed { .. }));
        let registry = world.resolve_after(&earlier.resolve(), 50);
        for own in registry.plugins.iter().filter(|plugin| !is_installed(plugin) && plugin.package.loadable) {
            for rival in registry.plugins.iter().filter(|plugin| is_installed(plugin) && plugin.id() == own.id()) {
                assert_eq!(rival.status, Status::Failed);
                contests.fetch_add(1, Relaxed);
            }
        }
    });
    assert!(contests.into_inner() > 20, "the worlds are too empty to show anything");
}

#[test]
fn withdrawal_is_complete() {
    let withdrawn = AtomicUsize::new(0);
    for_seeds(200, |rng| {
        let world = World::random(rng);
        let before = world.resolve();
        for plugin in before.plugins.iter().filter(|plugin| plugin.is_active()) {
            let id = plugin.id();
            let (mut disabled, mut removed) = (world.clone(), world.clone());
            disabled.choices.disabled.insert(id.clone());
            removed.packages.retain(|package| package.id() != id);
            for after in [disabled, removed].map(|world| world.resolve_after(&before, 50)) {
                let accepted = after.points.values().flat_map(|point| &point.accepted);
                assert!(accepted.chain(&after.contributions).all(|contribution| contribution.contributor != *id));
                assert!(after.points.keys().all(|point| point.owner != *id));
                assert!(after.tools.iter().flat_map(|tool| &tool.point).all(|point| point.owner != *id));
                for tool in before.tools.iter().filter(|tool| tool.plugin.id() == id) {
                    assert!(after.tool(&tool.canonical_name).or(after.tool(&tool.wire_name)).is_none());
                    withdrawn.fetch_add(1, Relaxed);
                }
            }
        }
    });
    assert!(withdrawn.into_inner() > 100, "the worlds are too empty to show anything");
}
