//! Finds records, newest first. SQL picks the batches that could hold a match, and only those are unpacked.

use std::{
    collections::{BTreeMap, HashSet},
    fmt,
    str::FromStr,
};

use mortise_model::Effect;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Kind, Outcome, Record,
    batch::{Packed, marks, unpack},
};
use crate::{Store, StoreError};

/// What a record must be like. Every part that is given must match.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Filter {
    pub kind: Option<Kind>,
    pub outcome: Option<Outcome>,
    pub effect: Option<Effect>,
    pub user: Option<String>,
    /// The plugin that ran, or one in the chain.
    pub plugin: Option<String>,
    pub action: Option<String>,
    /// Part of the user, a plugin, the action or the reason, in either case of A to Z.
    pub q: Option<String>,
    /// The earliest time, in milliseconds since the Unix epoch.
    pub since_ms: Option<i64>,
    /// The time that records must be before.
    pub until_ms: Option<i64>,
}

/// A record's place in the log. Batches of several processes overlap in time, so time comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    time_us: i64,
    batch: i64,
    index: i64,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.time_us, self.batch, self.index)
    }
}

impl FromStr for Position {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.splitn(3, '.').map(str::parse).collect::<Result<Vec<i64>, _>>().as_deref() {
            Ok(&[time_us, batch, index]) => Ok(Self { time_us, batch, index }),
            _ => Err("the cursor is not one that this list gave"),
        }
    }
}

struct Search<'a> {
    filter: &'a Filter,
    marks: i64,
    part: Option<String>,
    since_us: i64,
    before: Position,
    limit: usize,
    found: BTreeMap<Position, Record>,
}

impl Store {
    /// The newest `limit` records before `cursor` that match.
    pub async fn search_audit(
        &self,
        filter: &Filter,
        cursor: Option<Position>,
        limit: usize,
    ) -> Result<Vec<Record>, StoreError> {
        let until_us = filter.until_ms.unwrap_or(i64::MAX).saturating_mul(1000);
        let until = Position { time_us: until_us, batch: i64::MIN, index: 0 };
        let mut search = Search {
            filter,
            marks: marks(filter.kind, filter.outcome, filter.effect),
            part: filter.q.as_deref().map(str::to_ascii_lowercase),
            since_us: filter.since_ms.unwrap_or(0).saturating_mul(1000),
            before: cursor.unwrap_or(until).min(until),
            limit,
            found: BTreeMap::new(),
        };
        // Each round starts from the top, because a batch that is still growing moves up in the order.
        let (mut seen, mut most) = (HashSet::new(), 32);
        'rounds: loop {
            let candidates = self.audit_candidates(&search, most).await?;
            for &(id, last_us) in &candidates {
                if search.floor().is_some_and(|floor| last_us < floor.time_us) {
                    break 'rounds;
                }
                if seen.insert(id)
                    && let Some((names, records)) = self.audit_batch(id).await?
                {
                    search.read(id, &names, &records).map_err(sqlx::Error::decode)?;
                }
            }
            if candidates.len() < most {
                break;
            }
            most *= 16;
        }
        Ok(search.found.into_values().rev().collect())
    }

    async fn audit_candidates(&self, search: &Search<'_>, most: usize) -> sqlx::Result<Vec<(i64, i64)>> {
        let line = |name: &Option<String>| pattern(name.as_deref(), "\n", |c| !c.is_control());
        sqlx::query_as(
            "SELECT id, last_us FROM audit
             WHERE organisation = $1 AND last_us >= $2 AND first_us <= $3 AND (marks & $4) = $4
                 AND ($5 = '' OR names LIKE $5) AND ($6 = '' OR names LIKE $6) AND ($7 = '' OR names LIKE $7)
                 AND ($8 = '' OR LOWER(names) LIKE $8)
             ORDER BY last_us DESC LIMIT $9",
        )
        .bind(&*self.organisation)
        .bind(search.since_us)
        .bind(search.before.time_us)
        .bind(search.marks)
        .bind(line(&search.filter.user))
        .bind(line(&search.filter.plugin))
        .bind(line(&search.filter.action))
        // Databases disagree on the lower case of other letters.
        .bind(pattern(search.part.as_deref(), "", |c| c.is_ascii_graphic()))
        .bind(most as i64)
        .fetch_all(&self.readers)
        .await
    }

    async fn audit_batch(&self, id: i64) -> sqlx::Result<Option<(String, Vec<u8>)>> {
        let select = sqlx::query_as("SELECT names, records FROM audit WHERE organisation = $1 AND id = $2");
        select.bind(&*self.organisation).bind(id).fetch_optional(&self.readers).await
    }
}

/// A LIKE pattern that matches at least the texts that contain `text` between two `edge`s.
fn pattern(text: Option<&str>, edge: &str, is_plain: fn(char) -> bool) -> String {
    const LONGEST: usize = 100;
    let Some(text) = text else { return String::new() };
    let literal = |c| if is_plain(c) && c != '%' && c != '\\' { c } else { '_' };
    let start: String = text.chars().take(LONGEST).map(literal).collect();
    format!("%{edge}{start}{}%", if text.len() <= LONGEST { edge } else { "" })
}

impl Search<'_> {
    /// Once there are enough records, the one that a new find must be later than.
    fn floor(&self) -> Option<Position> {
        self.found.keys().next().copied().filter(|_| self.found.len() >= self.limit)
    }

    fn read(&mut self, batch: i64, names: &str, records: &[u8]) -> postcard::Result<()> {
        let names: Vec<&str> = names.split('\n').collect();
        let line = |name: &Option<String>| name.as_ref().map(|name| names.iter().position(|known| known == name));
        let (user, plugin, action) = (line(&self.filter.user), line(&self.filter.plugin), line(&self.filter.action));
        let has_part: Option<Vec<bool>> =
            self.part.as_ref().map(|part| names.iter().map(|name| name.to_ascii_lowercase().contains(part)).collect());

        for (index, (time_us, packed)) in unpack(records)?.into_iter().enumerate().rev() {
            let position = Position { time_us, batch, index: index as i64 };
            let plugins = || packed.chain.iter().copied().chain([packed.plugin]);
            let mut lines = plugins().chain([packed.user, packed.action, packed.reason]);
            if marks(Some(packed.kind), Some(packed.outcome), packed.effect) & self.marks == self.marks
                && user.is_none_or(|line| line == Some(packed.user))
                && action.is_none_or(|line| line == Some(packed.action))
                && plugin.is_none_or(|line| plugins().any(|plugin| line == Some(plugin)))
                && has_part.as_ref().is_none_or(|has_part| lines.any(|line| has_part.get(line) == Some(&true)))
                && (self.since_us <= time_us && position < self.before)
                && self.floor().is_none_or(|floor| floor < position)
            {
                self.found.insert(position, record(position, &packed, &names));
                if self.found.len() > self.limit {
                    self.found.pop_first();
                }
            }
        }
        Ok(())
    }
}

fn record(position: Position, packed: &Packed<'_>, names: &[&str]) -> Record {
    let name = |line: usize| names.get(line).filter(|name| !name.is_empty()).map(ToString::to_string);
    let extras = packed.extras.unwrap_or_default();
    Record {
        id: position.to_string(),
        time_ms: position.time_us / 1000,
        kind: packed.kind,
        user: name(packed.user),
        chain: packed.chain.iter().copied().filter_map(name).collect(),
        plugin: name(packed.plugin),
        action: name(packed.action).unwrap_or_default(),
        effect: packed.effect,
        outcome: packed.outcome,
        reason: name(packed.reason),
        duration_ms: packed.duration_us as f64 / 1e3,
        count: extras.count.unwrap_or(1),
        trace_id: extras.trace_id.map(|id| format!("{id:032x}")),
        arguments: extras.arguments.map(Into::into),
        error: extras.error.map(Into::into),
    }
}
