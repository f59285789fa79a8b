//! Each organisation has a reconciler of its own, and so shares no plugin, token or row with another.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
};

use mortise_model::{
    Location, Right,
    organisation::{self, Allowance},
};
use parking_lot::RwLock;
use tokio::sync::OnceCell;

use crate::{
    Config, Error, Runtime,
    loading::{CHANGED, Reconciler},
};

const MAX_ORGANISATIONS: usize = 10_000;

pub(crate) struct Organisations {
    pub default: Arc<Reconciler>,
    pub config: Config,
    /// Each is loaded when it is first used.
    others: RwLock<BTreeMap<String, Arc<OnceCell<Arc<Reconciler>>>>>,
    /// Keeps an earlier reading of the database from undoing a later one.
    reading: tokio::sync::Mutex<()>,
}

impl Organisations {
    pub async fn start(default: Arc<Reconciler>, config: Config) -> Result<Arc<Self>, Error> {
        // A fault in the application's own plugin is a fault in the application.
        let snapshot = default.current.load();
        let mut problems =
            config.native.iter().flat_map(|own| snapshot.registry.problems_at(&Location::Native(own.id.clone())));
        if let Some(problem) = problems.find(|problem| problem.is_error()) {
            return Err(Error::Refused(problem.to_string()));
        }
        let this = Arc::new(Self { default, config, others: RwLock::default(), reading: Default::default() });
        this.default.peers.listen(&CHANGED, &this, |this, ()| async move { this.catch_up().await.ok() });
        this.catch_up().await?;
        Ok(this)
    }

    /// Takes in what has changed in the database. While nothing has, that is one query for all organisations.
    pub async fn catch_up(&self) -> Result<(), Error> {
        let (revisions, deleted) = {
            let _turn = self.reading.lock().await;
            let revisions = self.default.store.organisations().await?;
            let mut others = self.others.write();
            let mut known = std::mem::take(&mut *others);
            let names = revisions.keys().filter(|name| *name != organisation::DEFAULT);
            others.extend(names.map(|name| (name.clone(), known.remove(name).unwrap_or_default())));
            (revisions, known)
        };
        for (name, slot) in deleted {
            if let Some(reconciler) = slot.get() {
                reconciler.upstreams.close().await;
            }
            let _ = tokio::fs::remove_dir_all(self.folder_of(&name)).await;
        }
        let mut outcome = Ok(());
        for reconciler in self.loaded() {
            if let Some(&revision) = revisions.get(reconciler.store.organisation()) {
                // One organisation's failure must not hold back another's revocations.
                outcome = outcome.and(reconciler.reach_revision(revision).await);
            }
        }
        outcome
    }

    pub fn loaded(&self) -> Vec<Arc<Reconciler>> {
        let others = self.others.read();
        [&self.default].into_iter().chain(others.values().filter_map(|other| other.get())).cloned().collect()
    }

    pub async fn get(&self, name: &str) -> Result<Arc<Reconciler>, Error> {
        if name == organisation::DEFAULT {
            return Ok(self.default.clone());
        }
        let slot = self.others.read().get(name).cloned().ok_or_else(|| Error::UnknownOrganisation(name.into()))?;
        slot.get_or_try_init(|| Box::pin(self.load(name))).await.cloned()
    }

    fn folder_of(&self, name: &str) -> PathBuf {
        self.config.data.join("organisations").join(name)
    }

    async fn load(&self, name: &str) -> Result<Arc<Reconciler>, Error> {
        let config =
            Config { data: self.folder_of(name), plugins: Vec::new(), grants: Vec::new(), ..self.config.clone() };
        let Reconciler { store, vault, peers, sandbox, .. } = &*self.default;
        let (reader, known) = self.default.reader_without_folders().await;
        Reconciler::start(reader, known, store.of(name), vault.of(name), peers.of(name), sandbox.clone(), &config).await
    }
}

impl Runtime {
    /// The names of all organisations, in order.
    pub async fn organisations(&self) -> Result<Vec<String>, Error> {
        Ok(self.store().organisations().await?.into_keys().collect())
    }

    /// Adds an organisation, which has the bundled plugins and nothing else.
    pub async fn create_organisation(&self, name: &str) -> Result<Self, Error> {
        organisation::check_name(name)?;
        let organisations = &self.host().organisations;
        if organisations.others.read().len() >= MAX_ORGANISATIONS {
            return Err(Error::Refused(format!("a host has at most {MAX_ORGANISATIONS} organisations")));
        }
        if !self.store().of(name).create_organisation().await? {
            return Err(Error::OrganisationExists(name.into()));
        }
        organisations.catch_up().await?;
        self.peers().spread_change().await;
        self.sibling(name).await
    }

    /// Deletes this organisation with all of its data, for good.
    pub async fn delete_organisation(&self) -> Result<(), Error> {
        if self.organisation() == organisation::DEFAULT {
            return Err(Error::Refused("the operator's own organisation cannot be deleted".into()));
        }
        self.store().delete_organisation().await?;
        self.host().organisations.catch_up().await?;
        self.peers().spread_change().await;
        Ok(())
    }

    pub async fn allowance(&self) -> Result<Allowance, Error> {
        Ok(self.store().allowance().await?)
    }

    /// Replaces what this organisation may approve of the rights that reach the machine or its network.
    pub async fn set_allowance(&self, rights: &BTreeSet<Right>) -> Result<(), Error> {
        if self.organisation() == organisation::DEFAULT {
            return Err(Error::Refused("the operator's own organisation may approve anything".into()));
        }
        self.store().set_allowance(rights).await?;
        self.catch_up().await
    }
}
