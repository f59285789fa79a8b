//! How records are packed into a row: each name once, and about 15 bytes for each record.

use std::collections::HashMap;

use mortise_model::Effect;
use serde::{Deserialize, Serialize};

use super::{Entry, Kind, Outcome, Shelf};

/// A row is rewritten whenever it has grown, so it must stay small.
const FULL_BYTES: usize = 32 << 10;
/// A row that is saved again with each new record is kept short.
const FULL_DURABLE_BYTES: usize = 2 << 10;
/// Rows expire whole, so this is how long a record can outlive its time.
const LONGEST_SPAN_US: i64 = 3_600_000_000;
const NAME_BYTES: usize = 600;
/// The other columns and the indexes.
const ROW_OVERHEAD: usize = 160;

#[derive(Clone, Debug)]
pub struct Row {
    pub id: i64,
    pub shelf: Shelf,
    pub(super) first_us: i64,
    pub(super) last_us: i64,
    /// The union of its records' [`marks`].
    pub(super) marks: i64,
    /// Every name in its records, each between line feeds, so that SQL can tell which batches a search needs.
    pub(super) names: String,
    /// A series of [`Packed`].
    pub(super) records: Vec<u8>,
}

impl Row {
    pub fn bytes(&self) -> usize {
        ROW_OVERHEAD + self.names.len() + self.records.len()
    }

    /// One row with the records of all `rows`, which are of one shelf. `None` if there are none.
    pub fn merged<'a>(id: i64, rows: impl Iterator<Item = &'a Self>) -> Option<Self> {
        let mut batch: Option<Batch> = None;
        for row in rows {
            let names: Vec<_> = row.names.split('\n').collect();
            for (time_us, packed) in unpack(&row.records).expect("it was packed here") {
                let Packed { duration_us, kind, outcome, effect, .. } = packed;
                let Extras { count, trace_id, arguments, error } = packed.extras.unwrap_or_default();
                let chain: Vec<_> = packed.chain.iter().filter_map(|line| names[*line].parse().ok()).collect();
                let [user, plugin, action, reason] =
                    [packed.user, packed.plugin, packed.action, packed.reason].map(|line| names[line]);
                let entry = Entry {
                    time_us,
                    duration_us,
                    kind,
                    outcome,
                    effect,
                    user,
                    by_ordinary_user: !matches!(row.shelf, Shelf::Administration),
                    chain: &chain,
                    plugin,
                    action,
                    reason,
                    count,
                    trace_id,
                    arguments,
                    error,
                };
                match &mut batch {
                    Some(batch) => batch.push(&entry),
                    None => batch = Some(Batch::new(id, &entry)),
                }
            }
        }
        batch.map(|batch| batch.row)
    }
}

/// A record whose names are line numbers in its row's `names`. Line 0 is empty.
#[derive(Serialize, Deserialize)]
pub(super) struct Packed<'a> {
    /// Since the previous record's time.
    pub step_us: i64,
    pub duration_us: u64,
    pub kind: Kind,
    pub outcome: Outcome,
    pub effect: Option<Effect>,
    pub user: usize,
    pub chain: Vec<usize>,
    pub plugin: usize,
    pub action: usize,
    pub reason: usize,
    #[serde(borrow)]
    pub extras: Option<Extras<'a>>,
}

/// What most records lack.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Extras<'a> {
    pub count: Option<u64>,
    pub trace_id: Option<u128>,
    pub arguments: Option<&'a str>,
    pub error: Option<&'a str>,
}

/// One bit for each value given.
pub(super) fn marks(kind: Option<Kind>, outcome: Option<Outcome>, effect: Option<Effect>) -> i64 {
    kind.map_or(0, |kind| 1 << kind as u8)
        | outcome.map_or(0, |outcome| 1 << (16 + outcome as u8))
        | effect.map_or(0, |effect| 1 << (32 + effect as u8))
}

/// A row that is being filled.
pub struct Batch {
    pub row: Row,
    lines: HashMap<Box<str>, usize>,
    previous_us: i64,
}

impl Batch {
    pub fn new(id: i64, first: &Entry<'_>) -> Self {
        let (shelf, first_us, last_us) = (first.shelf(), first.time_us, first.time_us);
        let row = Row { id, shelf, first_us, last_us, marks: 0, names: "\n".into(), records: Vec::new() };
        let mut batch = Self { row, lines: HashMap::new(), previous_us: 0 };
        batch.push(first);
        batch
    }

    pub fn has_room_for(&self, entry: &Entry<'_>) -> bool {
        let is_durable = matches!(entry.shelf(), Shelf::Administration | Shelf::Writes);
        self.row.bytes() < if is_durable { FULL_DURABLE_BYTES } else { FULL_BYTES }
            && entry.time_us - self.row.first_us < LONGEST_SPAN_US
    }

    pub fn push(&mut self, entry: &Entry<'_>) {
        let Entry { time_us, duration_us, kind, outcome, effect, count, trace_id, arguments, error, .. } = *entry;
        let packed = Packed {
            step_us: time_us - std::mem::replace(&mut self.previous_us, time_us),
            duration_us,
            kind,
            outcome,
            effect,
            user: self.line_of(entry.user),
            chain: entry.chain.iter().map(|plugin| self.line_of(plugin.as_str())).collect(),
            plugin: self.line_of(entry.plugin),
            action: self.line_of(entry.action),
            reason: self.line_of(entry.reason),
            extras: Some(Extras { count, trace_id, arguments, error }).filter(|extras| *extras != Extras::default()),
        };
        let row = &mut self.row;
        row.records = postcard::to_extend(&packed, std::mem::take(&mut row.records)).expect("a Vec has room");
        (row.first_us, row.last_us) = (row.first_us.min(time_us), row.last_us.max(time_us));
        row.marks |= marks(Some(kind), Some(outcome), effect);
    }

    fn line_of(&mut self, name: &str) -> usize {
        if name.is_empty() {
            return 0;
        }
        let name = &name[..name.floor_char_boundary(NAME_BYTES)];
        if let Some(line) = self.lines.get(name) {
            return *line;
        }
        let printable = name.chars().map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c });
        self.row.names.extend(printable.chain(['\n']));
        let line = self.lines.len() + 1;
        self.lines.insert(name.into(), line);
        line
    }
}

/// Each record of a row with its time, in the order of writing.
pub(super) fn unpack(mut records: &[u8]) -> postcard::Result<Vec<(i64, Packed<'_>)>> {
    let (mut all, mut time_us) = (Vec::new(), 0);
    while !records.is_empty() {
        let (packed, rest) = postcard::take_from_bytes::<Packed<'_>>(records)?;
        (time_us, records) = (packed.step_us.saturating_add(time_us), rest);
        all.push((time_us, packed));
    }
    Ok(all)
}
