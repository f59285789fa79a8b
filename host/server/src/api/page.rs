use axum::{
    Json,
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};

const DEFAULT_SIZE: usize = 200;
const MAX_SIZE: usize = 1_000;

#[derive(Deserialize, schemars::JsonSchema)]
pub(super) struct Paging {
    /// From 1 to 1000; 200 by default.
    limit: Option<usize>,
    /// The last page's "nextCursor".
    #[schemars(with = "Option<String>")]
    cursor: Option<usize>,
}

#[derive(Serialize, schemars::JsonSchema)]
#[schemars(rename = "{T}Page")]
#[serde(rename_all = "camelCase")]
pub(super) struct Page<T> {
    items: Vec<T>,
    total: usize,
    next_cursor: Option<String>,
}

pub(super) fn page_size(limit: Option<usize>) -> usize {
    limit.unwrap_or(DEFAULT_SIZE).clamp(1, MAX_SIZE)
}

impl Paging {
    /// The asked part of `all`. Only that part is turned into views.
    pub fn page<T, V: Serialize>(&self, all: impl Iterator<Item = T> + Clone, view: impl FnMut(T) -> V) -> Response {
        let (start, size) = (self.cursor.unwrap_or(0), page_size(self.limit));
        let (total, end) = (all.clone().count(), start.saturating_add(size));
        let items = all.skip(start).take(size).map(view).collect();
        Json(Page { items, total, next_cursor: (end < total).then(|| end.to_string()) }).into_response()
    }
}
