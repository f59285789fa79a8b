//! Applies key-value writes in batches, so that concurrent calls share one flush to disk.

use std::sync::Arc;

use mortise_model::PluginId;
use sqlx::AnyConnection;
use tokio::sync::{mpsc, oneshot};

use crate::{Change, StoreError, connections::Writer, entries::select_value};

const BATCH: usize = 128;
/// Charged for each entry, so that the quota also bounds a flood of tiny ones.
const ENTRY_OVERHEAD: usize = 64;

type Outcome = Result<bool, StoreError>;

pub(crate) struct Job {
    pub organisation: Arc<str>,
    pub plugin: PluginId,
    pub change: Change,
    pub quota: i64,
    pub reply: oneshot::Sender<Outcome>,
}

impl Job {
    fn owner(&self) -> (&str, &str) {
        (&self.organisation, self.plugin.as_str())
    }
}

pub(crate) fn spawn(writer: Writer) -> mpsc::Sender<Job> {
    let (sender, mut receiver) = mpsc::channel::<Job>(BATCH);
    tokio::spawn(async move {
        let mut jobs = Vec::new();
        while receiver.recv_many(&mut jobs, BATCH).await > 0 {
            // Replicas that lock plugins in one order cannot deadlock.
            jobs.sort_by(|a, b| a.owner().cmp(&b.owner()));
            let outcomes = apply_all(&writer, &jobs).await.unwrap_or_else(|error| vec![Err(error.into()); jobs.len()]);
            for (job, outcome) in jobs.drain(..).zip(outcomes) {
                // The call may have been cancelled meanwhile.
                let _ = job.reply.send(outcome);
            }
        }
    });
    sender
}

async fn apply_all(writer: &Writer, jobs: &[Job]) -> sqlx::Result<Vec<Outcome>> {
    let mut transaction = writer.begin().await?;
    let mut outcomes = Vec::with_capacity(jobs.len());
    for own in jobs.chunk_by(|a, b| a.owner() == b.owner()) {
        // This locks the plugin's row, so no other replica gets between the reads and writes below.
        let before = add_usage(&mut transaction, &own[0], 0).await?;
        let mut usage = before;
        for job in own {
            outcomes.push(apply(&mut transaction, job, &mut usage).await?);
        }
        if usage != before {
            add_usage(&mut transaction, &own[0], usage - before).await?;
        }
    }
    transaction.commit().await?;
    Ok(outcomes)
}

async fn apply(connection: &mut AnyConnection, job: &Job, usage: &mut i64) -> sqlx::Result<Outcome> {
    let Job { organisation, plugin, change: Change { key, value, only_if }, quota, .. } = job;
    let old = select_value(&mut *connection, organisation, plugin, key).await?;
    if only_if.as_ref().is_some_and(|expected| *expected != old) {
        return Ok(Ok(false));
    }

    let size = |value: &Option<Vec<u8>>| value.as_ref().map_or(0, |v| ENTRY_OVERHEAD + key.len() + v.len()) as i64;
    let needed = *usage + size(value) - size(&old);
    // Shrinking always works, even above a quota that was lowered.
    if needed > *usage && needed > *quota {
        return Ok(Err(StoreError::Quota { needed, quota: *quota }));
    }
    *usage = needed;

    let statement = |sql| sqlx::query(sql).bind(&**organisation).bind(plugin.as_str()).bind(key.as_bytes());
    let query = match value {
        Some(value) => statement(
            "INSERT INTO entries VALUES ($1, $2, $3, $4)
             ON CONFLICT (organisation, plugin, name) DO UPDATE SET value = excluded.value",
        )
        .bind(value.as_slice()),
        None => statement("DELETE FROM entries WHERE organisation = $1 AND plugin = $2 AND name = $3"),
    };
    query.execute(connection).await?;
    Ok(Ok(true))
}

/// Returns the new total.
async fn add_usage(connection: &mut AnyConnection, job: &Job, bytes: i64) -> sqlx::Result<i64> {
    sqlx::query_scalar(
        "INSERT INTO storage_usage VALUES ($1, $2, $3)
         ON CONFLICT (organisation, plugin) DO UPDATE SET bytes = storage_usage.bytes + excluded.bytes RETURNING bytes",
    )
    .bind(&*job.organisation)
    .bind(job.plugin.as_str())
    .bind(bytes)
    .fetch_one(connection)
    .await
}
