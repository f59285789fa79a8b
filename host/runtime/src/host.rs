//! What the organisations of one process share.

use std::{fs, io, path::Path, sync::Arc};

use mortise_model::Limits;
use mortise_sandbox::{CodeCache, Sandbox, create_private_folder};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Config, Database, Error, Peers, Vault,
    admission::{Gate, instances},
    keys::{Keyring, vouch_for_keys},
    loading::{Reader, Scan, follow_changes},
    organisations::Organisations,
};

pub(crate) struct Host {
    pub limits: Limits,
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
        let (limits, watch) = (config.limits.clone(), config.watch);
        let building = tokio::task::spawn_blocking({
            let (limits, egress) = (limits.clone(), config.egress.clone());
            move || Sandbox::new(&limits, instances(&limits), egress)
        });
        // Meanwhile too, since the first manifest that is read costs milliseconds.
        let bundled = Reader::new(&[], &config, Some(cache.clone()), Vec::new())?;
        let reading = tokio::task::spawn_blocking(move || Arc::new(bundled.scan(&Scan::new())));
        let Database { store, secrets } = Database::open(&config).await?;
        let vault = Vault::new(Keyring::open(store.clone(), secrets).await?);
        // Before anything is read, so that no change falls between the two.
        let peers = Peers::join(&store, vault.clone()).await?;
        vouch_for_keys(&peers, &vault.keyring);
        let sandbox = building.await.expect("building the sandbox does not panic")?;

        let private = [config.data.as_path(), &cache_folder].into_iter().chain(store.file()).map(Path::canonicalize);
        let private = private.collect::<io::Result<_>>().map_err(unusable)?;
        let reader = Reader::new(&config.plugins, &config, Some(cache.clone()), private)?;
        let known = reading.await.expect("scanning does not panic");
        let organisations = Organisations::start(reader, known, store, vault, peers, sandbox.clone(), config).await?;
        let follower = watch.then(|| {
            tokio::task::spawn_blocking(move || cache.prune());
            AbortOnDropHandle::new(tokio::spawn(follow_changes(organisations.clone())))
        });
        Ok(Self { gate: Gate::for_host(&limits), limits, sandbox, organisations, _follower: follower })
    }
}

/// Makes processes that start together take turns: SQLite does not wait when two of them set up a new file.
pub(crate) fn lock(data: &Path) -> io::Result<fs::File> {
    let mut folder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(data)?;
    let file = fs::File::create(data.join(crate::files::DATA_LOCK))?;
    file.lock()?;
    Ok(file)
}
