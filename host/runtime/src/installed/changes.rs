//! Approving, rolling back and removing what is installed. Each is one transaction, and live when it returns.

use mortise_model::PluginId;
use mortise_store::PackageChange;

use super::{
    Installation, Outcome, Release, Review,
    install::{Staged, require_trust},
    loading::stored_archive,
    record::replace,
    review::{review, split},
    shelf::blocking,
};
use crate::{Error, Runtime, Snapshot};

impl Runtime {
    /// What the update that waits for approval would do.
    pub async fn review_update(&self, id: &str) -> Result<Review, Error> {
        let _turn = self.reconciler().installing.lock().await;
        let snapshot = self.snapshot();
        Ok(self.review_stored(&snapshot, waiting(snapshot.installation(id)?)?).await?.1)
    }

    /// Installs the update that waits, and approves its new rights. `digest` says which one the approver has seen.
    pub async fn approve_update(&self, id: &str, digest: &str) -> Result<Review, Error> {
        let _turn = self.reconciler().installing.lock().await;
        self.catch_up().await?;
        let snapshot = self.snapshot();
        let record = &snapshot.entry(id)?.record;
        let release = waiting(&record.installation)?;
        if release.digest != digest {
            return Err(Error::Conflict(format!("the update of {id} that waits is another one: {}", release.digest)));
        }
        let (staged, review) = self.review_stored(&snapshot, release).await?;
        require_trust(&review)?;
        self.compile(&staged).await?;
        let change = self.activation(Some(record), &record.installation, release, &review).await?;
        self.commit(&review.id, change, Some(staged)).await?;
        Ok(Review { outcome: Outcome::Installed, ..review })
    }

    /// Deletes the update that waits.
    pub async fn decline_update(&self, id: &str) -> Result<(), Error> {
        self.catch_up().await?;
        let snapshot = self.snapshot();
        let record = &snapshot.entry(id)?.record;
        waiting(&record.installation)?;
        let after = Installation { waiting: None, ..record.installation.clone() };
        self.commit(&after.id, replace(Some(record), Some(&after)), None).await
    }

    /// Swaps the installed version with the one before. It approves nothing, and the id stays with its publisher.
    pub async fn roll_back(&self, id: &str) -> Result<Review, Error> {
        let _turn = self.reconciler().installing.lock().await;
        self.catch_up().await?;
        let snapshot = self.snapshot();
        let record = &snapshot.entry(id)?.record;
        let release = record.installation.previous.as_ref();
        let release = release.ok_or_else(|| Error::Conflict(format!("{id} has no earlier version to go back to")))?;
        let (staged, review) = self.review_stored(&snapshot, release).await?;
        self.compile(&staged).await?;
        self.commit(&review.id, replace(Some(record), Some(&record.installation.serving(release))), Some(staged))
            .await?;
        Ok(Review { outcome: Outcome::Installed, ..review })
    }

    /// Unless `purge` deletes them, its data and settings stay, and only its publisher can install over them.
    pub async fn uninstall(&self, id: &str, purge: bool) -> Result<(), Error> {
        self.catch_up().await?;
        let snapshot = self.snapshot();
        let entry = snapshot.entry(id)?;
        let Installation { id, publisher, current, .. } = &entry.record.installation;
        if current.is_none() && !purge {
            return Err(Error::UnknownPlugin(id.to_string()));
        }
        // What is stored under an id that a folder has taken since is that plugin's now.
        let (own, others) = split(&snapshot, Some(entry));
        let mut ids: Vec<_> = own.iter().map(|plugin| plugin.id()).chain([id]).collect();
        ids.retain(|id| others.iter().all(|other| other.id() != *id));
        let kept = Installation { publisher: publisher.clone(), ..Installation::empty(id) };
        let change = replace(Some(&entry.record), (!purge).then_some(&kept));
        let purged = if purge { ids.clone() } else { Vec::new() };
        self.commit(id, PackageChange { reset: ids, purged: purged.clone(), ..change }, None).await?;
        let (shelf, purged): (_, Vec<_>) = (self.reconciler().shelf.clone(), purged.into_iter().cloned().collect());
        blocking(move || purged.iter().try_for_each(|id| shelf.delete_plugin_data(id))).await
    }

    async fn review_stored(&self, snapshot: &Snapshot, release: &Release) -> Result<(Staged, Review), Error> {
        let staged = self.stage(stored_archive(self.store(), release).await?).await?;
        let review = review(self, snapshot, &staged.loaded, release).await?;
        Ok((staged, review))
    }

    async fn commit(&self, id: &PluginId, change: PackageChange<'_>, staged: Option<Staged>) -> Result<(), Error> {
        if !self.store().change_package(id, change).await? {
            return Err(Error::Conflict(format!("someone else has just changed {id}; look again, and repeat this")));
        }
        self.publish_package(staged).await
    }
}

fn waiting(installation: &Installation) -> Result<&Release, Error> {
    let none = || Error::Conflict(format!("no update of {} waits for approval", installation.id));
    installation.waiting.as_ref().ok_or_else(none)
}
