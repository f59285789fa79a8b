//! Brings this process in step with the packages that the database says are installed.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use mortise_model::{Package, PluginId, Source};
use mortise_package::Archive;
use mortise_store::Store;
use serde_json::json;

use super::{Installation, Release, Shelf, record::Record, shelf::blocking};
use crate::{
    Error, Files, Snapshot,
    loading::{Loaded, Reconciler},
};

#[derive(Clone, Default)]
pub(crate) struct Installed {
    pub(super) entries: BTreeMap<PluginId, Arc<Entry>>,
    /// Whether a package could not be unpacked for a reason that may pass, such as a full disk.
    pub is_behind: bool,
}

pub(super) struct Entry {
    pub record: Record,
    /// `None` once it is removed.
    loaded: Option<Arc<Loaded>>,
    /// Why the current version is not what is loaded.
    failure: Option<String>,
}

impl Entry {
    /// Its plugin, and the further ones in the same package.
    pub fn plugins(&self) -> impl Iterator<Item = &Arc<Loaded>> {
        self.loaded.iter().flat_map(Loaded::with_parts)
    }
}

impl Installed {
    pub fn plugins(&self) -> impl Iterator<Item = &Arc<Loaded>> {
        self.entries.values().flat_map(|entry| entry.plugins())
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.is_behind == other.is_behind
            && self.entries.values().map(Arc::as_ptr).eq(other.entries.values().map(Arc::as_ptr))
    }

    /// What the database holds now. Only what differs from `self` is read, and only what the shelf lacks is unpacked.
    pub async fn reload(&self, reconciler: &Reconciler) -> Result<Self, Error> {
        let (store, shelf, reader) = (&reconciler.store, reconciler.shelf.clone(), reconciler.reader.clone());
        // Listed before the query, so that a package that is installed meanwhile is not taken for a leftover.
        let shelved = shelf.contents();
        let (mut next, mut changed) = (Self::default(), Vec::new());
        for (id, text) in store.installations().await? {
            let is_intact = |known: &&Arc<Entry>| {
                let current = known.record.installation.current.as_ref();
                known.record.text == text && current.is_none_or(|release| shelved.contains(&release.digest))
            };
            if let Some(known) = self.entries.get(&id).filter(is_intact).filter(|known| known.failure.is_none()) {
                next.entries.insert(id, known.clone());
            } else if let Ok(installation) = serde_json::from_str(&text) {
                changed.push(Record { installation, text });
            } else {
                tracing::error!("the record of the package {id} is damaged, so it is not loaded");
            }
        }

        let mut failures = HashMap::new();
        for Record { installation: Installation { id, current, .. }, .. } in &changed {
            if let Some(release) = current.as_ref().filter(|release| !shelved.contains(&release.digest))
                && let Err(error) = unpack(store, &shelf, release).await
            {
                next.is_behind |= !matches!(error, Error::Package(_));
                failures.insert(id.clone(), format!("cannot unpack {id} {}: {error}", release.version));
            }
        }
        let known = self.clone();
        Ok(blocking(move || {
            for record in changed {
                let id = record.installation.id.clone();
                let (before, failure) = (known.entries.get(&id), failures.remove(&id));
                let serving = before.and_then(|entry| entry.loaded.clone());
                let loaded = record.installation.current.as_ref().map(|release| match (&failure, serving) {
                    (Some(_), Some(serving)) => serving,
                    (Some(failure), None) => Arc::new(stand_in(&id, release, &shelf, failure)),
                    (None, Some(same)) if same.package.loadable && same.package.location == shelf.location(release) => {
                        same
                    }
                    (None, _) => Arc::new(reader.read_installed(shelf.location(release), Some(&shelf.plugin_data()))),
                });
                let repeats = |before: &&Arc<Entry>| before.record.text == record.text && before.failure == failure;
                let entry = before.filter(repeats).filter(|_| failure.is_some()).cloned().unwrap_or_else(|| {
                    failure.iter().for_each(|failure| tracing::error!("{failure}"));
                    Arc::new(Entry { record, loaded, failure })
                });
                next.entries.insert(id, entry);
            }
            let in_use = next.digests_in_use();
            shelved.iter().filter(|name| !in_use.contains(name.as_str())).for_each(|name| shelf.discard(name));
            next
        })
        .await)
    }

    /// Calls that started on the previous version may still be reading it.
    fn digests_in_use(&self) -> HashSet<&str> {
        let installations = self.entries.values().map(|entry| &entry.record.installation);
        let releases = installations.flat_map(|installation| [&installation.current, &installation.previous]);
        releases.flatten().map(|release| release.digest.as_str()).collect()
    }
}

pub(super) async fn stored_archive(store: &Store, release: &Release) -> Result<Archive, Error> {
    let missing = || Error::Conflict(format!("the database has no package {}", release.digest));
    let bytes = store.archive(&release.digest).await?.ok_or_else(missing)?;
    let archive = blocking(move || Archive::open(bytes)).await?;
    if archive.digest().to_string() != release.digest {
        return Err(mortise_package::PackageError::Changed.into());
    }
    Ok(archive)
}

async fn unpack(store: &Store, shelf: &Shelf, release: &Release) -> Result<(), Error> {
    let (archive, shelf) = (stored_archive(store, release).await?, shelf.clone());
    blocking(move || shelf.keep(shelf.stage(&archive)?, &archive)).await
}

/// A plugin that shows why its package is not loaded.
fn stand_in(id: &PluginId, release: &Release, shelf: &Shelf, failure: &str) -> Loaded {
    let (location, manifest) = (shelf.location(release), json!({ "id": id, "version": release.version }));
    let source = Source::new(location.to_string(), manifest.to_string());
    let mut package = Package::read(location, source);
    package.reject("", failure, "make room in the data folder, or remove the plugin and install it again");
    Loaded::without_component(package, Files::none())
}

impl Snapshot {
    /// Every id that a package holds, or has left data under, in order.
    pub fn installations(&self) -> impl Iterator<Item = &Installation> + Clone {
        self.installed.entries.values().map(|entry| &entry.record.installation)
    }

    pub fn installation(&self, id: &str) -> Result<&Installation, Error> {
        Ok(&self.entry(id)?.record.installation)
    }

    pub(super) fn entry(&self, id: &str) -> Result<&Entry, Error> {
        self.installed.entries.get(id).map(Arc::as_ref).ok_or_else(|| match self.plugin(id) {
            Ok(plugin) => {
                Error::Conflict(format!("{id} comes from {}, not from a package of its own", plugin.package.location))
            }
            Err(unknown) => unknown,
        })
    }
}
