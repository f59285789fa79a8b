use async_trait::async_trait;
use mortise_model::{Denial, limits::STORAGE_KEY_BYTES};
use mortise_sandbox::{ServiceError, Storage};
use mortise_store::{Change, Entries, StoreError};

use super::CallServices;

impl CallServices {
    fn entries(&self, right: Result<(), Denial>, key: &str) -> Result<Entries<'_>, ServiceError> {
        right?;
        if key.len() > STORAGE_KEY_BYTES {
            return Err(ServiceError::Limit(format!("a storage key is at most {STORAGE_KEY_BYTES} bytes")));
        }
        Ok(self.call.runtime.store().entries(self.call.rights.plugin.id()))
    }
}

fn storage_error(error: StoreError) -> ServiceError {
    match error {
        StoreError::Quota { .. } => ServiceError::Limit(error.to_string()),
        _ => ServiceError::failed(error),
    }
}

#[async_trait]
impl Storage for CallServices {
    async fn get(&self, key: String) -> Result<Option<Vec<u8>>, ServiceError> {
        self.entries(self.call.rights.read_storage(), &key)?.get(&key).await.map_err(storage_error)
    }

    async fn scan(&self, prefix: String, after: Option<String>) -> Result<Vec<(String, Vec<u8>)>, ServiceError> {
        self.entries(self.call.rights.read_storage(), &prefix)?
            .scan(&prefix, after.as_deref())
            .await
            .map_err(storage_error)
    }

    async fn write(
        &self,
        key: String,
        value: Option<Vec<u8>>,
        only_if: Option<Option<Vec<u8>>>,
    ) -> Result<bool, ServiceError> {
        let entries = self.entries(self.call.rights.write_storage(), &key)?;
        let limits = self.call.runtime.limits();
        if value.as_ref().is_some_and(|value| value.len() > limits.storage_value_bytes) {
            let limit = limits.storage_value_bytes;
            return Err(ServiceError::Limit(format!(
                "the value is larger than the limit storage-value-bytes ({limit})"
            )));
        }
        entries.write(Change { key, value, only_if }, limits.storage_bytes).await.map_err(storage_error)
    }
}
