use std::{path::Path, process::Command};

use anyhow::Result;

use super::{
    programs::{self, Program, quoted},
    script,
};

const NODE: Program = Program { name: "node", versions: ">=20.19" };
/// The SDK's build uses the TypeScript compiler that this series depends on.
const JCO: Program = Program { name: "jco", versions: "~1.42.0" };
const PACKAGE: &str = "@bytecodealliance/jco@1.42.0";
/// Not the one in `.bin`, which pnpm, and npm on Windows, make a shell script.
const SCRIPT: &str = "node_modules/@bytecodealliance/jco/dist/jco.js";

pub fn compile(folder: &Path, source: &str) -> Result<Vec<u8>> {
    let cache = programs::cache().unwrap_or_default();
    let remedy = format!(
        "micromamba create -y -p {} -c conda-forge nodejs=22\nor install it from https://nodejs.org",
        quoted(&cache.join("node"))
    );
    let node = NODE.find(Vec::new(), NODE.within(&cache.join("node/bin")), |file| Command::new(file), &remedy)?;
    let with_node = |script: &Path| {
        let mut command = Command::new(&node);
        command.arg(script);
        command
    };

    let (real, shared) = (folder.canonicalize()?, cache.join("guest-js"));
    let remedy = format!("npm install --ignore-scripts --prefix {} {PACKAGE}", quoted(&shared));
    let own = real.ancestors().map(|above| above.join(SCRIPT)).collect();
    let jco = JCO.find(own, shared.join(SCRIPT), with_node, &remedy)?.canonicalize()?;
    let sdk = script::refresh_sdk(&real, "js")?;

    let command = |world: &str, output: &Path| {
        let mut command = with_node(&jco);
        command.arg("componentize").arg(sdk.join("src/entry.ts")).current_dir(&real);
        command.arg("--bundle-config").arg(sdk.join("build/bundle.config.ts"));
        command.arg("--wit").arg(sdk.join("wit")).args(["--world-name", world, "--out"]).arg(output);
        command.env("MORTISE_JCO", &jco).env("MORTISE_SDK", &sdk).env("MORTISE_WORLD", world);
        command.env("MORTISE_SOURCE", real.join(source)).env("NO_COLOR", "1");
        command
    };
    script::componentize(&folder.join(source), command, without_toolchain_noise)
}

/// Leaves out Node's own stack frames, and jco's notes on the SDK's WIT, which is not the author's to look after.
fn without_toolchain_noise(printed: &str) -> String {
    let is_noise = |line: &str| {
        line.starts_with("    at ")
            || line.contains(" Jco added ")
            || ["  errors: [Getter/Setter]", "}"].contains(&line)
    };
    printed.lines().filter(|line| !is_noise(line)).map(|line| format!("{line}\n")).collect()
}
