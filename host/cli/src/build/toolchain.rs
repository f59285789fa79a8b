use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use super::programs;

/// With the first, Rust's `std` reaches WASI too. With either, the SDK does.
const TARGETS: [&str; 2] = ["wasm32-wasip2", "wasm32-unknown-unknown"];

/// A Rust toolchain that can build for WebAssembly.
pub struct Toolchain {
    pub target: &'static str,
    pub sysroot: PathBuf,
    /// `PATH`, with this toolchain first.
    search_path: OsString,
}

impl Toolchain {
    /// The one that `MORTISE_GUEST_TOOLCHAIN` names, or else the one on `PATH`, or else the one in the user's cache.
    pub fn find(folder: &Path) -> Result<Self> {
        let prefixes = match env::var_os("MORTISE_GUEST_TOOLCHAIN") {
            Some(prefix) => vec![Some(prefix.into())],
            None => vec![None, cached_prefix()],
        };
        prefixes.into_iter().find_map(|prefix| Self::probe(prefix, folder)).with_context(|| {
            format!(
                "no Rust toolchain here can build for WebAssembly. Run\n  rustup target add wasm32-wasip2\nor\n  \
                 micromamba create -y -p {} -c conda-forge rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0",
                cached_prefix().unwrap_or_default().display()
            )
        })
    }

    fn probe(prefix: Option<PathBuf>, folder: &Path) -> Option<Self> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders = prefix.map(|prefix| prefix.join("bin")).into_iter().chain(env::split_paths(&inherited));
        let search_path = env::join_paths(folders).ok()?;
        let mut rustc = Command::new("rustc");
        let printed = rustc.args(["--print", "sysroot"]).env("PATH", &search_path).current_dir(folder).output().ok()?;
        let sysroot = PathBuf::from(String::from_utf8(printed.stdout).ok()?.trim());
        let target = TARGETS.into_iter().find(|target| sysroot.join("lib/rustlib").join(target).is_dir())?;
        Some(Self { target, sysroot, search_path })
    }

    pub fn cargo(&self) -> Command {
        let mut cargo = Command::new("cargo");
        cargo.env("PATH", &self.search_path);
        cargo
    }
}

fn cached_prefix() -> Option<PathBuf> {
    Some(programs::cache()?.join("guest-rust"))
}
