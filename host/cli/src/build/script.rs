//! What Python and JavaScript have in common: an SDK from the binary, and a toolchain that takes a WIT world.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail};

use crate::new;

/// In a plugin, and in its template.
const SDK_FOLDER: &str = ".mortise";
/// Only the plugin's code can tell whether it serves HTTP. Each SDK stops the build with these words if it does.
const WANTS_HANDLER: &str = "the plugin needs the world with a handler";

/// Makes the plugin's copy of the SDK the one that this binary has, and returns where it is.
pub fn refresh_sdk(folder: &Path, template: &str) -> Result<PathBuf> {
    let embedded = new::TEMPLATES.get_dir(Path::new(template).join(SDK_FOLDER)).context("the binary has no SDK")?;
    let target = |file: &include_dir::File| folder.join(new::target_path(file));
    let (files, sdk) = (new::files(embedded), folder.join(SDK_FOLDER).join("sdk"));
    if !files.iter().all(|file| fs::read(target(file)).is_ok_and(|content| content == file.contents())) {
        // If it is there and stays, creating its files says so.
        let _ = fs::remove_dir_all(&sdk);
        for (file, path) in files.iter().map(|file| (file, target(file))) {
            new::create(&path, file.contents()).with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    Ok(std::path::absolute(sdk)?)
}

/// Runs the command for a world and an output file. `explain` picks from its errors what the author needs.
pub fn componentize(
    source: &Path,
    command: impl Fn(&str, &Path) -> Command,
    explain: impl Fn(&str) -> String,
) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir()?;
    let component = scratch.path().join("plugin.wasm");
    let run = |world| -> Result<_> {
        let output = command(world, &component).env("RUST_BACKTRACE", "0").output();
        let output = output.context("cannot run the toolchain")?;
        Ok((output.status.success(), String::from_utf8_lossy(&output.stderr).into_owned()))
    };
    eprintln!("Making a component of {}", source.display());
    let (succeeded, printed) = match run("plain")? {
        (false, printed) if printed.contains(WANTS_HANDLER) => run("with-handler")?,
        other => other,
    };
    if !succeeded {
        let cause = host_call_at_build(&printed).unwrap_or_else(|| explain(&printed));
        bail!("cannot build {}:\n{}", source.display(), cause.trim());
    }
    eprint!("{}", explain(&printed));
    fs::read(component).context("the toolchain wrote no component")
}

/// Both toolchains report this with a trace of the interpreter's own functions, which is of no use to an author.
fn host_call_at_build(printed: &str) -> Option<String> {
    let (_, trap) = printed.split_once("wasm backtrace")?;
    let interface = trap.find("mortise:plugin/").or(trap.find("wasi:http/"))?;
    let called = trap[interface..].split(['@', '\n']).next()?;
    Some(format!("it uses {called} at the top of a module, which the build runs; the host is there only inside a tool"))
}
