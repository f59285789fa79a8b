use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    for_seeds,
    world::{World, manifest, package, pick},
};

/// Reads and resolves `text`, and checks that every problem is placed and explained.
fn assert_readable(text: String) {
    let lines = text.split('\n').count();
    let package = package("plugin", text);
    assert!(package.loadable || package.problems.iter().any(|problem| problem.is_error()));
    let registry = World { packages: vec![package.clone()], ..World::default() }.resolve();
    for problem in registry.problems.values().flatten() {
        assert!((1..=lines).contains(&problem.line) && problem.column > 0 && !problem.help.is_empty(), "{problem}");
        // That advice means that a fault got past the checks which can place it.
        assert!(!problem.help.contains("mortise schema"), "{problem}\n{}", package.source.text);
    }
}

fn mutate(rng: &mut Rng, value: &mut Value) {
    let keys = ["0", "", "a/b~", "Id", "tool", "kind", "$ref", "oneOf", "inputSchema", "outputSchema", "alias", "查询"];
    let odd = json!([null, true, -1, 1.5, "", "#", "A_B", "查询", [], [null], [[]], {}, {"0": {}}, {"$ref": "#"}]);
    let odd = pick(rng, odd.as_array().unwrap());
    match (rng.u8(..10), value) {
        (0, Value::Object(object)) => drop(object.insert(pick(rng, &keys).into(), odd)),
        (1, Value::Object(object)) => object.retain(|_, _| rng.u8(..4) > 0),
        (3.., Value::Object(object)) if !object.is_empty() => {
            let index = rng.usize(..object.len());
            mutate(rng, object.values_mut().nth(index).unwrap());
        }
        (2.., Value::Array(items)) if !items.is_empty() => {
            let index = rng.usize(..items.len());
            mutate(rng, &mut items[index]);
        }
        (_, value) => *value = odd,
    }
}

#[test]
fn any_json_is_read_and_explained() {
    for_seeds(3_000, |rng| {
        let mut value = manifest(rng);
        for _ in 0..rng.usize(1..6) {
            let part = pick(rng, &["", "/contributes", "/permissions"]);
            value.pointer_mut(part).into_iter().for_each(|part| mutate(rng, part));
        }
        assert_readable(format!("{value:#}"));
    });
}

#[test]
fn any_text_is_read_and_explained() {
    for_seeds(2_000, |rng| {
        let mut text = format!("{:#}", manifest(rng));
        for _ in 0..rng.usize(1..3) {
            let start = text.floor_char_boundary(rng.usize(..=text.len()));
            let end = text.floor_char_boundary(start + pick(rng, &[0, 0, 1, 5, 10_000]));
            let pieces = ["", "\"", "\\", "\\ud800", "\r", "\n", "\0", "“", "查", ",", "}", "[", "//", "/*", "1e999"];
            text.replace_range(start..end, pick(rng, &pieces));
        }
        assert_readable(text);
    });
}
