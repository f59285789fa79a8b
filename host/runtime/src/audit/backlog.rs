//! The records that the database does not have yet.

use std::{
    mem::take,
    time::{Duration, Instant},
};

use mortise_store::{
    StoreError,
    audit::{Batch, Entry, Kind, Outcome, Row, Shelf},
};
use tokio::sync::oneshot;

use super::{now_us, unfinished::Unfinished};

/// How much may wait in memory while the database cannot be written.
const MOST_BYTES: usize = 64 << 20;
/// Anyone can send requests without a token, so only this many a minute get a record each.
const STRANGERS_A_MINUTE: u32 = 60;

pub(super) type Waiter = oneshot::Sender<Result<(), StoreError>>;

#[derive(Default)]
pub(super) struct Backlog {
    /// The batch that each shelf is filling, and whether it has grown since it was last saved.
    open: [Option<(Batch, bool)>; Shelf::COUNT],
    closed: Vec<Row>,
    closed_bytes: usize,
    /// The size of the batches that have filled up since the writer last took this figure.
    pub filled_bytes: usize,
    pub unfinished: Unfinished,
    pub waiters: Vec<Waiter>,
    /// Whether the writer knows that there is something to save.
    pub announced: bool,
    strangers_this_minute: Option<(Instant, u32)>,
    unlisted_strangers: u64,
    lost: u64,
}

/// What one transaction saves.
pub(super) struct Shipment {
    closed: Vec<Row>,
    open: Vec<Row>,
    pub obsolete: Vec<i64>,
}

impl Shipment {
    pub fn rows(&self) -> Vec<&Row> {
        self.closed.iter().chain(&self.open).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.closed.is_empty() && self.open.is_empty() && self.obsolete.is_empty()
    }

    fn closed_bytes(&self) -> usize {
        self.closed.iter().map(Row::bytes).sum()
    }
}

pub(super) fn new_id() -> i64 {
    (getrandom::u64().expect("the system has random bytes") >> 1) as i64
}

pub(super) fn new_batch(first: &Entry<'_>) -> Batch {
    Batch::new(new_id(), first)
}

impl Backlog {
    pub fn is_full(&self) -> bool {
        self.closed_bytes > MOST_BYTES
    }

    /// Adds a record, in place of the unfinished one with the ticket `begun`. Says false if there was no room, and it was only counted.
    pub fn add(&mut self, entry: &Entry<'_>, begun: Option<i64>) -> bool {
        if self.is_full() && begun.is_none() {
            self.lost += 1;
            return false;
        }
        if entry.kind == Kind::Denial && entry.user.is_empty() && !self.lists_stranger() {
            self.unlisted_strangers += 1;
        } else {
            self.push(entry);
        }
        begun.into_iter().for_each(|ticket| self.unfinished.end(ticket));
        true
    }

    fn lists_stranger(&mut self) -> bool {
        self.strangers_this_minute.take_if(|(start, _)| start.elapsed() > Duration::from_secs(60));
        let (_, count) = self.strangers_this_minute.get_or_insert((Instant::now(), 0));
        *count = count.saturating_add(1);
        *count <= STRANGERS_A_MINUTE
    }

    fn push(&mut self, entry: &Entry<'_>) {
        match &mut self.open[entry.shelf() as usize] {
            Some((batch, grown)) if batch.has_room_for(entry) => {
                batch.push(entry);
                *grown = true;
            }
            place => {
                let Some((full, unsaved)) = place.replace((new_batch(entry), true)) else { return };
                self.filled_bytes += full.row.bytes();
                if unsaved {
                    self.close(full.row);
                }
            }
        }
    }

    fn close(&mut self, row: Row) {
        self.closed_bytes += row.bytes();
        self.closed.push(row);
    }

    fn summarise(&mut self, count: u64, kind: Kind, outcome: Outcome, reason: &str) {
        if count > 0 {
            let entry = Entry { time_us: now_us(), kind, outcome, action: "*", reason, ..Entry::default() };
            self.push(&Entry { count: Some(count), ..entry });
        }
    }

    /// Everything that is to be saved. [`Self::settle`] must follow.
    pub fn ship(&mut self) -> Shipment {
        let (strangers, lost) = (take(&mut self.unlisted_strangers), take(&mut self.lost));
        self.summarise(strangers, Kind::Denial, Outcome::Denied, "further requests without a valid token");
        self.summarise(lost, Kind::Administration, Outcome::Error, "records lost while the database was failing");
        self.announced = false;
        let grown = self.open.iter_mut().flatten().filter(|(_, grown)| *grown);
        let (unfinished, obsolete) = self.unfinished.take_changes();
        let open = grown.map(|(batch, _)| batch.row.clone()).chain(unfinished).collect();
        Shipment { open, closed: take(&mut self.closed), obsolete }
    }

    pub fn settle(&mut self, shipment: Shipment, saved: bool) {
        if saved {
            self.closed_bytes -= shipment.closed_bytes();
            for (batch, grown) in self.open.iter_mut().flatten() {
                *grown &= !shipment.open.iter().any(|row| row.id == batch.row.id && row.bytes() == batch.row.bytes());
            }
        } else {
            self.closed.splice(..0, shipment.closed);
            self.unfinished.note_failed_save();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_does_not_fit_while_the_database_fails_is_counted() {
        let (mut backlog, arguments) = (Backlog::default(), "x".repeat(1 << 20));
        let entry = Entry { user: "ann", arguments: Some(&arguments), ..Entry::default() };
        let kept = (0..100).filter(|_| backlog.add(&entry, None)).count();
        assert_eq!((kept, backlog.lost), (65, 35));

        let failed = backlog.ship();
        backlog.settle(failed, false);
        let retried = backlog.ship();
        assert_eq!(retried.rows().len(), kept + 1, "every batch, and the summary of the loss");
        backlog.settle(retried, true);
        assert!(backlog.ship().is_empty() && backlog.add(&entry, None));
    }
}
