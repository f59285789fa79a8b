//! The application's data, which plugins read as the satellite `tables`.

use std::{collections::BTreeMap, ops::Bound};

use mortise_runtime::{Row, RowQuery, Satellite};
use mortise_server::async_trait;
use parking_lot::RwLock;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

const PAGE_ROWS: usize = 1_000;

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
pub struct TableRow {
    /// The table's name, such as "sales-pipeline".
    pub table: String,
    /// A value for each column.
    pub cells: Map<String, Value>,
}

/// Every row, by its user and its id.
#[derive(Default)]
pub struct Tables(RwLock<BTreeMap<(String, String), TableRow>>);

impl Tables {
    pub fn sample() -> Self {
        let tables = Self::default();
        for (user, table, cells) in [
            ("sales", "sales-pipeline", json!({ "deal": "Renewal", "amount": 1200 })),
            ("sales", "sales-pipeline", json!({ "deal": "Pilot", "amount": 300 })),
            ("warehouse", "inventory", json!({ "item": "Pallet", "count": 40 })),
        ] {
            let cells = serde_json::from_value(cells).expect("it is an object");
            tables.add(user, TableRow { table: table.into(), cells }).expect("it has cells");
        }
        tables
    }

    pub fn add(&self, user: &str, row: TableRow) -> Result<Value, &'static str> {
        if row.cells.is_empty() {
            return Err("a row needs at least one cell");
        }
        let mut rows = self.0.write();
        let number = rows.len() + 1;
        rows.insert((user.into(), format!("{number:010}")), row);
        Ok(json!({ "number": number }))
    }

    pub fn cells(&self, user: &str, table: &str) -> Vec<Map<String, Value>> {
        let rows = self.0.read();
        let own = rows.iter().filter(|((owner, _), row)| owner == user && row.table == table);
        own.map(|(_, row)| row.cells.clone()).collect()
    }
}

#[async_trait]
impl Satellite for Tables {
    async fn rows(&self, wanted: RowQuery<'_>) -> Result<Vec<Row>, String> {
        let start = wanted.after.map_or(Bound::Unbounded, |(user, id)| Bound::Excluded((user.into(), id.into())));
        let rows = self.0.read();
        let visible =
            rows.range((start, Bound::Unbounded)).filter(|((user, _), _)| wanted.user.is_none_or(|w| w == user));
        let page = visible.take(PAGE_ROWS);
        Ok(page
            .map(|((user, id), row)| Row { user: user.clone(), id: id.clone(), data: json!(row).to_string() })
            .collect())
    }
}
