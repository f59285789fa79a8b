use std::{
    collections::{BTreeSet, HashMap},
    fs, io,
    path::Path,
    sync::Arc,
};

use mortise_egress::Egress;
use mortise_model::{Limits, Plugin, Right, Tool};
use mortise_sandbox::{CodeCache, Sandbox};
use mortise_store::Store;
use serde_json::{Map, Value};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Approvals, Bulletin, Config, Error, Satellite, Snapshot, Vault,
    admission::{Gate, LANES},
    loading::{Reader, Reconciler, follow_changes},
    stored_key,
};

/// A running host. Clones share it, and it stops when the last one is dropped.
#[derive(Clone)]
pub struct Runtime(Arc<Shared>);

struct Shared {
    limits: Limits,
    store: Store,
    sandbox: Arc<Sandbox>,
    gate: Gate,
    approvals: Approvals,
    satellites: HashMap<String, Arc<dyn Satellite>>,
    reconciler: Arc<Reconciler>,
    _follower: Option<AbortOnDropHandle<()>>,
}

impl Runtime {
    /// Returns once the first registry is built. It compiles nothing, and a bad plugin does not make it fail.
    pub async fn start(config: Config) -> Result<Self, Error> {
        let unusable = |error| Error::DataFolder(config.data.clone(), error);
        let cache = CodeCache::open(config.data.join("cache")).map_err(unusable)?;
        let limits = config.limits.clone();
        let building = tokio::task::spawn_blocking({
            let limits = limits.clone();
            move || Sandbox::new(&limits, limits.concurrency * LANES, Egress::default())
        });
        let store = {
            let _lock = lock(&config.data).map_err(unusable)?;
            match &config.database {
                Some(url) => Store::open_url(url).await?,
                None => Store::open_file(&config.data.join("mortise.db")).await?,
            }
        };
        let sandbox = building.await.expect("building the sandbox does not panic")?;

        let private = [config.data.as_path(), store.file()].map(Path::canonicalize);
        let private = private.into_iter().collect::<io::Result<_>>().map_err(unusable)?;
        let reader = Reader::new(&config.plugins, &config, Some(cache.clone()), private)?;
        let key =
            config.secret_key.clone().map_or_else(|| stored_key(&config.data, "secret-key"), Ok).map_err(unusable)?;
        let reconciler = Reconciler::start(reader, store.clone(), Vault::new(&key), sandbox.clone(), &config).await?;
        let follower = config.watch.then(|| {
            tokio::task::spawn_blocking(move || cache.prune());
            AbortOnDropHandle::new(tokio::spawn(follow_changes(reconciler.clone())))
        });
        let gate = Gate::for_host(&limits);
        Ok(Self(Arc::new(Shared {
            limits,
            store,
            sandbox,
            gate,
            approvals: Approvals::default(),
            satellites: config.satellites,
            reconciler,
            _follower: follower,
        })))
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.0.reconciler.current.load_full()
    }

    /// Is marked as changed whenever a new snapshot has replaced the last.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.0.reconciler.changes.subscribe()
    }

    /// Takes in at once what other processes have changed in the database.
    pub async fn catch_up(&self) -> Result<(), Error> {
        self.0.reconciler.apply_choices().await
    }

    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// The plugin with this id, whether it is running or not.
    pub fn plugin(&self, id: &str) -> Result<Arc<Plugin>, Error> {
        self.snapshot().plugin(id).cloned()
    }

    /// Stores the switch. It is in force when this returns.
    pub async fn set_enabled(&self, plugin: &Plugin, enabled: bool) -> Result<(), Error> {
        self.0.store.set_enabled(plugin.id(), enabled).await?;
        self.0.reconciler.apply_choices().await
    }

    /// Stores a switch that overrides the tool's declaration. It is in force when this returns.
    pub async fn set_tool_enabled(&self, tool: &Tool, enabled: bool) -> Result<(), Error> {
        self.0.store.set_tool_enabled(tool.plugin.id(), &tool.id, enabled).await?;
        self.0.reconciler.apply_choices().await
    }

    /// Replaces what is approved for `plugin`. It is in force for calls that start after this returns.
    pub async fn approve(&self, plugin: &Plugin, rights: &BTreeSet<Right>) -> Result<(), Error> {
        if plugin.package.is_bundled() {
            return Err(Error::Bundled(plugin.id().clone()));
        }
        if let Some(extra) = rights.iter().find(|right| !plugin.can_be_granted(right)) {
            return Err(Error::NotAsked(plugin.id().clone(), extra.clone()));
        }
        let withdraws_address =
            plugin.granted.difference(rights).any(Right::is_address) && rights.is_subset(&plugin.granted);
        if withdraws_address && self.snapshot().definition(plugin).is_some() {
            return Err(Error::Refused(
                "giving a plugin an address approves it; edit or disable the plugin instead".into(),
            ));
        }
        self.0.store.set_approved(plugin.id(), rights).await?;
        self.0.reconciler.apply_choices().await
    }

    /// What an operator has set for `plugin`, without the secrets.
    pub async fn settings(&self, plugin: &Plugin) -> Map<String, Value> {
        self.0.reconciler.stored_settings(plugin.id()).await.values
    }

    /// Replaces the settings. A secret that is left out is kept, and one that is null or empty is cleared.
    pub async fn set_settings(&self, plugin: &Plugin, values: Map<String, Value>) -> Result<(), Error> {
        self.0.reconciler.set_settings(plugin, values).await
    }

    pub fn approvals(&self) -> &Approvals {
        &self.0.approvals
    }

    pub fn bulletin(&self) -> &Bulletin {
        &self.0.reconciler.bulletin
    }

    pub fn vault(&self) -> &Vault {
        &self.0.reconciler.vault
    }

    pub(crate) fn egress(&self) -> &Egress {
        self.0.sandbox.egress()
    }

    pub(crate) fn satellite(&self, name: &str) -> Option<&dyn Satellite> {
        self.0.satellites.get(name).map(Arc::as_ref)
    }

    pub(crate) fn reconciler(&self) -> &Reconciler {
        &self.0.reconciler
    }

    pub(crate) fn store(&self) -> &Store {
        &self.0.store
    }

    pub(crate) fn sandbox(&self) -> &Arc<Sandbox> {
        &self.0.sandbox
    }

    pub(crate) fn gate(&self) -> &Gate {
        &self.0.gate
    }
}

/// Makes processes that start together take turns: SQLite does not wait when two of them set up a new file.
fn lock(data: &Path) -> io::Result<fs::File> {
    let file = fs::File::create(data.join(crate::files::DATA_LOCK))?;
    file.lock()?;
    Ok(file)
}
