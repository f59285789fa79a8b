//! The host services of one call. Each asks the call's rights before it acts.

use std::sync::Arc;

use async_trait::async_trait;
use mortise_model::{Caller, Contribution, Denial, PointId, Rights, limits::STORAGE_KEY_BYTES};
use mortise_sandbox::{Level, Progress, ServiceError, Services};
use mortise_store::{Change, Entries, StoreError};
use tokio::sync::mpsc;

use crate::{Runtime, Snapshot};

pub(crate) struct CallServices {
    pub runtime: Runtime,
    pub snapshot: Arc<Snapshot>,
    pub rights: Rights,
    pub caller: Caller,
    /// Labels the call's log lines.
    pub source: String,
    pub progress: Option<mpsc::Sender<Progress>>,
}

impl CallServices {
    fn entries(&self, right: Result<(), Denial>, key: &str) -> Result<Entries<'_>, ServiceError> {
        right?;
        if key.len() > STORAGE_KEY_BYTES {
            return Err(ServiceError::Limit(format!("a storage key is at most {STORAGE_KEY_BYTES} bytes")));
        }
        Ok(self.runtime.store().entries(self.rights.plugin.id()))
    }
}

fn storage_error(error: StoreError) -> ServiceError {
    match error {
        StoreError::Quota { .. } => ServiceError::Limit(error.to_string()),
        _ => ServiceError::Failed(error.to_string()),
    }
}

#[async_trait]
impl Services for CallServices {
    async fn get(&self, key: String) -> Result<Option<Vec<u8>>, ServiceError> {
        self.entries(self.rights.read_storage(), &key)?.get(&key).await.map_err(storage_error)
    }

    async fn scan(&self, prefix: String, after: Option<String>) -> Result<Vec<(String, Vec<u8>)>, ServiceError> {
        self.entries(self.rights.read_storage(), &prefix)?.scan(&prefix, after.as_deref()).await.map_err(storage_error)
    }

    async fn write(
        &self,
        key: String,
        value: Option<Vec<u8>>,
        only_if: Option<Option<Vec<u8>>>,
    ) -> Result<bool, ServiceError> {
        let entries = self.entries(self.rights.write_storage(), &key)?;
        let limits = self.runtime.limits();
        if value.as_ref().is_some_and(|value| value.len() > limits.storage_value_bytes) {
            let limit = limits.storage_value_bytes;
            return Err(ServiceError::Limit(format!(
                "the value is larger than the limit storage-value-bytes ({limit})"
            )));
        }
        entries.write(Change { key, value, only_if }, limits.storage_bytes).await.map_err(storage_error)
    }

    fn contributions(&self, point: &str) -> Result<&[Contribution], ServiceError> {
        let (registry, plugin) = (&self.snapshot.registry, self.rights.plugin.id());
        let full = if point.contains('/') { point.to_owned() } else { format!("{plugin}/{point}") };
        let id = full.parse::<PointId>().map_err(|error| ServiceError::Failed(error.to_string()))?;
        if registry.canonical_point(&id).owner != *plugin {
            let reason = "only a point's owner reads its contributions".into();
            return Err(Denial { right: format!("contributions:{id}"), reason }.into());
        }
        let point = registry.point(&id).ok_or_else(|| ServiceError::Failed(format!("{plugin} has no point {id}")))?;
        Ok(&point.accepted)
    }

    fn user(&self) -> &str {
        &self.caller.user
    }

    fn log(&self, level: Level, line: &str) {
        let plugin = self.rights.plugin.id();
        if let Some(activity) = self.snapshot.activity.get(plugin) {
            activity.log.push(plugin, &self.source, level, line);
        }
    }

    fn progress(&self, progress: Progress) {
        // A caller who reads slowly misses reports rather than holding up the guest.
        let _ = self.progress.as_ref().map(|reports| reports.try_send(progress));
    }
}
