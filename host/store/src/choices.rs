//! What operators have enabled and approved.

use std::{collections::BTreeSet, str::FromStr, sync::atomic::Ordering};

use mortise_model::{Choices, InvalidValue, PluginId, Right};
use sqlx::{Any, Transaction, any::AnyArguments, query::Query};

use crate::{Store, StoreError, data_keys::require_key};

impl Store {
    /// A number that grows with every change that the organisation's administrators make, in any process.
    pub async fn revision(&self) -> Result<i64, StoreError> {
        let select = sqlx::query_scalar("SELECT revision FROM organisations WHERE name = $1");
        Ok(select.bind(self.organisation()).fetch_one(&self.readers).await?)
    }

    /// No change made through this handle has a later revision.
    pub fn last_written(&self) -> i64 {
        self.written.load(Ordering::Relaxed)
    }

    pub async fn choices(&self) -> Result<Choices, StoreError> {
        let disabled: Vec<String> = sqlx::query_scalar("SELECT plugin FROM disabled_plugins WHERE organisation = $1")
            .bind(self.organisation())
            .fetch_all(&self.readers)
            .await?;
        let approvals: Vec<(String, String)> =
            sqlx::query_as("SELECT plugin, name FROM approvals WHERE organisation = $1")
                .bind(self.organisation())
                .fetch_all(&self.readers)
                .await?;
        let switches: Vec<(String, i64)> =
            sqlx::query_as("SELECT tool, enabled FROM tool_switches WHERE organisation = $1")
                .bind(self.organisation())
                .fetch_all(&self.readers)
                .await?;
        let tools = switches.into_iter().map(|(tool, enabled)| (tool, enabled != 0)).collect();
        let mut choices = Choices { tools, allowance: self.allowance().await?, ..Choices::default() };
        for plugin in disabled {
            choices.disabled.insert(decode(&plugin)?);
        }
        for (plugin, right) in approvals {
            choices.approved.entry(decode(&plugin)?).or_default().insert(decode(&right)?);
        }
        Ok(choices)
    }

    /// Says whether that changed it.
    pub async fn set_enabled(&self, plugin: &PluginId, enabled: bool) -> Result<bool, StoreError> {
        let statement = if enabled {
            "DELETE FROM disabled_plugins WHERE organisation = $1 AND plugin = $2"
        } else {
            "INSERT INTO disabled_plugins VALUES ($1, $2) ON CONFLICT DO NOTHING"
        };
        self.change(sqlx::query(statement).bind(self.organisation()).bind(plugin.as_str())).await
    }

    /// `tool` is a stable id. Says whether that changed its switch.
    pub async fn set_tool_enabled(&self, plugin: &PluginId, tool: &str, enabled: bool) -> Result<bool, StoreError> {
        let upsert = sqlx::query(
            "INSERT INTO tool_switches VALUES ($1, $2, $3, $4)
             ON CONFLICT (organisation, tool) DO UPDATE SET enabled = $4 WHERE tool_switches.enabled <> $4",
        );
        self.change(upsert.bind(self.organisation()).bind(plugin.as_str()).bind(tool).bind(i64::from(enabled))).await
    }

    /// Replaces what is approved for `plugin`.
    pub async fn set_approved(&self, plugin: &PluginId, rights: &BTreeSet<Right>) -> Result<(), StoreError> {
        let mut transaction = self.begin_change().await?;
        sqlx::query("DELETE FROM approvals WHERE organisation = $1 AND plugin = $2")
            .bind(self.organisation())
            .bind(plugin.as_str())
            .execute(&mut *transaction)
            .await?;
        for right in rights {
            sqlx::query("INSERT INTO approvals VALUES ($1, $2, $3)")
                .bind(self.organisation())
                .bind(plugin.as_str())
                .bind(right.to_string())
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Makes a change of one statement, and says whether it touched a row.
    pub(crate) async fn change(&self, statement: Query<'_, Any, AnyArguments>) -> Result<bool, StoreError> {
        finish(self.begin_change().await?, statement).await
    }

    /// Like [`Self::change`], for a statement that writes `sealed`.
    pub(crate) async fn change_sealed(
        &self,
        statement: Query<'_, Any, AnyArguments>,
        sealed: &[u8],
    ) -> Result<bool, StoreError> {
        let mut transaction = self.begin_change().await?;
        require_key(&mut transaction, sealed).await?;
        finish(transaction, statement).await
    }

    /// A transaction that advances the revision. That locks the organisation's row, so its changes take turns.
    pub(crate) async fn begin_change(&self) -> sqlx::Result<Transaction<'static, Any>> {
        let mut transaction = self.writer.begin().await?;
        // It fails for an organisation that has just been deleted.
        let revision = sqlx::query_scalar(
            "UPDATE organisations SET revision = revision + 1 WHERE name = $1 AND revision >= 0 RETURNING revision",
        )
        .bind(self.organisation())
        .fetch_one(&mut *transaction)
        .await?;
        self.written.fetch_max(revision, Ordering::Relaxed);
        Ok(transaction)
    }
}

/// Commits `transaction` after one last statement, and says whether that touched a row.
pub(crate) async fn finish(
    mut transaction: Transaction<'_, Any>,
    statement: Query<'_, Any, AnyArguments>,
) -> Result<bool, StoreError> {
    let done = statement.execute(&mut *transaction).await?;
    transaction.commit().await?;
    Ok(done.rows_affected() > 0)
}

pub(crate) fn decode<T: FromStr<Err = InvalidValue>>(text: &str) -> sqlx::Result<T> {
    text.parse().map_err(sqlx::Error::decode)
}
