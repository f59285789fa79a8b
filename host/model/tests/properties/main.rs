//! Seeded property tests. A failure names its seed.

mod callers;
mod manifests;
mod names;
mod resolution;
mod rights;
mod world;

fn for_seeds(count: u64, property: impl Fn(&mut fastrand::Rng) + std::panic::RefUnwindSafe) {
    for seed in 0..count {
        let outcome = std::panic::catch_unwind(|| property(&mut fastrand::Rng::with_seed(seed)));
        assert!(outcome.is_ok(), "the property fails with seed {seed}");
    }
}
