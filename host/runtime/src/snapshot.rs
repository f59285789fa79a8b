use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use mortise_model::{Diagnostic, Location, Plugin, PluginId, Registry};

use crate::{LogLine, admission::Gate, component::Component, log::PluginLog};

/// One version of everything that the host serves. A call keeps the snapshot that it started on.
#[derive(Default)]
pub struct Snapshot {
    pub registry: Registry,
    pub(crate) components: HashMap<PluginId, Arc<Component>>,
    pub(crate) activity: HashMap<PluginId, Arc<Activity>>,
    /// Why the files now in these folders are not the version being served.
    pub(crate) refused_edits: BTreeMap<Location, Vec<Diagnostic>>,
}

/// What a plugin keeps from one of its versions to the next.
pub(crate) struct Activity {
    pub gate: Gate,
    pub log: PluginLog,
}

impl Snapshot {
    /// Whether an earlier version is serving because the plugin's files are broken now.
    pub fn is_stale(&self, plugin: &Plugin) -> bool {
        self.refused_edits.contains_key(&plugin.package.location)
    }

    /// What is wrong with the plugin's files as they are now.
    pub fn problems(&self, plugin: &Plugin) -> Vec<Diagnostic> {
        let package = &plugin.package;
        if let Some(problems) = self.refused_edits.get(&package.location) {
            return problems.clone();
        }
        let component = self.components.get(plugin.id()).filter(|_| plugin.is_active());
        let own = self.registry.problems_at(&package.location).iter().cloned();
        own.chain(component.and_then(|component| component.problem(package))).collect()
    }

    /// The plugin's most recent log lines, oldest first.
    pub fn log(&self, plugin: &Plugin) -> Vec<LogLine> {
        self.activity.get(plugin.id()).map(|activity| activity.log.lines()).unwrap_or_default()
    }
}
