//! The audit log of one organisation. Recording only appends to a batch in memory; a task saves the batches.

mod act;
mod backlog;
mod unfinished;
mod writer;

use std::{
    str::FromStr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::UNIX_EPOCH,
};

pub use act::Act;
pub(crate) use act::Action;
use backlog::Backlog;
pub use mortise_store::audit::{Entry, Filter, Kind, Outcome, Position, Record};
use mortise_store::{Store, StoreError};
use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use tokio::sync::{Notify, oneshot};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::Config;

/// How much the audit log records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    Off,
    #[default]
    On,
    /// Also the arguments of tool calls and their error texts, which often quote them.
    Arguments,
}

impl FromStr for Detail {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "off" => Ok(Self::Off),
            "on" => Ok(Self::On),
            "arguments" => Ok(Self::Arguments),
            _ => Err("it is one of off, on and arguments"),
        }
    }
}

/// Why a record is not on disk.
#[derive(Debug, thiserror::Error)]
pub enum Unrecorded {
    #[error("the audit log cannot be written: {0}")]
    Store(#[from] StoreError),
    #[error("the audit log cannot be written: the database has not taken its earlier records")]
    Stalled,
}

impl Unrecorded {
    pub(crate) const REASON: &str = "not run: the audit log could not be written";
}

pub struct Audit {
    shared: Arc<Shared>,
    pub(crate) detail: Detail,
    pub(crate) denials: Counter,
    pub(crate) lost: Counter,
    _stop: DropGuard,
}

struct Shared {
    store: Store,
    days: usize,
    shelf_bytes: usize,
    backlog: Mutex<Backlog>,
    recorded: Notify,
    awaited: Notify,
    failing: AtomicBool,
}

fn now_us() -> i64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as i64
}

impl Shared {
    fn oldest_us(&self) -> i64 {
        now_us() - self.days as i64 * 86_400_000_000
    }
}

impl Audit {
    pub(crate) fn start(store: Store, config: &Config) -> Self {
        let (limits, detail) = (&config.limits, config.audit);
        let shared = Arc::new(Shared {
            store,
            days: limits.audit_days,
            shelf_bytes: limits.audit_bytes,
            backlog: Mutex::default(),
            recorded: Notify::new(),
            awaited: Notify::new(),
            failing: false.into(),
        });
        let stop = CancellationToken::new();
        tokio::spawn(writer::run(shared.clone(), config.watch, stop.clone()));
        Self { shared, detail, denials: Counter::default(), lost: Counter::default(), _stop: stop.drop_guard() }
    }

    /// Records something that has just happened and took no time. It is on disk within a second.
    pub fn note(&self, entry: Entry<'_>) {
        self.add(Entry { time_us: now_us(), ..entry }, None);
    }

    fn add(&self, mut entry: Entry<'_>, begun: Option<i64>) {
        if entry.outcome == Outcome::Denied {
            entry.kind = Kind::Denial;
            self.denials.inc();
        }
        if self.detail == Detail::Off {
            return;
        }
        let mut backlog = self.shared.backlog.lock();
        if !backlog.add(&entry, begun) {
            self.lost.inc();
        }
        if !std::mem::replace(&mut backlog.announced, true) {
            self.shared.recorded.notify_one();
        }
    }

    fn begin(&self, entry: &Entry<'_>) -> Result<i64, Unrecorded> {
        let mut backlog = self.shared.backlog.lock();
        if backlog.is_full() { Err(Unrecorded::Stalled) } else { Ok(backlog.unfinished.begin(entry)) }
    }

    /// Waits until every record so far is on disk. Those who wait at the same time share one transaction.
    pub async fn flush(&self) -> Result<(), Unrecorded> {
        if self.detail == Detail::Off {
            return Ok(());
        }
        let (waiter, saved) = oneshot::channel();
        self.shared.backlog.lock().waiters.push(waiter);
        self.shared.awaited.notify_one();
        Ok(saved.await.map_err(|_| Unrecorded::Stalled)??)
    }

    /// Whether the last attempt to save records failed.
    pub fn is_failing(&self) -> bool {
        self.shared.failing.load(Relaxed)
    }

    /// The newest `limit` records before `cursor` that match.
    pub async fn search(
        &self,
        mut filter: Filter,
        cursor: Option<Position>,
        limit: usize,
    ) -> Result<Vec<Record>, crate::Error> {
        // What is saved can still be read while the disk is full.
        let _ = self.flush().await;
        filter.since_ms = filter.since_ms.max(Some(self.shared.oldest_us() / 1000));
        Ok(self.shared.store.search_audit(&filter, cursor, limit).await?)
    }
}

/// Records a command that changed the database directly, with no host around it.
pub(crate) async fn record_command(store: &Store, action: &str) -> Result<(), StoreError> {
    let entry = Entry { time_us: now_us(), kind: Kind::Administration, user: "admin", action, ..Entry::default() };
    store.save_audit(&[&backlog::new_batch(&entry).row], &[]).await
}
