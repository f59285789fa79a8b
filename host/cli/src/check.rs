use std::path::Path;

use anyhow::Result;
use mortise_runtime::{Config, Error};

use crate::output::{counted, report, report_error};

pub async fn run(config: &Config, path: &Path) -> Result<bool> {
    let checked = match mortise_runtime::check(path, config).await {
        // For this command, a path that holds no plugin is a finding.
        Err(error @ (Error::NoPlugins(_) | Error::PluginFolder(..))) => {
            report_error(error);
            return Ok(false);
        }
        other => other?,
    };
    let plugins = checked.len();
    let mut problems: Vec<_> = checked.into_iter().flat_map(|(_, problems)| problems).collect();
    let here = std::env::current_dir()?;
    for problem in &mut problems {
        if let Ok(relative) = Path::new(&problem.file).strip_prefix(&here) {
            problem.file = relative.display().to_string();
        }
    }

    let errors = problems.iter().filter(|problem| problem.is_error()).count();
    let lines: String = problems.iter().map(|problem| format!("{problem}\n")).collect();
    let (plugins, warnings) = (counted(plugins, "plugin"), counted(problems.len() - errors, "warning"));
    report(&problems, format_args!("{lines}Checked {plugins}: {}, {warnings}", counted(errors, "error")))?;
    Ok(errors == 0)
}
