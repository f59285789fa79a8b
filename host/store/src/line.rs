//! Messages between the replicas on one PostgreSQL database, by LISTEN and NOTIFY. Nothing is stored.

use std::time::Duration;

use sqlx::{AnyPool, AssertSqlSafe, Executor, postgres::PgListener};
use tokio::time::{Instant, timeout, timeout_at};

use crate::{Store, StoreError, connections::PATIENCE};

/// PostgreSQL takes payloads of less than 8,000 bytes.
const PART_BYTES: usize = 7_900;
/// The server hangs up on a replica that misses five of these, so that the others stop waiting for it.
const HEARTBEAT: Duration = Duration::from_secs(1);

/// One replica, for as long as its connection lasts.
pub type Member = i64;

/// The sending end.
#[derive(Clone)]
pub struct Line {
    pool: AnyPool,
    channel: String,
    pub me: Member,
}

/// The receiving end. This process is a member until it is dropped or fails.
pub struct Receiver {
    listener: PgListener,
    next_heartbeat: Instant,
}

fn in_time<T>(outcome: Result<sqlx::Result<T>, tokio::time::error::Elapsed>) -> sqlx::Result<T> {
    outcome.unwrap_or(Err(sqlx::Error::PoolTimedOut))
}

impl Store {
    /// Whether the database is PostgreSQL, which alone has a line.
    pub fn has_line(&self) -> bool {
        self.address.file.is_none()
    }

    pub async fn join_line(&self) -> Result<(Line, Receiver), StoreError> {
        let joining = async {
            let mut listener = PgListener::connect(self.address.options.database_url.as_str()).await?;
            listener.eager_reconnect(false);
            // Named after one of our tables, since other schemas of the database may hold other installations.
            let names = "SELECT 'mortise_' || 'formats'::regclass::oid, pg_backend_pid()::bigint";
            let (channel, me): (String, Member) = sqlx::query_as(names).fetch_one(&mut listener).await?;
            listener.listen_all([channel.as_str(), &format!("{channel}_{me}")]).await?;
            let enrol = format!("SET idle_session_timeout = '5s'; SET application_name = '{channel}'");
            listener.execute(AssertSqlSafe(enrol)).await?;
            let receiver = Receiver { listener, next_heartbeat: Instant::now() + HEARTBEAT };
            Ok((Line { pool: self.readers.clone(), channel, me }, receiver))
        };
        Ok(in_time(timeout(PATIENCE, joining).await)?)
    }
}

impl Line {
    pub async fn others(&self) -> Result<Vec<Member>, StoreError> {
        let select = sqlx::query_scalar(
            "SELECT pid::bigint FROM pg_stat_activity
             WHERE datname = current_database() AND application_name = $1 AND pid <> $2",
        );
        Ok(select.bind(self.channel.as_str()).bind(self.me).fetch_all(&self.pool).await?)
    }

    /// Sends ASCII without commas to one member, or to all, this one included.
    pub async fn send(&self, to: Option<Member>, text: &str) -> Result<(), StoreError> {
        // The notices of one transaction arrive together and in order. Each says how many are still to come.
        let parts = text.as_bytes().chunks(PART_BYTES).rev().enumerate().rev();
        let parts: Vec<_> = parts.map(|(left, part)| format!("{left} {}", String::from_utf8_lossy(part))).collect();
        let channel = to.map_or_else(|| self.channel.clone(), |member| format!("{}_{member}", self.channel));
        let notify = sqlx::query("SELECT COUNT(pg_notify($1, part)) FROM string_to_table($2, ',') AS part");
        Ok(notify.bind(channel).bind(parts.join(",")).execute(&self.pool).await.map(drop)?)
    }
}

impl Receiver {
    /// The next message. After an error, join again.
    pub async fn receive(&mut self) -> Result<String, StoreError> {
        let mut text = String::new();
        loop {
            if Instant::now() >= self.next_heartbeat {
                in_time(timeout(PATIENCE, self.listener.execute("")).await)?;
                self.next_heartbeat = Instant::now() + HEARTBEAT;
            }
            let Ok(notice) = timeout_at(self.next_heartbeat, self.listener.try_recv()).await else { continue };
            let notice = notice?.ok_or_else(StoreError::hung_up)?;
            let (left, part) = notice.payload().split_once(' ').unwrap_or_default();
            text.push_str(part);
            if left == "0" {
                return Ok(text);
            }
        }
    }
}
