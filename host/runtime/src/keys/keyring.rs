use std::{collections::HashMap, sync::Arc};

use arc_swap::{ArcSwap, Guard};
use mortise_store::{DataKey, KEY_ID_BYTES, Store};

use super::{SecretKeys, cipher::Cipher};
use crate::Error;

/// The data keys that this process could unwrap.
pub(crate) struct Ring {
    active: String,
    ciphers: HashMap<String, Cipher>,
}

impl Ring {
    /// Fails unless the active key is among them.
    pub fn unwrap(keys: &[DataKey], secrets: &SecretKeys) -> Result<Self, Error> {
        let wrappers = secrets.ciphers()?;
        let unwrap = |key: &DataKey| wrappers.iter().find_map(|wrapper| wrapper.decrypt(&key.wrapped)).map(Cipher::new);
        let ciphers: HashMap<_, _> = keys.iter().filter_map(|key| Some((key.id.clone(), unwrap(key)?))).collect();
        let active = keys.iter().find(|key| key.active && ciphers.contains_key(&key.id));
        Ok(Self { active: active.ok_or_else(|| secrets.mismatch())?.id.clone(), ciphers })
    }

    pub fn has(&self, id: &str) -> bool {
        self.ciphers.contains_key(id)
    }

    pub fn seal(&self, content: Vec<u8>) -> String {
        self.active.clone() + &self.ciphers[&self.active].encrypt(content)
    }

    pub fn open(&self, sealed: &[u8]) -> Option<Vec<u8>> {
        let (id, text) = sealed.split_at_checked(KEY_ID_BYTES)?;
        self.ciphers.get(str::from_utf8(id).ok()?)?.decrypt(text)
    }
}

/// Keeps a [`Ring`] up with the database.
pub(crate) struct Keyring {
    store: Store,
    secrets: SecretKeys,
    ring: ArcSwap<Ring>,
    /// What the ring was made from. It is held throughout a reload, so that an earlier one cannot undo a later.
    known: tokio::sync::Mutex<Vec<DataKey>>,
}

impl Keyring {
    /// Makes the first data key of a new database.
    pub async fn open(store: Store, secrets: SecretKeys) -> Result<Arc<Self>, Error> {
        let mut keys = store.data_keys().await?;
        if keys.is_empty() {
            let mut change = store.begin_key_change().await?;
            if change.keys().await?.is_empty() {
                change.put(&secrets.new_data_key(true)?).await?;
            }
            keys = change.keys().await?;
            change.commit().await?;
        }
        let ring = ArcSwap::from_pointee(Ring::unwrap(&keys, &secrets)?);
        Ok(Arc::new(Self { store, secrets, ring, known: keys.into() }))
    }

    pub fn current(&self) -> Guard<Arc<Ring>> {
        self.ring.load()
    }

    /// Whether the database's active key is one that this process cannot unwrap.
    pub async fn is_behind(&self) -> bool {
        let keys = self.store.data_keys().await.unwrap_or_default();
        keys.iter().any(|key| key.active && !self.current().has(&key.id)) && Ring::unwrap(&keys, &self.secrets).is_err()
    }

    pub async fn reload(&self) -> Result<(), Error> {
        let mut known = self.known.lock().await;
        let keys = self.store.data_keys().await?;
        if keys != *known {
            match Ring::unwrap(&keys, &self.secrets) {
                Ok(ring) => {
                    self.ring.store(Arc::new(ring));
                    *known = keys;
                }
                // Revocations must still be taken in.
                Err(error) => tracing::error!("{error}"),
            }
        }
        Ok(())
    }
}
