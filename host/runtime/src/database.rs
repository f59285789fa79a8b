//! Work on the database as a whole. It needs no running host, and hosts may be running meanwhile.

use std::io::{BufRead, Write};

use mortise_store::Store;

use crate::{
    Config, Error, audit,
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

const FILE: &str = "mortise.db";

fn unused() -> Error {
    Error::Refused("no host has used this database; check --data and --database".into())
}

impl Database {
    /// Like [`Self::open`], except that a mistyped data folder is not created.
    pub async fn open_existing(config: &Config) -> Result<Self, Error> {
        if config.database.is_none() && !config.data.join(FILE).exists() {
            return Err(unused());
        }
        Self::open(config).await
    }

    /// Creates it if need be.
    pub async fn open(config: &Config) -> Result<Self, Error> {
        let _lock = lock(&config.data).map_err(|error| Error::DataFolder(config.data.clone(), error))?;
        let store = match &config.database {
            Some(url) => Store::open_url(url).await?,
            None => Store::open_file(&config.data.join(FILE)).await?,
        };
        Ok(Self { store, secrets: SecretKeys::of(config) })
    }

    /// Writes every row as of one moment, and returns their number. Secrets stay sealed, and the secret key stays out.
    pub async fn back_up(&self, output: impl Write) -> Result<u64, Error> {
        if self.store.data_keys().await?.is_empty() {
            return Err(unused());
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
        // The backup may be older than the secret key, which is all that running hosts have.
        for key in change.keys().await? {
            if let Some(key) = self.secrets.rewrap(key)? {
                change.put(&key).await?;
            }
        }
        change.commit().await?;
        audit::record_command(&self.store, "restore").await?;
        Ok(rows)
    }
}
