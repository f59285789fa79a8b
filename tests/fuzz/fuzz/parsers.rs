//! Fuzzes the target that `FUZZ_TARGET` names. One program serves them all, so that it is linked only once.

#![no_main]

use std::sync::LazyLock;

use fuzz_targets::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let wanted = std::env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|(name, _)| *name == wanted).expect("FUZZ_TARGET names a folder in tests/fuzz/seeds").1
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));
