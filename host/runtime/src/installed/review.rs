//! What installing a package would do, among the plugins that are there now.

use std::sync::Arc;

use mortise_model::{Conditions, Diagnostic, Location, Package, Plugin, PluginId, Registry, Right, Status, resolve};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Release, loading::Entry};
use crate::{Error, Runtime, Snapshot, contributed_files, loading::Loaded};

const LISTED_ERRORS: usize = 20;

/// A package, as an administrator should see it before approving it.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename = "PackageReview", rename_all = "camelCase")]
pub struct Review {
    pub outcome: Outcome,
    pub id: PluginId,
    pub version: String,
    pub name: Option<String>,
    pub description: Option<String>,
    /// The SHA-256 of the package's file.
    pub digest: String,
    /// Null if it is unsigned.
    pub publisher: Option<Signer>,
    /// The version that was installed before.
    pub replaces: Option<String>,
    /// Whether that version is a later one.
    pub downgrade: bool,
    pub rights: Vec<AskedRight>,
    /// Whether it asks for a new right, or would get data that another plugin left under its id.
    pub needs_approval: bool,
    pub warnings: Vec<String>,
    /// The ids that the installed version does not hold.
    #[serde(skip)]
    pub(super) new_ids: Vec<PluginId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename = "PackageOutcome", rename_all = "lowercase")]
pub enum Outcome {
    /// Nothing was stored.
    Reviewed,
    Installed,
    /// This very package is serving already.
    Unchanged,
    /// It is stored, and the installed version serves until it is approved.
    Waiting,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Signer {
    pub key: String,
    /// What the organisation calls this key, if it trusts it.
    pub name: Option<String>,
    pub trusted: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AskedRight {
    /// A package with several MCP servers has a plugin for each.
    pub plugin: PluginId,
    pub right: Right,
    /// Whether the installed version does not ask for it.
    pub new: bool,
}

/// Fails if the package cannot be installed, whoever approves it. Who may replace the installed one is not judged here.
pub(super) async fn review(
    runtime: &Runtime,
    snapshot: &Snapshot,
    incoming: &Arc<Loaded>,
    release: &Release,
) -> Result<Review, Error> {
    let (id, manifest) = (incoming.package.id(), &incoming.package.manifest);
    let entry = snapshot.entry(id.as_str()).ok();
    let (own, others) = split(snapshot, entry);
    for loaded in incoming.with_parts() {
        check_id(snapshot, &others, &loaded.package, id)?;
    }
    let registry = trial(runtime, snapshot, &others, incoming).await?;

    let (mut rights, mut warnings, mut new_ids, mut inherits) = (Vec::new(), Vec::new(), Vec::new(), false);
    for loaded in incoming.with_parts() {
        let plugin = at(&registry, &loaded.package.location);
        let before = own.iter().find(|before| before.id() == plugin.id());
        // Plugins may be installed in any order, but an update must not stop one that runs.
        let may_wait = before.is_none_or(|before| !before.is_active());
        let (errors, lesser) = problems(&registry, plugin, loaded).into_iter().partition::<Vec<_>, _>(|problem| {
            problem.is_error() && !(may_wait && is_unmet_dependency(plugin, problem))
        });
        refuse_errors(&errors, &loaded.package.location)?;
        warnings.extend(lesser.into_iter().take(LISTED_ERRORS).map(|problem| problem.message));
        rights.extend(plugin.asked.iter().map(|right| AskedRight {
            plugin: plugin.id().clone(),
            right: right.clone(),
            new: before.is_none_or(|before| !before.asked.contains(right)),
        }));
        if before.is_none() {
            new_ids.push(plugin.id().clone());
            if (entry.is_none() || plugin.id() != id) && runtime.store().has_data(plugin.id()).await? {
                inherits = true;
                warnings
                    .push(format!("it gets the data and settings that an earlier plugin left under {}", plugin.id()));
            }
        }
    }
    let is_stopped = |other: &&&Arc<Plugin>| {
        other.is_active() && registry.plugin(other.id().as_str()).is_none_or(|after| !after.is_active())
    };
    warnings.extend(others.iter().filter(is_stopped).map(|other| format!("{} stops running with it", other.id())));

    let trusted = runtime.publishers().await?;
    let current = entry.and_then(|entry| entry.record.installation.current.as_ref());
    Ok(Review {
        outcome: if current.is_some_and(|it| it.digest == release.digest) {
            Outcome::Unchanged
        } else {
            Outcome::Reviewed
        },
        id: id.clone(),
        version: release.version.clone(),
        name: manifest.name.clone(),
        description: manifest.description.clone(),
        digest: release.digest.clone(),
        publisher: release.publisher.clone().map(|key| {
            let name = trusted.into_iter().find(|publisher| publisher.key == key).map(|publisher| publisher.name);
            Signer { key, trusted: name.is_some(), name }
        }),
        replaces: current.map(|current| current.version.clone()),
        downgrade: own.iter().any(|before| before.id() == id && before.package.manifest.version > manifest.version),
        needs_approval: inherits || rights.iter().any(|asked| asked.new),
        rights,
        warnings,
        new_ids,
    })
}

/// The plugins that come from `entry`, and all the others.
pub(super) fn split<'a>(snapshot: &'a Snapshot, entry: Option<&Entry>) -> (Vec<&'a Arc<Plugin>>, Vec<&'a Arc<Plugin>>) {
    let own: Vec<_> = entry.into_iter().flat_map(Entry::plugins).map(|loaded| &loaded.package.location).collect();
    snapshot.registry.plugins.iter().partition(|plugin| own.contains(&&plugin.package.location))
}

fn check_id(snapshot: &Snapshot, others: &[&Arc<Plugin>], package: &Package, main: &PluginId) -> Result<(), Error> {
    let (id, answering) = (package.id(), snapshot.registry.plugin(package.id().as_str()));
    let has_it = |other: &&&Arc<Plugin>| {
        (other.package.identified && other.id() == id) || answering.is_some_and(|found| Arc::ptr_eq(found, other))
    };
    Err(Error::Conflict(match others.iter().find(has_it) {
        Some(holder) if holder.package.is_bundled() => {
            format!("the id {id} is reserved by the bundled plugin {}", holder.id())
        }
        Some(holder) => format!("the id {id} is taken by the plugin from {}", holder.package.location),
        None if id != main && snapshot.entry(id.as_str()).is_ok() => format!("the id {id} is taken by another package"),
        None => return Ok(()),
    }))
}

/// The registry in which `incoming` is enabled and has all that it asks for.
async fn trial(
    runtime: &Runtime,
    snapshot: &Snapshot,
    others: &[&Arc<Plugin>],
    incoming: &Arc<Loaded>,
) -> Result<Registry, Error> {
    let mut choices = runtime.store().choices().await?;
    let mut packages: Vec<_> = others.iter().map(|other| other.package.clone()).collect();
    for Loaded { package, .. } in incoming.with_parts().map(Arc::as_ref) {
        choices.disabled.remove(package.id());
        choices.approved.insert(package.id().clone(), package.asked_rights());
        packages.push(package.clone());
    }
    let (previous, policy) = (&snapshot.registry, &runtime.reconciler().policy);
    Ok(resolve(packages, Conditions { choices: &choices, previous, policy, discoveries: &Default::default() }))
}

pub(super) fn at<'a>(registry: &'a Registry, location: &Location) -> &'a Arc<Plugin> {
    registry.plugins.iter().find(|plugin| plugin.package.location == *location).expect("every package is resolved")
}

pub(super) fn problems(registry: &Registry, plugin: &Plugin, loaded: &Loaded) -> Vec<Diagnostic> {
    let mut problems = registry.problems_at(&plugin.package.location).to_vec();
    if plugin.is_active() {
        problems.extend(contributed_files::missing(registry, &plugin.package, &loaded.files));
    }
    problems
}

pub(super) fn is_unmet_dependency(plugin: &Plugin, problem: &Diagnostic) -> bool {
    plugin.status == Status::Blocked && !plugin.package.problems.contains(problem)
}

/// Files are named as in the package, since the folder that they were read from is about to go.
pub(super) fn refuse_errors(problems: &[Diagnostic], location: &Location) -> Result<(), Error> {
    let folder = location.folder().map(|folder| folder.display().to_string()).unwrap_or_default();
    let errors = problems.iter().filter(|problem| problem.is_error()).take(LISTED_ERRORS);
    let errors: Vec<_> = errors.map(|error| error.to_string().replacen(&folder, &location.to_string(), 1)).collect();
    if errors.is_empty() {
        Ok(())
    } else {
        Err(Error::Refused(format!("the plugin has errors:\n{}", errors.join("\n"))))
    }
}
