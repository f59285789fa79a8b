//! Runs each target on its seeds, which include every input that once failed, and on seeded changes to them.

use std::{fs, panic::catch_unwind, path::Path};

use fastrand::Rng;
use fuzz_targets::TARGETS;

const CHANGES: u64 = 40;

fn changed(mut input: Vec<u8>, rng: &mut Rng) -> Vec<u8> {
    let start = rng.usize(..=input.len());
    let end = input.len().min(start + rng.usize(..4));
    input.splice(start..end, (0..rng.usize(..3)).map(|_| rng.u8(..)).collect::<Vec<_>>());
    input
}

#[test]
fn every_target_holds_on_its_seeds() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds");
    assert_eq!(folder.read_dir().unwrap().count(), TARGETS.len());
    for (name, target) in TARGETS {
        for path in folder.join(name).read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let seed = fs::read(&path).unwrap();
            let variants = (0..CHANGES).map(|number| changed(seed.clone(), &mut Rng::with_seed(number)));
            for input in [seed.clone()].into_iter().chain(variants) {
                assert!(catch_unwind(|| target(&input)).is_ok(), "{path:?} as \"{}\"", input.escape_ascii());
            }
        }
    }
}
