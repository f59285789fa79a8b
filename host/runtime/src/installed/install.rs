//! From an uploaded package to a plugin that serves. One transaction decides it; all before that is in a scratch folder.

use std::sync::Arc;

use bytes::Bytes;
use mortise_model::{Caller, limits::INSTALLED_PACKAGES};
use mortise_package::Archive;
use mortise_store::PackageChange;
use schemars::JsonSchema;
use serde::Deserialize;
use tempfile::TempDir;

use super::{
    Installation, Outcome, Release, Review,
    record::{Record, replace},
    review::{refuse_errors, review},
    shelf::{blocking, location},
};
use crate::{Error, Runtime, loading::Loaded};

const SOURCE_BYTES: usize = 4096;
/// How often an install starts over because another process has changed the same plugin meanwhile.
const ATTEMPTS: usize = 50;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct InstallOptions {
    /// Only review the package, and store nothing.
    pub dry_run: bool,
    /// Approve the rights that the review marks as new.
    pub approve: bool,
    /// Hand the id and its data to this package's publisher, although another has signed it before.
    pub change_publisher: bool,
    /// Where the package came from, for later updates. The host never fetches it.
    pub source: Option<String>,
}

/// A package that is unpacked and read, but not installed.
pub(super) struct Staged {
    pub archive: Archive,
    pub loaded: Arc<Loaded>,
    folder: TempDir,
}

impl Runtime {
    /// Installs a package, or another version of one. It is live when this returns, unless it waits for approval.
    pub async fn install(&self, bytes: Bytes, options: &InstallOptions, uploader: &Caller) -> Result<Review, Error> {
        if options.source.as_ref().is_some_and(|source| source.len() > SOURCE_BYTES) {
            return Err(Error::Refused(format!("a package's source is at most {SOURCE_BYTES} bytes")));
        }
        let _turn = self.reconciler().installing.lock().await;
        let staged = self.stage(blocking(move || Archive::open(bytes)).await?).await?;
        let (id, archive) = (staged.loaded.package.id(), &staged.archive);
        let release = Release {
            version: staged.loaded.package.manifest.version.to_string(),
            digest: archive.digest().to_string(),
            publisher: archive.publisher().map(ToString::to_string),
            source: options.source.clone(),
            folder: archive.name().into(),
            uploaded_by: uploader.user.to_string(),
            uploaded_at: format!("{:.3}", jiff::Timestamp::now()),
        };
        for _ in 0..ATTEMPTS {
            self.catch_up().await?;
            let snapshot = self.snapshot();
            let record = snapshot.entry(id.as_str()).ok().map(|entry| &entry.record);
            let before = record.map_or_else(|| Installation::empty(id), |record| record.installation.clone());
            let mut review = review(self, &snapshot, &staged.loaded, &release).await?;
            if review.outcome == Outcome::Unchanged {
                return Ok(review);
            }
            check_publisher(&before, &release, options.change_publisher)?;
            if record.is_none() && snapshot.installed.entries.len() >= INSTALLED_PACKAGES {
                return Err(Error::Refused(format!("an organisation has at most {INSTALLED_PACKAGES} packages")));
            }
            if options.dry_run {
                return Ok(review);
            }
            require_trust(&review)?;
            let waits = review.needs_approval && !options.approve;
            if waits && before.current.is_none() {
                return Err(Error::Conflict(format!("{id} needs approval; review it, then send it with approve=true")));
            }
            self.compile(&staged).await?;
            let change = if waits {
                review.outcome = Outcome::Waiting;
                replace(record, Some(&Installation { waiting: Some(release.clone()), ..before }))
            } else {
                review.outcome = Outcome::Installed;
                self.activation(record, &before, &release, &review).await?
            };
            let added = Some((release.digest.as_str(), &archive.bytes()[..]));
            if self.store().change_package(id, PackageChange { added, ..change }).await? {
                let serving = (review.outcome == Outcome::Installed).then_some(staged);
                return self.publish_package(serving).await.map(|()| review);
            }
        }
        Err(Error::Conflict(format!("the record of {id} keeps changing, or is damaged")))
    }

    pub(super) async fn stage(&self, archive: Archive) -> Result<Staged, Error> {
        let (shelf, reader) = (self.reconciler().shelf.clone(), self.reconciler().reader.clone());
        blocking(move || {
            let folder = shelf.stage(&archive)?;
            let location = location(archive.name(), &archive.digest().to_string(), folder.path());
            let loaded = Arc::new(reader.read_installed(location, None));
            refuse_errors(&loaded.package.problems, &loaded.package.location)?;
            Ok(Staged { archive, loaded, folder })
        })
        .await
    }

    /// A component that cannot run must not replace one that can. This also spares its first call the wait.
    pub(super) async fn compile(&self, staged: &Staged) -> Result<(), Error> {
        let Loaded { package, component: Some(component), .. } = &*staged.loaded else { return Ok(()) };
        let failure = component.program(self.sandbox()).await.err();
        refuse_errors(component.problem(package).as_slice(), &package.location)?;
        failure.map_or(Ok(()), |failure| Err(failure.into()))
    }

    /// The change that makes `release` serve, with its new rights approved.
    pub(super) async fn activation<'a>(
        &self,
        record: Option<&'a Record>,
        before: &Installation,
        release: &Release,
        review: &'a Review,
    ) -> Result<PackageChange<'a>, Error> {
        let (allowance, new) = (self.allowance().await?, review.rights.iter().filter(|asked| asked.new));
        let approved: Vec<_> = new.map(|asked| (&asked.plugin, &asked.right)).collect();
        if let Some((_, beyond)) = approved.iter().find(|(_, right)| !allowance.covers(right)) {
            return Err(Error::BeyondAllowance((*beyond).clone()));
        }
        let after = Installation { publisher: release.publisher.clone(), ..before.serving(release) };
        Ok(PackageChange { approved, reset: review.new_ids.iter().collect(), ..replace(record, Some(&after)) })
    }

    /// Makes a committed change live in this process.
    pub(super) async fn publish_package(&self, staged: Option<Staged>) -> Result<(), Error> {
        if let Some(Staged { archive, folder, .. }) = staged {
            let shelf = self.reconciler().shelf.clone();
            // It only saves work: loading unpacks what is missing, and reports a failure.
            let _ = blocking(move || shelf.keep(folder, &archive)).await;
        }
        self.catch_up().await
    }
}

fn check_publisher(before: &Installation, release: &Release, may_change: bool) -> Result<(), Error> {
    let (id, Some(holder)) = (&before.id, &before.publisher) else { return Ok(()) };
    let (what, help) = match &release.publisher {
        Some(key) if key == holder || may_change => return Ok(()),
        Some(key) => (format!("signed by a different publisher, {key}"), "to hand them over, give --change-publisher"),
        None => ("unsigned".into(), "sign it with that key (`mortise sign`)"),
    };
    Err(Error::Conflict(format!(
        "{id} and its data belong to the publisher {holder}, and this package is {what}; {help}"
    )))
}

pub(super) fn require_trust(review: &Review) -> Result<(), Error> {
    match review.publisher.as_ref().filter(|signer| !signer.trusted) {
        Some(signer) => Err(Error::Conflict(format!("the publisher's key {} is not trusted", signer.key))),
        None => Ok(()),
    }
}
