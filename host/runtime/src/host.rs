//! What the organisations of one process share.

use std::{fs, io, path::Path, sync::Arc};

use mortise_sandbox::{CodeCache, Sandbox, create_private_folder};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Config, Database, Error, Peers, Vault,
    admission::{Gate, instances},
    installed::Shelf,
    keys::{Keyring, vouch_for_keys},
    loading::{Reader, Reconciler, Scan, follow_changes},
    organisations::Organisations,
};

pub(crate) struct Host {
    pub sandbox: Arc<Sandbox>,
    pub gate: Gate,
    pub organisations: Arc<Organisations>,
    _follower: Option<AbortOnDropHandle<()>>,
}

impl Host {
    pub async fn start(config: Config) -> Result<Self, Error> {
        let unusable = |error| Error::DataFolder(config.data.clone(), error);
        create_private_folder(&config.data).map_err(unusable)?;
        let cache_folder = config.code_cache.clone().unwrap_or_else(|| config.data.join("cache"));
        let cache = CodeCache::open(cache_folder.clone()).map_err(|e| Error::DataFolder(cache_folder.clone(), e))?;
        let reader = Reader::new(&config.plugins, &config, Some(cache.clone()))?;
        let building = tokio::task::spawn_blocking({
            let (limits, egress) = (config.limits.clone(), config.egress.clone());
            let plugins = reader.count_folders() + Shelf::new(&config.data).contents().len();
            move || Sandbox::new(&limits, instances(&limits), plugins, egress)
        });
        // Meanwhile too, since the first manifest that is read costs milliseconds.
        let bundled = reader.without_folders();
        let reading = tokio::task::spawn_blocking(move || Arc::new(bundled.scan(&Scan::new())));
        let Database { store, secrets } = Database::open(&config).await?;
        let vault = Vault::new(Keyring::open(store.clone(), secrets).await?);
        // Before anything is read, so that no change falls between the two.
        let peers = Peers::join(&store, vault.clone()).await?;
        vouch_for_keys(&peers, &vault.keyring);
        let sandbox = building.await.expect("building the sandbox does not panic")?;

        let private = [config.data.as_path(), &cache_folder].into_iter().chain(store.file()).map(Path::canonicalize);
        let reader = reader.guarding(private.collect::<io::Result<Vec<_>>>().map_err(unusable)?);
        let known = reading.await.expect("scanning does not panic");
        let default = Reconciler::start(reader, known, store, vault, peers, sandbox.clone(), &config).await?;
        let organisations = Organisations::start(default, config).await?;
        let follower = organisations.config.watch.then(|| {
            tokio::task::spawn_blocking(move || cache.prune());
            AbortOnDropHandle::new(tokio::spawn(follow_changes(organisations.clone())))
        });
        Ok(Self { gate: Gate::for_host(&organisations.config.limits), sandbox, organisations, _follower: follower })
    }
}

/// Makes processes that start together take turns: SQLite does not wait when two of them set up a new file.
pub(crate) fn lock(data: &Path) -> io::Result<fs::File> {
    create_private_folder(data)?;
    let file = fs::File::create(data.join(crate::files::DATA_LOCK))?;
    file.lock()?;
    Ok(file)
}
