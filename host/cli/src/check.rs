use std::path::Path;

use anyhow::Result;
use mortise_runtime::{
    Config, Error,
    model::{Diagnostic, Source, advice::vague_description, manifest::FILE_NAME},
};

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
    let mut problems: Vec<_> = Vec::new();
    for (plugin, mut own) in checked {
        if !own.iter().any(Diagnostic::is_error) {
            own.extend(vague_skills(&plugin.package.source));
            own.sort();
        }
        problems.extend(own);
    }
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

/// The runtime advises on tools, but does not know what a skill is.
fn vague_skills(source: &Source) -> Vec<Diagnostic> {
    // The manifest of an imported folder is generated, so it has no lines to point at.
    let manifest = source.parse().ok().filter(|_| source.file.ends_with(FILE_NAME)).unwrap_or_default();
    let contributions = manifest["contributes"]["contributions"].as_array().into_iter().flatten().enumerate();
    let skills = contributions.filter(|(_, it)| it["point"].as_str().is_some_and(|point| point.ends_with("/skills")));
    let advice = skills.filter_map(|(index, skill)| {
        let (id, description) = (skill["data"]["id"].as_str()?, skill["data"]["description"].as_str()?);
        vague_description(id, description, source, &format!("/contributes/contributions/{index}/data/description"))
    });
    advice.collect()
}
