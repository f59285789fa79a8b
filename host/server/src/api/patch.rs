//! Partial edits, in the manner of JSON Merge Patch: a key left out is kept, and a null one is cleared.

use std::collections::BTreeMap;

use axum::{
    Json,
    extract::FromRequestParts,
    http::{StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use mortise_runtime::{History, model::Digest};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::{problem::Problem, router::App};

/// One key of an edit. With `#[serde(default)]`, it tells a key that was left out from a null one.
#[derive(JsonSchema)]
#[schemars(with = "Option<T>", inline, bound = "T: JsonSchema")]
pub(super) struct Field<T>(Option<Option<T>>);

impl<T> Default for Field<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Field<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Option::deserialize(deserializer).map(|value| Self(Some(value)))
    }
}

impl<T: Serialize> Field<T> {
    pub fn is_given(&self) -> bool {
        self.0.is_some()
    }

    pub fn value(&self) -> Option<&T> {
        self.0.as_ref()?.as_ref()
    }

    pub fn apply(&self, object: &mut Value, key: &str) {
        match &self.0 {
            None => {}
            Some(None) => remove(object, key),
            Some(Some(value)) => object[key] = json!(value),
        }
    }
}

/// An edit to some of the entries of a map.
pub(super) type Entries<T = String> = Field<BTreeMap<String, Option<T>>>;

impl<T: Serialize> Entries<T> {
    /// Like [`Field::apply`], one entry at a time. Header names are the same in any case.
    pub fn merge(&self, object: &mut Value, key: &str) {
        let Some(entries) = self.value() else { return self.apply(object, key) };
        for name in entries.keys() {
            if let Some(known) = object.get_mut(key).and_then(Value::as_object_mut) {
                known.retain(|known, _| known != name && !(key == "headers" && known.eq_ignore_ascii_case(name)));
            }
        }
        for (name, value) in entries.iter().filter(|(_, value)| value.is_some()) {
            object[key][name] = json!(value);
        }
    }
}

fn remove(object: &mut Value, key: &str) {
    object.as_object_mut().map(|object| object.shift_remove(key));
}

/// Refuses a required text that a new item lacks, or that an edit would empty.
pub(super) fn require(name: &str, field: &Field<String>, creating: bool) -> Result<(), Problem> {
    if (creating || field.is_given()) && field.value().is_none_or(|text| text.trim().is_empty()) {
        return Err(Problem::bad_request(format!("{name} is required and cannot be empty")));
    }
    Ok(())
}

/// The ETag of a plugin or tool. One that the API made changes with each edit; any other has only its switch.
pub(super) fn etag(history: Option<&History>, enabled: bool) -> String {
    let state =
        history.map_or_else(|| enabled.to_string(), |history| format!("{} {}", history.created_at, history.revision));
    format!("\"{}\"", &Digest::of(state.as_bytes()).to_string()[..16])
}

pub(super) fn tagged(etag: String, view: impl Serialize) -> Response {
    ([(header::ETAG, etag)], Json(view)).into_response()
}

/// The request's `If-Match` header.
pub(super) struct IfMatch(Option<String>);

impl FromRequestParts<App> for IfMatch {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, _: &App) -> Result<Self, Problem> {
        Ok(Self(request.headers.get(header::IF_MATCH).map(|value| String::from_utf8_lossy(value.as_bytes()).into())))
    }
}

fn outdated() -> Problem {
    Problem(StatusCode::PRECONDITION_FAILED, "it has changed since you read it; read it again".into())
}

impl IfMatch {
    pub fn check(&self, current: &str) -> Result<(), Problem> {
        // Compressing proxies weaken tags, and shells eat quotes.
        let matches = |tag: &str| {
            ["*", current.trim_matches('"')].contains(&tag.trim().trim_start_matches("W/").trim_matches('"'))
        };
        if self.0.as_ref().is_none_or(|tags| tags.split(',').any(matches)) {
            return Ok(());
        }
        Err(outdated())
    }

    /// Sets a switch that is the whole of its ETag. `write` says whether it changed the stored one: if not, another
    /// process has just done so.
    pub async fn switch<F>(&self, now: bool, wanted: Option<bool>, write: impl FnOnce(bool) -> F) -> Result<(), Problem>
    where
        F: Future<Output = Result<bool, mortise_runtime::Error>>,
    {
        self.check(&etag(None, now))?;
        let is_conditional = self.check(&etag(None, !now)).is_err();
        match wanted.filter(|wanted| *wanted != now || !is_conditional) {
            Some(wanted) if !write(wanted).await? && is_conditional => Err(outdated()),
            _ => Ok(()),
        }
    }
}
