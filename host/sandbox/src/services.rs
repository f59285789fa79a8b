use async_trait::async_trait;
use mortise_model::{Contribution, Denial};
use serde::Serialize;

/// What a guest reaches through its imports. Each call has its own, which answers within that call's rights.
#[async_trait]
pub trait Services: Send + Sync {
    async fn get(&self, key: String) -> Result<Option<Vec<u8>>, ServiceError>;

    async fn scan(&self, prefix: String, after: Option<String>) -> Result<Vec<(String, Vec<u8>)>, ServiceError>;

    /// Sets or deletes an entry, if it holds `only_if` when that is given. Says whether it did.
    async fn write(
        &self,
        key: String,
        value: Option<Vec<u8>>,
        only_if: Option<Option<Vec<u8>>>,
    ) -> Result<bool, ServiceError>;

    fn contributions(&self, point: &str) -> Result<&[Contribution], ServiceError>;

    fn user(&self) -> &str;

    fn log(&self, level: Level, line: &str);

    fn progress(&self, progress: Progress);
}

#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    #[error(transparent)]
    Denied(#[from] Denial),
    #[error("{0}")]
    Limit(String),
    #[error("{0}")]
    Failed(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

#[derive(Clone, Debug)]
pub struct Progress {
    pub done: f64,
    pub total: Option<f64>,
    pub message: Option<String>,
}
