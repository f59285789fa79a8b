use std::{
    any::{Any, TypeId},
    borrow::Cow,
    collections::{BTreeMap, HashMap},
    io,
    sync::{Arc, OnceLock},
};

use mortise_model::{Contribution, Diagnostic, Limits, Location, Plugin, PluginId, Registry};
use parking_lot::Mutex;

use crate::{
    Definition, Error, Files, LogLine, Minute,
    admission::{Gate, Rate},
    component::Component,
    contributed_files,
    installed::Installed,
    log::PluginLog,
    managed::Managed,
    metrics::Meters,
    services::{Memo, Throttle},
    stats::Stats,
};

/// One version of everything that the host serves. A call keeps the snapshot that it started on.
#[derive(Default)]
pub struct Snapshot {
    pub registry: Registry,
    pub(crate) components: HashMap<PluginId, Arc<Component>>,
    pub(crate) activity: HashMap<PluginId, Arc<Activity>>,
    pub(crate) files: HashMap<PluginId, Files>,
    pub(crate) managed: HashMap<PluginId, Arc<Managed>>,
    pub(crate) installed: Arc<Installed>,
    pub(crate) memos: HashMap<PluginId, Memo>,
    /// Why the files now in these folders are not the version being served.
    pub(crate) refused_edits: BTreeMap<Location, Vec<Diagnostic>>,
    pub(crate) derived: Mutex<HashMap<TypeId, Arc<Derived>>>,
}

type Derived = OnceLock<Arc<dyn Any + Send + Sync>>;

/// What a plugin keeps from one of its versions to the next.
pub(crate) struct Activity {
    pub gate: Gate,
    pub log: PluginLog,
    pub throttle: Throttle,
    pub stats: Stats,
    pub meters: Meters,
    pub rate: Rate,
}

impl Activity {
    pub fn new(organisation: &str, limits: &Limits) -> Self {
        let (throttle, stats, meters) = Default::default();
        let (gate, rate) = (Gate::for_plugin(limits), Rate::new("plugin-rate", limits.plugin_rate));
        Self { gate, log: PluginLog::new(organisation), throttle, stats, meters, rate }
    }
}

impl Snapshot {
    /// The one `T` of this snapshot, such as an index. `make` runs the first time that it is asked for.
    pub fn derived<T: Any + Send + Sync>(&self, make: impl FnOnce(&Self) -> T) -> Arc<T> {
        let slot = self.derived.lock().entry(TypeId::of::<T>()).or_default().clone();
        slot.get_or_init(|| Arc::new(make(self))).clone().downcast().expect("it is kept under its own type")
    }

    /// The plugin with this id, whether it is running or not.
    pub fn plugin(&self, id: &str) -> Result<&Arc<Plugin>, Error> {
        let failed =
            || self.registry.plugins.iter().find(|plugin| plugin.package.identified && plugin.id().as_str() == id);
        self.registry.plugin(id).or_else(failed).ok_or_else(|| Error::UnknownPlugin(id.into()))
    }

    /// The accepted contributions to a point, by contributor. A point that is not open has none.
    pub fn contributions(&self, point: &str) -> &[Contribution] {
        point.parse().ok().and_then(|id| self.registry.point(&id)).map_or(&[], |point| &point.accepted)
    }

    /// `None` unless the API made the plugin.
    pub fn definition(&self, plugin: &Plugin) -> Option<&Definition> {
        let Location::Managed(id) = &plugin.package.location else { return None };
        Some(&self.managed.get(id)?.definition)
    }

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
        let files = self.files.get(plugin.id()).filter(|_| plugin.is_active());
        let missing = files.into_iter().flat_map(|files| contributed_files::missing(&self.registry, package, files));
        own.chain(component.and_then(|component| component.problem(package))).chain(missing).collect()
    }

    /// Whether the plugin is enabled and loaded, and its component has not turned out to be unusable.
    pub fn is_healthy(&self, plugin: &Plugin) -> bool {
        plugin.is_active()
            && self.components.get(plugin.id()).is_none_or(|found| found.problem(&plugin.package).is_none())
    }

    /// A file in the folder that an active plugin's `routes.files` names. It blocks.
    pub fn static_file(&self, plugin: &Plugin, path: &str) -> io::Result<Cow<'static, [u8]>> {
        let (folder, path) = (plugin.package.manifest.routes.files.as_deref(), Files::normalise(path)?);
        let folder = folder.filter(|_| Files::is_visible(&path)).ok_or(io::ErrorKind::NotFound)?;
        self.files[plugin.id()].serve(&Files::normalise(folder)?.join(path))
    }

    /// The plugin's tool calls in each minute of the last hour, oldest first.
    pub fn stats(&self, plugin: &Plugin) -> Vec<Minute> {
        self.activity.get(plugin.id()).map_or_else(|| Stats::default().minutes(), |activity| activity.stats.minutes())
    }

    /// The plugin's most recent log lines, oldest first.
    pub fn log(&self, plugin: &Plugin) -> Vec<LogLine> {
        self.activity.get(plugin.id()).map(|activity| activity.log.lines()).unwrap_or_default()
    }
}
