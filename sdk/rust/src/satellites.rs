//! Read-only data sets that other plugins, or the application, publish. List them in `permissions.satellites`.

use serde::de::DeserializeOwned;

use crate::{Result, host};

/// One row of a satellite.
#[derive(Clone, Debug, PartialEq)]
pub struct Row<T> {
    /// Whose it is.
    pub user: String,
    /// Unique among that user's rows.
    pub id: String,
    /// What the publisher put in it.
    pub data: T,
}

/// The satellites that this call may read.
pub fn granted() -> Vec<String> {
    host::satellites::granted()
}

/// The calling user's rows, or everyone's if an administrator has granted that.
pub fn read<T: DeserializeOwned>(name: &str) -> Result<Vec<Row<T>>> {
    crate::storage::all_pages(|last| page(name, last))
}

/// The next rows after `after`. Only an empty page means the end.
pub fn page<T: DeserializeOwned>(name: &str, after: Option<&Row<T>>) -> Result<Vec<Row<T>>> {
    let rows = host::lift(host::satellites::scan(name, after.map(|row| (row.user.as_str(), row.id.as_str()))))?;
    rows.into_iter().map(|row| Ok(Row { data: serde_json::from_str(&row.data)?, user: row.user, id: row.id })).collect()
}
