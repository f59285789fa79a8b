//! One record, as it is written and as it is read.

use mortise_model::{Effect, PluginId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

// Batches store these by their place in the list, so new variants go at the end.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "AuditKind")]
pub enum Kind {
    Administration,
    #[default]
    Call,
    Denial,
}

/// "unfinished" is a change that is still running, or whose process died before it could record the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "AuditOutcome")]
pub enum Outcome {
    #[default]
    Ok,
    Error,
    Denied,
    Cancelled,
    Unfinished,
}

impl Outcome {
    pub const ENDINGS: [Self; 4] = [Self::Ok, Self::Error, Self::Denied, Self::Cancelled];

    pub fn name(self) -> &'static str {
        ["ok", "error", "denied", "cancelled", "unfinished"][self as usize]
    }
}

/// Each has its own share of the disk, so that a flood of one sort of record cannot push out another.
#[derive(Clone, Copy, Debug)]
pub enum Shelf {
    Administration,
    Writes,
    Reads,
    Denials,
}

impl Shelf {
    pub const COUNT: usize = 4;
}

/// A [`Record`] to be written. An empty text stands for none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entry<'a> {
    pub time_us: i64,
    pub duration_us: u64,
    pub kind: Kind,
    pub outcome: Outcome,
    pub effect: Option<Effect>,
    pub user: &'a str,
    /// Keeps it off the shelf of administration, which only administrators may be able to fill.
    pub by_ordinary_user: bool,
    pub chain: &'a [PluginId],
    pub plugin: &'a str,
    pub action: &'a str,
    pub reason: &'a str,
    pub count: Option<u64>,
    pub trace_id: Option<u128>,
    pub arguments: Option<&'a str>,
    pub error: Option<&'a str>,
}

impl Entry<'_> {
    pub fn shelf(&self) -> Shelf {
        match (self.kind, self.effect) {
            (Kind::Administration, _) if !self.by_ordinary_user => Shelf::Administration,
            (Kind::Administration, _) | (Kind::Call, Some(Effect::Write)) => Shelf::Writes,
            (Kind::Call, _) => Shelf::Reads,
            (Kind::Denial, _) => Shelf::Denials,
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "AuditRecord")]
pub struct Record {
    /// As a cursor, it gives the records before this one.
    pub id: String,
    /// When it began, in milliseconds since the Unix epoch.
    pub time_ms: i64,
    pub kind: Kind,
    /// Null if the request had no valid token.
    pub user: Option<String>,
    /// The plugins that the call came through, outermost first.
    pub chain: Vec<String>,
    /// The plugin that ran or was changed.
    pub plugin: Option<String>,
    /// A tool's canonical name, an MCP method, or an HTTP method and path.
    pub action: String,
    pub effect: Option<Effect>,
    pub outcome: Outcome,
    /// The host's own words on the outcome, such as the right or the limit that was met.
    pub reason: Option<String>,
    pub duration_ms: f64,
    /// How many events it stands for. Only a summary has more than 1.
    pub count: u64,
    pub trace_id: Option<String>,
    /// JSON text, cut at 4 KiB. Only with `--audit arguments`.
    pub arguments: Option<String>,
    /// The error's text, cut at 4 KiB. Only with `--audit arguments`.
    pub error: Option<String>,
}
