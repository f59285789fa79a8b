use async_trait::async_trait;
pub use mortise_sandbox::Row;

/// A read-only data set that an embedding application publishes, through [`Config::satellites`](crate::Config).
#[async_trait]
pub trait Satellite: Send + Sync {
    /// The next page of rows, in any stable order. An empty page means the end.
    async fn rows(&self, wanted: RowQuery<'_>) -> Result<Vec<Row>, String>;
}

/// The rows that a plugin asks for, and may see.
#[derive(Clone, Copy, Debug)]
pub struct RowQuery<'a> {
    pub organisation: &'a str,
    /// The one user whose rows the reader may see, or `None` if it may see all.
    pub user: Option<&'a str>,
    /// The user and the id of the last row of the page before.
    pub after: Option<(&'a str, &'a str)>,
}
