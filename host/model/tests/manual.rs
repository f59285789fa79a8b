//! Keeps the manual's table of limits true.

use mortise_model::Limits;

#[test]
fn the_manual_gives_each_limit_with_its_default() {
    let rows = include_str!("../../../docs/limits.md").lines().filter_map(|line| {
        let (name, rest) = line.strip_prefix("| `")?.split_once("` | ")?;
        Some((name, rest.split(' ').next()?.parse::<usize>().ok()?))
    });
    assert_eq!(rows.collect::<Vec<_>>(), Limits::default().named());
}
