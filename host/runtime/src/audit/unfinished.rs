//! The changes that have begun and not ended. Each shelf keeps them in one row, which stays if the process dies.
//!
//! A row for each would take two statements a call, which cost more than the call.

use std::{collections::BTreeMap, mem::take};

use mortise_store::audit::{Batch, Entry, Row, Shelf};

use super::backlog::new_id;

pub(super) struct Unfinished {
    /// A record each, by its ticket.
    records: BTreeMap<i64, Row>,
    last_ticket: i64,
    ids: [i64; Shelf::COUNT],
    /// Whether a shelf's row in the database may be out of date.
    changed: [bool; Shelf::COUNT],
}

impl Default for Unfinished {
    fn default() -> Self {
        let ids = std::array::from_fn(|_| new_id());
        Self { records: BTreeMap::new(), last_ticket: 0, ids, changed: Default::default() }
    }
}

impl Unfinished {
    /// Returns the ticket for [`Self::end`].
    pub fn begin(&mut self, entry: &Entry<'_>) -> i64 {
        self.last_ticket += 1;
        self.changed[entry.shelf() as usize] = true;
        self.records.insert(self.last_ticket, Batch::new(self.last_ticket, entry).row);
        self.last_ticket
    }

    pub fn end(&mut self, ticket: i64) {
        if let Some(record) = self.records.remove(&ticket) {
            self.changed[record.shelf as usize] = true;
        }
    }

    /// The rows to write, and those to remove.
    pub fn take_changes(&mut self) -> (Vec<Row>, Vec<i64>) {
        let (mut written, mut removed) = (Vec::new(), Vec::new());
        for shelf in (0..Shelf::COUNT).filter(|shelf| take(&mut self.changed[*shelf])) {
            let records = self.records.values().filter(|record| record.shelf as usize == shelf);
            match Row::merged(self.ids[shelf], records) {
                Some(row) => written.push(row),
                None => removed.push(self.ids[shelf]),
            }
        }
        (written, removed)
    }

    pub fn note_failed_save(&mut self) {
        self.changed = [true; Shelf::COUNT];
    }
}
