//! What the organisations of one process share.

use std::{fs, io, path::Path, sync::Arc};

use mortise_egress::Egress;
use mortise_model::Limits;
use mortise_sandbox::{CodeCache, Sandbox};
use mortise_store::Store;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Config, Error, Vault,
    admission::{Gate, LANES},
    loading::{Reader, follow_changes},
    organisations::Organisations,
    stored_key,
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
        let cache = CodeCache::open(config.data.join("cache")).map_err(unusable)?;
        let (limits, watch) = (config.limits.clone(), config.watch);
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
        let organisations = Organisations::start(reader, store, Vault::new(&key), sandbox.clone(), config).await?;
        let follower = watch.then(|| {
            tokio::task::spawn_blocking(move || cache.prune());
            AbortOnDropHandle::new(tokio::spawn(follow_changes(organisations.clone())))
        });
        Ok(Self { gate: Gate::for_host(&limits), limits, sandbox, organisations, _follower: follower })
    }
}

/// Makes processes that start together take turns: SQLite does not wait when two of them set up a new file.
fn lock(data: &Path) -> io::Result<fs::File> {
    let file = fs::File::create(data.join(crate::files::DATA_LOCK))?;
    file.lock()?;
    Ok(file)
}
