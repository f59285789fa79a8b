//! What `mortise check` and `mortise build` need from the host.

use std::{path::Path, sync::Arc};

use mortise_egress::Egress;
use mortise_model::{
    Caller, Choices, Conditions, Diagnostic, Digest, Effect, Plugin, Registry, Rights, advice::advise, resolve,
};
use mortise_sandbox::{CodeCache, Sandbox, SandboxError};
use tokio::time::Instant;

use crate::{
    Config, Error, Runtime,
    admission::Lane,
    contributed_files,
    launch::Launch,
    loading::{Reader, Scan},
};

/// Loads the plugins at `path` beside those of `config`, and returns each with all of its problems and advice.
///
/// It compiles and links their components but runs nothing. Of the data folder it uses only a given `code_cache`.
pub async fn check(path: &Path, config: &Config) -> Result<Vec<(Arc<Plugin>, Vec<Diagnostic>)>, Error> {
    let roots: Vec<_> = [path.to_owned()].into_iter().chain(config.plugins.iter().cloned()).collect();
    let reader = Reader::new(&roots, config, code_cache(config))?.guarding(config.data.canonicalize());
    let mut scan = reader.scan(&Scan::default());
    let mut subjects = reader.locations_under(0);
    let parts = subjects.iter().filter_map(|at| scan.get(at)).flat_map(|loaded| &loaded.parts);
    subjects.extend(parts.map(|part| part.package.location.clone()).collect::<Vec<_>>());
    if subjects.is_empty() {
        return Err(Error::NoPlugins(path.into()));
    }
    // The source of a bundled plugin is that plugin, not a rival for its id.
    let texts: Vec<_> = subjects.iter().filter_map(|at| Some(scan.get(at)?.package.source.text.clone())).collect();
    scan.retain(|_, loaded| !(loaded.package.is_bundled() && texts.contains(&loaded.package.source.text)));

    let packages = || scan.values().map(|loaded| loaded.package.clone());
    let approved = packages().map(|package| (package.id().clone(), package.asked_rights())).collect();
    let choices = Choices { approved, ..Choices::default() };
    let conditions = Conditions {
        choices: &choices,
        previous: &Registry::default(),
        policy: &config.policy(),
        discoveries: &Default::default(),
    };
    let registry = resolve(packages(), conditions);

    let sandbox = Sandbox::new(&config.limits, 1, 1, Egress::default())?;
    let mut report = Vec::new();
    for plugin in registry.plugins.iter().filter(|plugin| subjects.contains(&plugin.package.location)) {
        let package = &plugin.package;
        let mut problems = registry.problems_at(&package.location).to_vec();
        if let Some(component) = &scan[&package.location].component
            && component.program(&sandbox).await.is_err()
        {
            problems.extend(component.problem(package));
        }
        if plugin.is_active() {
            problems.extend(contributed_files::missing(&registry, package, &scan[&package.location].files));
        }
        // Advice on a plugin that does not load would bury the errors, and rest on the parts that were left out.
        if !problems.iter().any(Diagnostic::is_error) {
            let component = scan[&package.location].component.as_ref();
            problems.extend(advise(&registry, plugin, component.map(|component| component.exports.capabilities)));
        }
        problems.sort();
        report.push((plugin.clone(), problems));
    }
    Ok(report)
}

/// Without it, checks and builds only take longer.
fn code_cache(config: &Config) -> Option<CodeCache> {
    CodeCache::open(config.code_cache.clone()?).ok()
}

impl Runtime {
    /// Asks a component, in a sandbox with no rights, for the JSON declarations of its tools. It blocks to compile,
    /// and leaves the code in the `code_cache` of `config`.
    pub async fn describe(&self, component: &[u8], config: &Config) -> Result<String, Error> {
        let program =
            self.sandbox().prepare(Digest::of(component), code_cache(config).as_ref(), || Ok(component.into()))?;
        let rights = Rights { plugin: Arc::new(Plugin::stand_in([].into())), effect: Effect::Readonly };
        let (runtime, caller, source) = (self.clone(), Caller::user("build"), "describe".into());
        let launch = Box::new(Launch {
            runtime,
            snapshot: Arc::default(),
            rights,
            caller,
            lane: Lane::TOOL,
            source,
            exchange: Default::default(),
            lineage: Default::default(),
        });
        let invocation = launch.into_invocation((Box::new(()), Instant::now() + self.limits().time()));
        let outcome = self.sandbox().describe(&program, invocation).await;
        Ok(outcome.result.map_err(|fault| SandboxError(fault.to_string()))?)
    }
}
