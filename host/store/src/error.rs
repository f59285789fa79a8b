use std::{io::ErrorKind, sync::Arc};

use crate::{connections::PATIENCE, schema::MIGRATIONS};

#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    // The server's own error would end with a line number of its source code.
    #[error("the database failed: {}", .0.as_database_error().map_or_else(|| .0.to_string(), |own| own.message().into()))]
    Database(Arc<sqlx::Error>),
    #[error("the database cannot be reached: {0}")]
    Unreachable(String),
    #[error("the database cannot write, and its disk may be full: {0}")]
    DiskFull(String),
    #[error("the database cannot keep this text: {0}")]
    UnfitText(&'static str),
    #[error("the database URL must start with `sqlite:` and name a file, or with `postgres://`")]
    UnsupportedUrl,
    #[error(
        "the database URL must have the form postgres://USER:PASSWORD@HOST:PORT/NAME; in a password, write / as %2F, ? as %3F and # as %23"
    )]
    MalformedUrl,
    #[error("the database must be on PostgreSQL 14 or later, and have the encoding UTF8")]
    UnsuitableServer,
    #[error("the database has format {0}, from a newer Mortise; this one reads formats up to {max}", max = MIGRATIONS.len())]
    NewerFormat(i64),
    #[error("the write would bring the plugin's storage to {needed} bytes, over the limit storage-bytes ({quota})")]
    Quota { needed: i64, quota: i64 },
    #[error("the key that encrypts secrets was replaced meanwhile; try again")]
    KeyReplaced,
}

impl StoreError {
    pub(crate) fn hung_up() -> Self {
        Self::Unreachable("it closed the connection".into())
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        match &error {
            sqlx::Error::PoolTimedOut => Self::Unreachable(format!("it is down, or was busy for {PATIENCE:?}")),
            sqlx::Error::Io(cause) if cause.kind() == ErrorKind::UnexpectedEof => Self::hung_up(),
            sqlx::Error::Io(cause) => Self::Unreachable(cause.to_string()),
            sqlx::Error::Database(cause) => match &*cause.code().unwrap_or_default() {
                // SQLITE_FULL, SQLITE_IOERR_WRITE and SQLITE_IOERR_SHMSIZE, and PostgreSQL's disk_full.
                "13" | "778" | "4874" | "53100" => Self::DiskFull(cause.message().into()),
                // The server is stopping, has crashed or is starting.
                "57P01" | "57P02" | "57P03" => Self::Unreachable(cause.message().into()),
                "22021" => Self::UnfitText("it has a NUL character"),
                "54000" => Self::UnfitText("it is too long for a name"),
                _ => Self::Database(Arc::new(error)),
            },
            _ => Self::Database(Arc::new(error)),
        }
    }
}
