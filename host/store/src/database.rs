use std::{
    path::Path,
    sync::{Arc, atomic::AtomicI64},
};

use mortise_model::organisation;
use sqlx::AnyPool;
use tokio::sync::mpsc;

use crate::{
    StoreError,
    connections::{Address, Writer},
    entry_writer::{self, Job},
    schema::migrate,
};

/// A handle on one organisation's part of the database. Clones share its connections.
#[derive(Clone)]
pub struct Store {
    pub(crate) address: Arc<Address>,
    pub(crate) organisation: Arc<str>,
    /// The revision of the last change that was begun through this handle.
    pub(crate) written: Arc<AtomicI64>,
    pub(crate) readers: AnyPool,
    pub(crate) writer: Writer,
    pub(crate) entry_jobs: mpsc::Sender<Job>,
}

impl Store {
    /// Opens the SQLite file at `path`, creating it if need be.
    pub async fn open_file(path: &Path) -> Result<Self, StoreError> {
        Self::open(Address::of_file(path)?).await
    }

    /// Takes `sqlite:PATH` or `postgres://…`.
    pub async fn open_url(url: &str) -> Result<Self, StoreError> {
        Self::open(Address::of_url(url)?).await
    }

    /// Only SQLite has one.
    pub fn file(&self) -> Option<&Path> {
        self.address.file.as_deref()
    }

    async fn open(address: Address) -> Result<Self, StoreError> {
        let (writer, readers) = address.connect().await?;
        migrate(&writer, &readers).await?;
        let (organisation, entry_jobs) = (organisation::DEFAULT.into(), entry_writer::spawn(writer.clone()));
        Ok(Self { address: Arc::new(address), organisation, written: Arc::default(), readers, writer, entry_jobs })
    }
}
