//! Replaces the data key in three transactions, so that running hosts know the new key before anything is sealed with
//! it, and have stopped using the old one before it goes. Stopping after any of them loses nothing.

use std::{path::PathBuf, sync::Arc, time::Duration};

use mortise_store::DataKey;

use super::{Keyring, Ring};
use crate::{Database, Error, Peers, Topic, Vault, audit};

/// Three times as long as a host goes without looking at the database.
const SETTLING: Duration = Duration::from_millis(1_500);

static HAS_KEY: Topic<String, bool> = Topic::new("has key");

pub struct Rotation {
    /// The number of values that are now sealed with the new key.
    pub resealed: usize,
    /// The number that were sealed with a key that is lost, and stay as they are.
    pub unreadable: usize,
    /// The file that got a new secret key too.
    pub secret_key_file: Option<PathBuf>,
}

pub(crate) fn vouch_for_keys(peers: &Peers, keyring: &Arc<Keyring>) {
    peers.listen(&HAS_KEY, keyring, |keyring, id| async move {
        Some(keyring.reload().await.is_ok() && keyring.current().has(&id))
    });
}

impl Database {
    /// Seals every secret with a new data key, which the first secret key wraps, and deletes the earlier data keys.
    pub async fn rotate_key(&self) -> Result<Rotation, Error> {
        let keyring = Keyring::open(self.store.clone(), self.secrets.clone()).await?;
        let peers = Peers::join(&self.store, Vault::new(keyring)).await?;
        // Replicas on other machines would not see a new file.
        let secret_key_file = if self.store.has_line() { None } else { self.secrets.renew_file()? };

        let key = self.secrets.new_data_key(false)?;
        let mut change = self.store.begin_key_change().await?;
        change.put(&key).await?;
        change.commit().await?;
        let lacking = peers.ask(&HAS_KEY, &key.id).await?.into_iter().filter(|has| !has).count();
        if lacking > 0 {
            return Err(Error::Refused(format!(
                "{lacking} of the running replicas cannot use the new key; start each with this MORTISE_SECRET_KEY, \
                 and with the earlier one as MORTISE_OLD_SECRET_KEY, and then rotate again"
            )));
        }
        drop(peers);

        let key = DataKey { active: true, ..key };
        tokio::time::sleep(SETTLING).await;
        self.reseal(&key, false).await?;
        tokio::time::sleep(SETTLING).await;
        let done = self.reseal(&key, true).await?;
        audit::record_command(&self.store, "key rotate").await?;
        Ok(Rotation { secret_key_file, ..done })
    }

    async fn reseal(&self, key: &DataKey, retire_others: bool) -> Result<Rotation, Error> {
        let mut change = self.store.begin_key_change().await?;
        change.put(key).await?;
        let keys = change.keys().await?;
        let ring = Ring::unwrap(&keys, &self.secrets)?;
        let mut done = Rotation { resealed: 0, unreadable: 0, secret_key_file: None };
        let reseal = |sealed: &[u8]| {
            let content = ring.open(sealed);
            *(if content.is_some() { &mut done.resealed } else { &mut done.unreadable }) += 1;
            content.filter(|_| !sealed.starts_with(key.id.as_bytes())).map(|content| ring.seal(content))
        };
        let in_use = change.reseal(reseal).await?;
        for other in keys.iter().filter(|other| retire_others && !other.active) {
            // One whose secret key is lost stays with its values, in case that is found again.
            if ring.has(&other.id) || !in_use.contains(&other.id) {
                change.remove(&other.id).await?;
            }
        }
        change.commit().await?;
        Ok(done)
    }

    /// Lets a database whose secret key is lost be used with another. Its secrets must then be entered again.
    pub async fn reset_key(&self) -> Result<(), Error> {
        let mut change = self.store.begin_key_change().await?;
        if Ring::unwrap(&change.keys().await?, &self.secrets).is_ok() {
            return Err(Error::Refused("the secret key is the right one; `mortise key rotate` replaces it".into()));
        }
        change.put(&self.secrets.new_data_key(true)?).await?;
        change.commit().await?;
        Ok(audit::record_command(&self.store, "key reset").await?)
    }
}
