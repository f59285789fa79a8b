use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering},
    },
    time::Duration,
};

use arc_swap::ArcSwap;
use mortise_model::{
    Choices, Conditions, Discovery, HostPolicy, Limits, Location, Plugin, PluginId, Registry, Settings, Status, resolve,
};
use mortise_sandbox::Sandbox;
use mortise_store::Store;
use serde_json::{Map, Value};
use tokio::sync::{Mutex, watch};

use super::{
    Loaded, Reader, Scan,
    edits::{Selection, select},
};
use crate::{
    Config, Error, Peers, Snapshot, Vault,
    admission::Rates,
    audit::Audit,
    backends::Upstreams,
    installed::{Installed, Shelf},
    managed::{self, Managed},
    snapshot::Activity,
    tokens::Tokens,
};

/// How long a plugin must stay gone to count as removed. Editors and copy commands often delete before they write.
const ABSENCE: Duration = Duration::from_millis(200);

const SETTINGS: &str = "settings";

/// Builds each snapshot of one organisation and swaps it in.
pub(crate) struct Reconciler {
    pub current: ArcSwap<Snapshot>,
    pub changes: watch::Sender<()>,
    pub tokens: ArcSwap<Tokens>,
    pub credentials: crate::credentials::Credentials,
    pub vault: Vault,
    pub peers: Peers,
    pub bulletin: Arc<crate::Bulletin>,
    pub approvals: crate::Approvals,
    pub reader: Arc<Reader>,
    pub shelf: Shelf,
    /// Held while a package is unpacked and compiled, so that one organisation does one at a time.
    pub installing: Mutex<()>,
    pub audit: Audit,
    pub rates: Rates,
    pub upstreams: Upstreams,
    pub store: Store,
    pub sandbox: Arc<Sandbox>,
    pub limits: Limits,
    pub policy: HostPolicy,
    state: Mutex<State>,
    /// The other replicas have been told of this process's changes up to this revision.
    spread: AtomicI64,
}

#[derive(Default)]
struct State {
    latest: Arc<Scan>,
    managed: HashMap<PluginId, Arc<Managed>>,
    installed: Arc<Installed>,
    serving: Scan,
    choices: Choices,
    discoveries: HashMap<Location, Arc<Discovery>>,
    revision: Option<i64>,
}

impl State {
    fn has_reached(&self, revision: Option<i64>) -> bool {
        self.revision == revision && !self.installed.is_behind
    }
}

impl Reconciler {
    /// What `known` holds is not read again.
    pub async fn start(
        reader: Reader,
        known: Arc<Scan>,
        store: Store,
        vault: Vault,
        peers: Peers,
        sandbox: Arc<Sandbox>,
        config: &Config,
    ) -> Result<Arc<Self>, Error> {
        let this = Arc::new_cyclic(|this| Self {
            upstreams: Upstreams::new(this.clone(), config.data.clone()),
            current: ArcSwap::default(),
            changes: watch::Sender::new(()),
            tokens: ArcSwap::default(),
            credentials: Default::default(),
            vault,
            bulletin: crate::Bulletin::new(&peers),
            approvals: crate::Approvals::new(&peers),
            peers,
            audit: Audit::start(store.clone(), config),
            rates: Rates::new(&config.limits),
            policy: config.policy(),
            reader: Arc::new(reader),
            shelf: Shelf::new(&config.data),
            installing: Mutex::default(),
            store,
            sandbox,
            limits: config.limits.clone(),
            state: Mutex::default(),
            spread: AtomicI64::default(),
        });
        crate::services::share_throttles(&this);
        crate::backends::resume_for_peers(&this);
        crate::backends::follow_sign_ins(&this);
        let (latest, none) = (this.scan(known).await, HashMap::new());
        let managed = managed::load(&this.store, &this.vault, &none).await?;
        let mut installed = Arc::<Installed>::default();
        if !config.grants.is_empty() {
            installed = Arc::new(installed.reload(&this).await?);
            let stored = managed.values().map(|managed| &managed.loaded).chain(installed.plugins());
            this.grant(latest.values().chain(stored).collect(), &config.grants).await?;
        }
        *this.state.lock().await = State { latest, managed, installed, ..State::default() };
        this.apply_choices().await?;
        Ok(this)
    }

    /// For another organisation, with all that this one has read.
    pub async fn reader_without_folders(&self) -> (Reader, Arc<Scan>) {
        (self.reader.without_folders(), self.state.lock().await.latest.clone())
    }

    async fn grant(&self, loaded: Vec<&Arc<Loaded>>, ids: &[PluginId]) -> Result<(), Error> {
        // Some of what a plugin asks for depends on the points that it contributes to.
        let conditions = Conditions {
            choices: &self.store.choices().await?,
            previous: &Registry::default(),
            policy: &self.policy,
            discoveries: &HashMap::new(),
        };
        let registry = resolve(loaded.iter().map(|loaded| loaded.package.clone()), conditions);
        for id in ids {
            match registry.plugins.iter().filter(|plugin| plugin.id() == id).collect::<Vec<_>>()[..] {
                [plugin] if plugin.asked.is_subset(&plugin.granted) => {}
                [plugin] => self.store.set_approved(id, &(&plugin.asked | &plugin.granted)).await?,
                [] => {
                    tracing::warn!("nothing was granted to {id}: --grant takes the id in a manifest, and none has it")
                }
                ref named => tracing::warn!("nothing was granted to {id}: {} plugins have that id", named.len()),
            }
        }
        Ok(())
    }

    /// Takes in what operators have changed, in this process or another. This one's changes are then in force on
    /// every replica.
    pub async fn apply_choices(&self) -> Result<(), Error> {
        // Read outside the lock, so that callers do not queue behind a database that is down.
        let revision = self.store.revision().await?;
        self.reach_revision(revision).await?;
        let own = self.store.last_written().min(revision);
        if self.spread.load(Ordering::Relaxed) < own {
            self.peers.spread_change().await;
            self.spread.fetch_max(own, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Like [`Self::apply_choices`], for a caller who has just read the revision.
    pub async fn reach_revision(&self, revision: i64) -> Result<(), Error> {
        let mut state = self.state.lock().await;
        if state.has_reached(Some(revision)) { Ok(()) } else { self.refresh(&mut state).await }
    }

    async fn refresh(&self, state: &mut State) -> Result<(), Error> {
        let revision = Some(self.store.revision().await?);
        if state.has_reached(revision) {
            return Ok(());
        }
        self.vault.keyring.reload().await?;
        let (mut choices, tokens, sealed) =
            tokio::try_join!(self.store.choices(), self.store.tokens(), self.store.sealed(SETTINGS))?;
        for (id, content) in sealed {
            match self.vault.open(&format!("{SETTINGS} {id}"), content) {
                Some(settings) => drop(choices.settings.insert(id, settings)),
                None => tracing::error!(
                    "the settings of {id} were saved under another secret key; restore it, or set them again"
                ),
            }
        }
        self.credentials.reload(self).await?;
        let managed = managed::load(&self.store, &self.vault, &state.managed).await?;
        let same =
            |(id, new): (&PluginId, &Arc<Managed>)| state.managed.get(id).is_some_and(|old| Arc::ptr_eq(old, new));
        let edited = managed.len() != state.managed.len() || !managed.iter().all(same);
        self.tokens.store(Arc::new(tokens.into_iter().map(|token| (token.digest, token)).collect()));
        let installed = state.installed.reload(self).await?;
        let edited = edited || !installed.is_same(&state.installed);
        if std::mem::replace(&mut state.revision, revision).is_none() || edited || choices != state.choices {
            (state.choices, state.managed, state.installed) = (choices, managed, Arc::new(installed));
            self.publish(state);
        }
        Ok(())
    }

    /// Takes in what an MCP plugin's server lists, or with `None` forgets it.
    pub async fn apply_discovery(&self, plugin: &Location, discovery: Option<Discovery>) {
        let mut state = self.state.lock().await;
        match discovery {
            Some(discovery) => state.discoveries.insert(plugin.clone(), Arc::new(discovery)),
            None => state.discoveries.remove(plugin),
        };
        self.publish(&mut state);
    }

    pub async fn stored_settings(&self, id: &PluginId) -> Settings {
        self.state.lock().await.choices.settings.get(id).cloned().unwrap_or_default()
    }

    pub async fn set_settings(&self, plugin: &Plugin, values: Map<String, Value>) -> Result<(), Error> {
        let (mut state, id) = (self.state.lock().await, plugin.id());
        // Secrets that are left out are kept, so a save must start from the last one, in whichever process.
        loop {
            self.refresh(&mut state).await?;
            let stored = state.choices.settings.get(id);
            let next = stored.unwrap_or(&Settings::default()).replaced_by(values.clone(), &plugin.package)?;
            let sealed = self.vault.seal(&format!("{SETTINGS} {id}"), &next);
            if self.store.set_sealed_at(state.revision.unwrap_or_default(), SETTINGS, id, sealed.as_bytes()).await? {
                break;
            }
        }
        drop(state);
        self.apply_choices().await
    }

    /// Takes in what has changed on disk, and returns what is there.
    pub(super) async fn apply_files(self: &Arc<Self>) -> Arc<Scan> {
        let known = self.state.lock().await.latest.clone();
        let mut latest = self.scan(known.clone()).await;
        if known.keys().any(|location| !latest.contains_key(location)) {
            tokio::time::sleep(ABSENCE).await;
            latest = self.scan(latest).await;
        }
        let fresh = latest.iter().filter(|(at, new)| !known.get(at).is_some_and(|old| Arc::ptr_eq(old, new)));
        if fresh.clone().next().is_none() && latest.len() == known.len() {
            return known;
        }

        let mut state = self.state.lock().await;
        state.latest = latest.clone();
        self.publish(&mut state);
        let held_back = fresh.filter(|(at, new)| new.package.loadable && !Arc::ptr_eq(&state.serving[at], new));
        for component in held_back.filter_map(|(_, new)| new.component.clone()) {
            let this = self.clone();
            tokio::spawn(async move {
                // A failure stays in the component, where the next selection finds it.
                let _ = component.program(&this.sandbox).await;
                this.publish(&mut *this.state.lock().await);
            });
        }
        latest
    }

    async fn scan(&self, known: Arc<Scan>) -> Arc<Scan> {
        let reader = self.reader.clone();
        tokio::task::spawn_blocking(move || Arc::new(reader.scan(&known))).await.expect("scanning does not panic")
    }

    fn publish(&self, state: &mut State) {
        let previous = self.current.load_full();
        let conditions = Conditions {
            choices: &state.choices,
            previous: &previous.registry,
            policy: &self.policy,
            discoveries: &state.discoveries,
        };
        let mut latest = Scan::clone(&state.latest);
        let stored = state.managed.values().map(|managed| &managed.loaded).chain(state.installed.plugins());
        latest.extend(stored.map(|loaded| (loaded.package.location.clone(), loaded.clone())));
        // These are checked before they are stored, so an earlier version is never the one to keep.
        state.serving.retain(|location, _| !matches!(location, Location::Managed(_) | Location::Installed { .. }));
        let Selection { serving, registry, refused } = select(&latest, &state.serving, conditions);

        let mut next = Snapshot { refused_edits: refused, managed: state.managed.clone(), ..Snapshot::default() };
        for plugin in registry.plugins.iter().filter(|plugin| plugin.status != Status::Failed) {
            let id = plugin.id();
            let fresh = || Arc::new(Activity::new(self.store.organisation(), &self.limits));
            next.activity.insert(id.clone(), previous.activity.get(id).cloned().unwrap_or_else(fresh));
            next.files.insert(id.clone(), serving[&plugin.package.location].files.clone());
            next.memos.insert(id.clone(), Default::default());
            next.components
                .extend(serving[&plugin.package.location].component.clone().map(|found| (id.clone(), found)));
        }
        (next.registry, next.installed) = (registry, state.installed.clone());
        log_new_problems(&previous, &next);

        state.serving = serving;
        let next = Arc::new(next);
        self.current.store(next.clone());
        self.upstreams.follow(&next);
        self.changes.send_replace(());
        // Freeing ten thousand tools takes milliseconds, which the reply to a change need not wait for.
        tokio::task::spawn_blocking(move || drop(previous));
    }
}

fn log_new_problems(previous: &Snapshot, next: &Snapshot) {
    let lists = [
        (&previous.registry.problems, &next.registry.problems, ""),
        (&previous.refused_edits, &next.refused_edits, "\n  note: the last good version keeps serving"),
    ];
    for (before, now, note) in lists {
        for (_, problems) in now.iter().filter(|(location, problems)| before.get(location) != Some(problems)) {
            problems.iter().filter(|problem| problem.is_error()).for_each(|problem| tracing::warn!("{problem}{note}"));
        }
    }
}
