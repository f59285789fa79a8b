use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use super::{
    fuse::fuse,
    programs::{self, Program, quoted},
    script,
};

/// Its minor releases rename what the SDK imports.
const COMPONENTIZE: Program = Program { name: "componentize-py", versions: "~0.25.1" };
const REQUIREMENT: &str = "componentize-py==0.25.1";
const PROGRAMS: &str = if cfg!(windows) { "Scripts" } else { "bin" };

pub fn compile(folder: &Path, source: &str) -> Result<Vec<u8>> {
    let environment = virtual_environment(folder)?;
    let shared = programs::cache().unwrap_or_default().join("guest-python");
    let pip = shared.join(PROGRAMS).join("pip");
    let remedy = format!("python3 -m venv {} && {} install {REQUIREMENT}", quoted(&shared), quoted(&pip));
    let own = environment.iter().map(|environment| COMPONENTIZE.within(&environment.join(PROGRAMS))).collect();
    let program =
        COMPONENTIZE.find(own, COMPONENTIZE.within(&shared.join(PROGRAMS)), |file| Command::new(file), &remedy)?;
    let sdk = script::refresh_sdk(folder, "python")?;

    // With no environment named, it would search whichever Python is on PATH, and so depend on the machine.
    let empty = tempfile::tempdir()?;
    std::fs::create_dir_all(empty.path().join("lib/site-packages"))?;
    let command = |world: &str, output: &Path| {
        let mut command = Command::new(&program);
        command.env("VIRTUAL_ENV", environment.as_deref().unwrap_or(empty.path())).current_dir(folder);
        command.args(["--quiet", "--world", world, "--wit-path"]).arg(sdk.join("wit"));
        command.args(["componentize", "mortise_sdk._component", "--output"]).arg(output);
        command.arg("--python-path").arg(&sdk).args(["--python-path", "."]);
        command
    };
    let component = script::componentize(&folder.join(source), command, authors_traceback)?;
    // A package with native code may bring a library of another make.
    Ok(fuse(&component).unwrap_or_else(|cause| {
        eprintln!("warning: calls will be slower, since the component's libraries cannot be linked into one: {cause}");
        component
    }))
}

/// The plugin's own, or else the active one. Its packages can be imported.
fn virtual_environment(folder: &Path) -> Result<Option<PathBuf>> {
    let own = [".venv", "venv"].map(|name| folder.join(name)).into_iter().find(|path| path.join("pyvenv.cfg").exists());
    let active = || env::var_os("VIRTUAL_ENV").filter(|path| !path.is_empty()).map(PathBuf::from);
    Ok(own.or_else(active).map(std::path::absolute).transpose()?)
}

/// Leaves out the frames of the toolchain and the SDK. The plugin's folder is mounted at `/1`, and the SDK at `/0`.
fn authors_traceback(printed: &str) -> String {
    let printed = printed.split_once("AssertionError: ").map_or(printed, |(_, inner)| inner);
    if let Some((_, message)) = printed.split_once("\nmortise_sdk._errors.Error: ") {
        return message.lines().next().unwrap_or_default().into();
    }
    let has_traceback = printed.contains("Traceback (most recent call last):");
    let printed = printed.rsplit_once("\nCaused by:").filter(|_| has_traceback).map_or(printed, |(before, _)| before);
    let mut hidden = false;
    let shown = printed.lines().filter(|line| {
        if !line.starts_with("    ") {
            hidden = ["/0/", "/python/importlib/"].iter().any(|path| line.starts_with(&format!("  File \"{path}")));
        }
        !hidden
    });
    shown.map(|line| line.replacen("  File \"/1/", "  File \"", 1) + "\n").collect()
}
