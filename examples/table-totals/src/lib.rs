//! Reads the tables of examples/table-app, which it is granted as a satellite, and adds a footer to each.

use std::collections::BTreeMap;

use mortise_sdk::{Result, Value, data, satellites, tool};

#[data]
struct Row {
    table: String,
    cells: BTreeMap<String, Value>,
}

/// Adds up each column of numbers in one of the user's tables.
#[tool]
fn totals(table: String) -> Result<BTreeMap<String, f64>> {
    let mut totals = BTreeMap::new();
    let rows = satellites::read::<Row>("tables")?.into_iter().filter(|row| row.data.table == table);
    for (column, cell) in rows.flat_map(|row| row.data.cells) {
        if let Some(number) = cell.as_f64() {
            *totals.entry(column).or_default() += number;
        }
    }
    Ok(totals)
}

mortise_sdk::export!(totals);
