//! Work on the database as a whole. It needs no running host, and hosts may be running meanwhile.

use std::io::{BufRead, Write};

use mortise_store::Store;

use crate::{
    Config, Error,
    host::lock,
    keys::{Ring, SecretKeys},
};

/// The database that a [`Config`] names, with its secret keys.
pub struct Database {
    pub(crate) store: Store,
    pub(crate) secrets: SecretKeys,
}

#[derive(Clone, Copy, Default)]
pub struct RestoreOptions {
    /// Discards what the database holds, instead of refusing.
    pub replace: bool,
    /// Goes on even though the backup has secrets that the secret key does not open.
    pub without_secrets: bool,
}

impl Database {
    /// Creates it if need be.
    pub async fn open(config: &Config) -> Result<Self, Error> {
        let _lock = lock(&config.data).map_err(|error| Error::DataFolder(config.data.clone(), error))?;
        let store = match &config.database {
            Some(url) => Store::open_url(url).await?,
            None => Store::open_file(&config.data.join("mortise.db")).await?,
        };
        Ok(Self { store, secrets: SecretKeys::of(config) })
    }

    /// Writes every row as of one moment, and returns their number. Secrets stay sealed, and the secret key stays out.
    pub async fn back_up(&self, output: impl Write) -> Result<u64, Error> {
        if self.store.data_keys().await?.is_empty() {
            return Err(Error::Refused("no host has used this database; check --data and --database".into()));
        }
        Ok(self.store.back_up(output).await?)
    }

    /// Takes in a whole backup and returns the number of its rows, or changes nothing.
    pub async fn restore(&self, input: impl BufRead, options: RestoreOptions) -> Result<u64, Error> {
        let (rows, mut change) = self.store.restore(input, options.replace).await?;
        if Ring::unwrap(&change.keys().await?, &self.secrets).is_err() {
            let has_secrets = !change.reseal(|_| None).await?.is_empty();
            if has_secrets && !options.without_secrets {
                return Err(Error::Refused(
                    "its secrets were saved under another secret key; set MORTISE_SECRET_KEY to that key (by default \
                     the text of `secret-key` in the old data folder), or give --without-secrets and enter them again"
                        .into(),
                ));
            }
            change.put(&self.secrets.new_data_key(true)?).await?;
        }
        change.commit().await?;
        Ok(rows)
    }
}
