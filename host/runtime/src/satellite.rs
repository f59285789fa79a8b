use async_trait::async_trait;
pub use mortise_sandbox::Row;

/// A read-only data set that an embedding application publishes, through [`Config::satellites`](crate::Config).
#[async_trait]
pub trait Satellite: Send + Sync {
    /// A page of the rows that follow `after`, a user and an id, in any stable order. An empty page means the end.
    ///
    /// `user` is the one user whose rows the reader may see, or `None` if it may see all.
    async fn rows(&self, user: Option<&str>, after: Option<(&str, &str)>) -> Result<Vec<Row>, String>;
}
