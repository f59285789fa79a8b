//! Random sets of plugins, drawn from so few ids that they often meet.

use std::sync::Arc;

use fastrand::Rng;
use mortise_model::{Choices, Conditions, HostPolicy, Location, Package, Registry, Source, resolve};
use serde_json::{Value, json};

const IDS: [&str; 7] = ["a", "a.b", "a-b", "b", "c", "d", "e"];
pub const ORIGINS: [&str; 3] = ["https://one.example", "https://two.example", "http://10.0.0.5"];

pub fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}

fn some<T>(rng: &mut Rng, at_most: usize, mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    (0..rng.usize(..=at_most)).map(|_| make(rng)).collect()
}

fn tool(rng: &mut Rng) -> Value {
    let kind = pick(rng, &["readonly", "write"]);
    json!({"name": pick(rng, &["get", "get.row", "get_row", "b__get"]), "effect": {"kind": kind}})
}

pub fn manifest(rng: &mut Rng) -> Value {
    let id = pick(rng, &IDS);
    let dependencies = some(rng, 1, |rng| (pick(rng, &IDS), pick(rng, &["*", "^1"])));
    let schema = json!({"type": "object", "properties": {"n": {"$ref": "#/$defs/n"}}, "$defs": {"n": {"maximum": 7}}});
    json!({
        "id": id,
        "version": pick(rng, &["1.0.0", "2.0.0"]),
        "runtime": {"kind": "wasm", "component": "plugin.wasm"},
        "engines": {"mortise": if rng.u8(..10) == 0 { "^99" } else { "*" }},
        "dependencies": Value::from_iter(dependencies),
        "provides": some(rng, 1, |rng| pick(rng, &IDS)),
        "permissions": {
            "storage": rng.bool(),
            "http": some(rng, 2, |rng| pick(rng, &ORIGINS)),
            "privateHttp": some(rng, 1, |rng| pick(rng, &ORIGINS)),
            "folders": some(rng, 1, |rng| json!({"path": "/reports", "write": rng.bool()})),
        },
        "contributes": {
            "tools": some(rng, 2, tool),
            "contributionPoints": [{"id": format!("{id}/p"), "schema": schema, "toolsAt": "/tools"}],
            "contributions": some(rng, 4, |rng| json!({
                "point": format!("{}/p", pick(rng, &IDS)),
                "data": {"n": rng.u8(..10), "tools": some(rng, 1, tool)},
            })),
        },
    })
}

pub fn package(folder: &str, text: String) -> Arc<Package> {
    Arc::new(Package::read(Location::Folder(folder.into()), Source::new(folder, text)))
}

#[derive(Clone, Default)]
pub struct World {
    pub packages: Vec<Arc<Package>>,
    pub choices: Choices,
}

impl World {
    pub fn random(rng: &mut Rng) -> Self {
        let mut world = Self::default();
        for index in 0..rng.usize(2..8) {
            let (label, folder) = (index.to_string(), index.to_string().into());
            let location =
                if rng.u8(..3) == 0 { Location::Installed { label, folder } } else { Location::Folder(folder) };
            let package = Arc::new(Package::read(location, Source::new("manifest.json", manifest(rng).to_string())));
            // Approvals go by id, so they may well be those of another manifest.
            let asked = self::package("", manifest(rng).to_string()).asked_rights();
            let approved = asked.into_iter().chain(package.asked_rights()).filter(|_| rng.bool()).collect();
            world.choices.approved.insert(package.id().clone(), approved);
            world.choices.disabled.extend((rng.u8(..8) == 0).then(|| package.id().clone()));
            world.packages.push(package);
        }
        world
    }

    pub fn resolve(&self) -> Registry {
        self.resolve_after(&Registry::default(), 50)
    }

    pub fn resolve_after(&self, previous: &Registry, name_length: usize) -> Registry {
        let (policy, discoveries) = (&HostPolicy { name_length, ..HostPolicy::default() }, &Default::default());
        resolve(self.packages.iter().cloned(), Conditions { choices: &self.choices, previous, policy, discoveries })
    }
}
