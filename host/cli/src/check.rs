use std::path::Path;

use anyhow::Result;
use mortise_runtime::{Config, Error};

use crate::print;

pub async fn run(config: &Config, path: &Path, json: bool) -> Result<bool> {
    let report = match mortise_runtime::check(path, config).await {
        // For this command, a path that holds no plugin is a finding.
        Err(error @ (Error::NoPlugins(_) | Error::PluginFolder(..))) => {
            eprintln!("error: {error}");
            return Ok(false);
        }
        other => other?,
    };
    let plugins = report.len();
    let mut problems: Vec<_> = report.into_iter().flat_map(|(_, problems)| problems).collect();
    let here = std::env::current_dir()?;
    for problem in &mut problems {
        if let Ok(relative) = Path::new(&problem.file).strip_prefix(&here) {
            problem.file = relative.display().to_string();
        }
    }

    let errors = problems.iter().filter(|problem| problem.is_error()).count();
    if json {
        print(serde_json::to_string_pretty(&problems)?)?;
    } else {
        problems.iter().try_for_each(print)?;
        let [plugins, errors, warnings] =
            [(plugins, "plugin"), (errors, "error"), (problems.len() - errors, "warning")]
                .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
        print(format_args!("Checked {plugins}: {errors}, {warnings}"))?;
    }
    Ok(errors == 0)
}
