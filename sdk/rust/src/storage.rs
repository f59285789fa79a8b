//! The plugin's own durable key-value store, holding values as JSON.
//!
//! It needs `"permissions": {"storage": true}`, and writing needs `#[tool(write)]`.

use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Result,
    host::{lift, storage as host},
};

/// The value under `key`, if there is one.
pub fn get<T: DeserializeOwned>(key: &str) -> Result<Option<T>> {
    decode(get_bytes(key)?.as_deref())
}

/// Stores `value` under `key`. It is on disk when this returns.
pub fn set(key: &str, value: &(impl Serialize + ?Sized)) -> Result<()> {
    set_bytes(key, &serde_json::to_vec(value)?)
}

/// Removes `key`, if it is there.
pub fn delete(key: &str) -> Result<()> {
    lift(host::delete(key))
}

/// Every entry whose key starts with `prefix`, in key order.
pub fn list<T: DeserializeOwned>(prefix: &str) -> Result<Vec<(String, T)>> {
    all_pages(|last: Option<&(String, T)>| page(prefix, last.map(|(key, _)| key.as_str())))
}

pub(crate) fn all_pages<T>(page_after: impl Fn(Option<&T>) -> Result<Vec<T>>) -> Result<Vec<T>> {
    let mut all = Vec::new();
    loop {
        let page = page_after(all.last())?;
        if page.is_empty() {
            return Ok(all);
        }
        all.extend(page);
    }
}

/// The next entries under `prefix` whose keys come after `after`. Only an empty page means the end.
pub fn page<T: DeserializeOwned>(prefix: &str, after: Option<&str>) -> Result<Vec<(String, T)>> {
    lift(host::scan(prefix, after))?
        .into_iter()
        .map(|(key, value)| Ok((key, serde_json::from_slice(&value)?)))
        .collect()
}

/// Replaces the value under `key` with what `change` makes of it, and returns that.
///
/// No concurrent update is lost: if another call gets in between, `change` runs again.
pub fn update<T: Serialize + DeserializeOwned>(key: &str, mut change: impl FnMut(Option<T>) -> T) -> Result<T> {
    loop {
        let old = get_bytes(key)?;
        let new = change(decode(old.as_deref())?);
        if compare_and_swap(key, old.as_deref(), Some(&serde_json::to_vec(&new)?))? {
            return Ok(new);
        }
    }
}

/// The raw value under `key`.
pub fn get_bytes(key: &str) -> Result<Option<Vec<u8>>> {
    lift(host::get(key))
}

/// Stores a raw value.
pub fn set_bytes(key: &str, value: &[u8]) -> Result<()> {
    lift(host::set(key, value))
}

/// Writes `new` only if `key` still holds `expected`, and says whether it did. `None` stands for no entry.
pub fn compare_and_swap(key: &str, expected: Option<&[u8]>, new: Option<&[u8]>) -> Result<bool> {
    lift(host::compare_and_swap(key, expected, new))
}

fn decode<T: DeserializeOwned>(bytes: Option<&[u8]>) -> Result<Option<T>> {
    Ok(bytes.map(serde_json::from_slice).transpose()?)
}
