//! Finds the programs that build guests.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, anyhow};
use semver::{Version, VersionReq};

/// Where toolchains are kept for all of a user's plugins.
pub fn cache() -> Option<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".cache")))?;
    Some(cache.join("mortise"))
}

/// A program, in the versions that the SDK is known to work with.
pub struct Program {
    pub name: &'static str,
    pub versions: &'static str,
}

impl Program {
    pub fn within(&self, folder: &Path) -> PathBuf {
        folder.join(self.name).with_extension(env::consts::EXE_EXTENSION)
    }

    /// The first that fits, of the files `before`, those on `PATH`, and `after`. `launch` says how to start one.
    pub fn find(
        &self,
        before: Vec<PathBuf>,
        after: PathBuf,
        launch: impl Fn(&Path) -> Command,
        remedy: &str,
    ) -> Result<PathBuf> {
        let Self { name, versions } = self;
        let wanted = VersionReq::parse(versions)?;
        let path = env::var_os("PATH").unwrap_or_default();
        let on_path = env::split_paths(&path).map(|folder| self.within(&folder));
        let mut unfit = None;
        for file in before.into_iter().chain(on_path).chain([after]).filter(|file| file.is_file()) {
            match version(launch(&file)) {
                Some(version) if wanted.matches(&version) => return Ok(std::path::absolute(file)?),
                Some(version) => unfit.get_or_insert(format!("{} is version {version}", file.display())),
                None => unfit.get_or_insert(format!("{} does not run", file.display())),
            };
        }
        let problem = unfit.unwrap_or_else(|| "it is not installed".into());
        Err(anyhow!("this plugin needs {name} {versions}, but {problem}. Run\n  {remedy}"))
    }
}

fn version(mut program: Command) -> Option<Version> {
    let printed = String::from_utf8(program.arg("--version").output().ok()?.stdout).ok()?;
    printed.split_whitespace().last()?.trim_start_matches('v').parse().ok()
}

/// A path as one word of a shell command.
pub fn quoted(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
