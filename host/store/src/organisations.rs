use std::collections::{BTreeMap, BTreeSet};

use mortise_model::{
    Right,
    organisation::{self, Allowance},
};
use sqlx::AssertSqlSafe;

use crate::{Store, StoreError, choices::decode, schema};

impl Store {
    /// The name of the organisation whose rows this handle reaches.
    pub fn organisation(&self) -> &str {
        &self.organisation
    }

    /// A handle on another organisation's rows.
    pub fn of(&self, organisation: &str) -> Self {
        let mut other = self.clone();
        (other.organisation, other.written) = (organisation.into(), Default::default());
        other
    }

    /// Every organisation with its [revision](Self::revision).
    pub async fn organisations(&self) -> Result<BTreeMap<String, i64>, StoreError> {
        let rows = sqlx::query_as("SELECT name, revision FROM organisations WHERE revision >= 0")
            .fetch_all(&self.readers)
            .await?;
        Ok(rows.into_iter().collect())
    }

    /// Adds this handle's organisation. Returns false if the name is taken.
    pub async fn create_organisation(&self) -> Result<bool, StoreError> {
        let mut transaction = self.writer.begin().await?;
        let insert = sqlx::query("INSERT INTO organisations VALUES ($1, 0) ON CONFLICT DO NOTHING");
        let done = insert.bind(self.organisation()).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(done.rows_affected() > 0)
    }

    /// Deletes every row of this handle's organisation. Its name stays taken, so that nothing sealed for it, and no
    /// write of a call that is still running, can ever reach a successor.
    pub async fn delete_organisation(&self) -> Result<(), StoreError> {
        let tables = schema::tables().await?;
        let mut transaction = self.begin_change().await?;
        let owned = tables.iter().filter(|table| table.columns.iter().any(|(name, _)| name == "organisation"));
        let deletions = owned.map(|table| format!(r#"DELETE FROM "{}" WHERE organisation = $1"#, table.name));
        for sql in
            deletions.chain(["UPDATE organisations SET revision = -1 WHERE name = $1".into()]).collect::<Vec<_>>()
        {
            sqlx::query(AssertSqlSafe(sql)).bind(self.organisation()).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn allowance(&self) -> Result<Allowance, StoreError> {
        if self.organisation() == organisation::DEFAULT {
            return Ok(Allowance::All);
        }
        let select = sqlx::query_scalar("SELECT name FROM allowances WHERE organisation = $1");
        let rights: Vec<String> = select.bind(self.organisation()).fetch_all(&self.readers).await?;
        Ok(Allowance::Only(rights.iter().map(|right| decode(right)).collect::<sqlx::Result<_>>()?))
    }

    pub async fn set_allowance(&self, rights: &BTreeSet<Right>) -> Result<(), StoreError> {
        let mut transaction = self.begin_change().await?;
        let statement = |sql| sqlx::query(sql).bind(self.organisation());
        statement("DELETE FROM allowances WHERE organisation = $1").execute(&mut *transaction).await?;
        for right in rights {
            statement("INSERT INTO allowances VALUES ($1, $2)")
                .bind(right.to_string())
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }
}
