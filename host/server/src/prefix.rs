//! `/orgs/<name>` names an organisation in a path, for what has no token or has the operator's.

use axum::http::{Error, Uri};

pub(crate) const START: &str = "/orgs/";

/// The name, and what follows it.
fn split(path: &str) -> Option<(&str, &str)> {
    path.strip_prefix(START).map(|rest| rest.split_at(rest.find('/').unwrap_or(rest.len())))
}

/// What follows the prefix, or all of a path that has none.
pub(crate) fn without(path: &str) -> &str {
    split(path).map_or(path, |(_, rest)| rest)
}

/// Takes the prefix off the path, and returns the name.
pub(crate) fn take(uri: &mut Uri) -> Result<Option<String>, Error> {
    let Some((name, rest)) = split(uri.path()) else { return Ok(None) };
    let (name, path) = (name.to_owned(), if rest.is_empty() { "/" } else { rest });
    let mut parts = uri.clone().into_parts();
    parts.path_and_query = Some(uri.query().map_or_else(|| path.into(), |query| format!("{path}?{query}")).parse()?);
    *uri = Uri::from_parts(parts)?;
    Ok(Some(name))
}
