//! Counts what each plugin and each user asks of the model.

use mortise_sdk::{Result, context, log, storage};
use serde::{Deserialize, Serialize};

use crate::model::Usage;

const PREFIX: &str = "usage/";

/// Whose use a turn is.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Account {
    PluginId(String),
    User(String),
}

#[derive(Serialize, Deserialize)]
pub struct Total {
    #[serde(flatten)]
    account: Account,
    /// The requests that the model began to answer.
    requests: u64,
    #[serde(flatten)]
    usage: Usage,
}

impl Account {
    /// As the host has verified it.
    pub fn of_caller() -> Self {
        context::calling_plugin().map_or_else(|| Self::User(context::user()), Self::PluginId)
    }

    pub fn key(&self) -> String {
        match self {
            Self::PluginId(id) => format!("{PREFIX}plugin/{id}"),
            Self::User(name) => format!("{PREFIX}user/{name}"),
        }
    }

    /// A failure is only logged: the answer has been paid for by now.
    pub fn charge(&self, requests: u64, usage: Usage) {
        let charged = storage::update(&self.key(), |total: Option<Total>| {
            let mut total = total.unwrap_or(Total { account: self.clone(), requests: 0, usage: Usage::default() });
            total.requests += requests;
            total.usage += usage;
            total
        });
        if let Err(error) = charged {
            log::error(format_args!("cannot count {}: {error}", self.key()));
        }
    }
}

/// Whether the caller has an administrator's rights here. A token that is limited to a plugin never has.
pub fn caller_administers() -> bool {
    context::is_administrator() && context::calling_plugin().is_none()
}

/// Every total for an administrator, and their own for anyone else.
pub fn visible_totals() -> Result<Vec<Total>> {
    if caller_administers() {
        return Ok(storage::list(PREFIX)?.into_iter().map(|(_, total)| total).collect());
    }
    Ok(storage::get(&Account::of_caller().key())?.into_iter().collect())
}
