use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use mortise_model::Registry;
use serde_json::json;

use crate::{
    for_seeds,
    world::{World, package, pick},
};

fn word(rng: &mut Rng, pieces: &[&str]) -> String {
    (0..rng.usize(1..5)).map(|_| pick(rng, pieces)).collect()
}

#[test]
fn wire_names_are_legal_short_and_their_own() {
    for_seeds(300, |rng| {
        let ids: BTreeSet<_> =
            (0..4).map(|_| word(rng, &["a", "7", "a.b", "a-b", "a.-b", "warehouse.inventory"])).collect();
        let (mut world, mut declared) = (World::default(), 0);
        for id in &ids {
            let pieces = ["a", "b", "_", "__", ".", "-", "/", " ", "查询", "list_overdue_purchase_orders"];
            let names: BTreeSet<_> = (0..12).map(|_| word(rng, &pieces)).collect();
            let alias = |rng: &mut Rng| (rng.u8(..4) == 0).then(|| word(rng, &pieces[..4]));
            let tools: Vec<_> = names.iter().map(|name| json!({"name": name, "alias": alias(rng)})).collect();
            declared += tools.len();
            let runtime = json!({"kind": "wasm", "component": "plugin.wasm"});
            let manifest = json!({"id": id, "version": "1.0.0", "runtime": runtime, "contributes": {"tools": tools}});
            world.packages.push(package(id, manifest.to_string()));
        }
        let budget = rng.usize(24..=64);
        let registry = world.resolve_after(&Registry::default(), budget);
        assert_eq!(registry.tools.len(), declared, "a tool was withheld: {:?}", registry.problems);

        let mut owners = HashMap::new();
        for tool in &registry.tools {
            let wire = &tool.wire_name;
            assert!(wire.len() <= budget, "{wire}");
            assert!(wire.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'), "{wire}");
            assert!(wire.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)), "{wire}");
            assert_eq!(owners.insert(wire, &tool.canonical_name), None);
            for name in [wire, &tool.canonical_name] {
                assert_eq!(registry.tool(name).unwrap().canonical_name, tool.canonical_name);
            }
        }

        world.packages.truncate(1);
        for tool in world.resolve_after(&registry, budget).tools {
            assert_eq!(owners[&tool.wire_name], &tool.canonical_name, "other plugins changed a name");
        }
    });
}
