use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fastrand::Rng;
use mortise_model::{Caller, Effect, Registry, Role};

use crate::{
    for_seeds,
    world::{World, pick},
};

fn some_names(rng: &mut Rng, registry: &Registry) -> Vec<String> {
    let plugins = registry.plugins.iter().map(|plugin| plugin.id().to_string());
    plugins.chain(registry.tools.iter().map(|tool| tool.canonical_name.clone())).filter(|_| rng.bool()).collect()
}

#[test]
fn a_caller_has_exactly_the_tools_within_their_role_scope_and_plugin() {
    let [opened, closed] = [0, 0].map(AtomicUsize::new);
    for_seeds(300, |rng| {
        let registry = World::random(rng).resolve();
        let role = pick(rng, &[Role::ReadOnly, Role::User, Role::Administrator]);
        let scope = rng.bool().then(|| some_names(rng, &registry));
        let plugin = (rng.u8(..4) == 0).then(|| pick(rng, &registry.plugins).id().clone());
        let caller =
            Caller { scope: scope.clone().map(Into::into), plugin: plugin.clone(), ..Caller::with_role("ada", role) };
        for tool in &registry.tools {
            let (id, name) = (tool.plugin.id(), &tool.canonical_name);
            let expected = (role != Role::ReadOnly || tool.effect == Effect::Readonly)
                && scope.as_ref().is_none_or(|scope| scope.contains(name) || scope.contains(&id.to_string()))
                && plugin.as_ref().is_none_or(|own| own == id);
            assert_eq!([tool.is_open_to(&caller), tool.admits(&caller).is_ok()], [expected; 2], "{name}");
            if expected { &opened } else { &closed }.fetch_add(1, Relaxed);
        }
    });
    assert!(opened.into_inner().min(closed.into_inner()) > 100, "the worlds are too empty to show anything");
}

#[test]
fn a_shorter_scope_never_reaches_more() {
    for_seeds(300, |rng| {
        let registry = World::random(rng).resolve();
        let long = some_names(rng, &registry);
        let short = long.iter().filter(|_| rng.bool()).cloned().collect();
        let [long, short] = [long, short].map(|scope| Caller { scope: Some(scope.into()), ..Caller::user("ada") });
        assert!(registry.tools.iter().all(|tool| tool.is_open_to(&short) <= tool.is_open_to(&long)));
        for id in registry.plugins.iter().map(|plugin| plugin.id()) {
            assert!(short.reaches(id) <= long.reaches(id));
            assert_eq!(short.require_reach(id).is_ok(), short.reaches(id));
        }
    });
}
