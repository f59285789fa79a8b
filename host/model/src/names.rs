//! Wire names: tool names that every model API accepts.
//!
//! A name depends only on its own plugin's id and tools, so no other plugin, and no load order, can change it.

use std::collections::HashMap;

use crate::{Digest, PluginId};

const HASH_LENGTH: usize = 8;

pub(crate) fn canonical(plugin: &PluginId, tool: &str) -> String {
    format!("{plugin}__{tool}")
}

pub(crate) struct WireName {
    pub name: String,
    /// Why it carries a hash, if it does.
    pub hashed_because: Option<&'static str>,
}

/// The wire names, in order, of one plugin's tools, each given as its name and its alias.
pub(crate) fn wire_names(plugin: &PluginId, tools: &[(&str, Option<&str>)], budget: usize) -> Vec<WireName> {
    let dotless = plugin.as_str().replace('.', "_");
    // Gemini refuses a leading digit. No id starts with `_`, so this cannot meet another plugin's prefix.
    let prefix = if dotless.starts_with(|c: char| c.is_ascii_digit()) { format!("_{dotless}") } else { dotless };
    let wishes: Vec<String> = tools.iter().map(|(name, alias)| alias.unwrap_or(name).replace('.', "_")).collect();
    let mut demand = HashMap::<&str, usize>::new();
    for (wish, (name, _)) in wishes.iter().zip(tools) {
        *demand.entry(wish).or_default() += 1;
        // A tool's own name stays its own, because its canonical name may be spelled like a wire name.
        if wish != name {
            *demand.entry(name).or_default() += 1;
        }
    }
    let name_of = |(wish, (name, _)): (&String, &(&str, Option<&str>))| {
        let plain = format!("{prefix}__{wish}");
        let hashed_because = if !wish.chars().all(is_legal) {
            Some("has characters that model APIs refuse")
        } else if plain.len() > budget {
            Some("is too long for the name-length limit")
        } else if wish != name && demand[wish.as_str()] > 1 {
            Some("would be the same as another tool's")
        } else {
            return WireName { name: plain, hashed_because: None };
        };
        WireName { name: hashed(&prefix, wish, &canonical(plugin, name), budget), hashed_because }
    };
    wishes.iter().zip(tools).map(name_of).collect()
}

fn is_legal(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

fn hashed(prefix: &str, wish: &str, canonical: &str, budget: usize) -> String {
    let hash = &Digest::of(canonical.as_bytes()).to_string()[..HASH_LENGTH];
    let words: Vec<_> = wish.split(|c| !is_legal(c) || c == '_').filter(|word| !word.is_empty()).collect();
    let room = budget - HASH_LENGTH - 1;
    // A shortened id must not pass for another plugin's, so such a name has no `__` at all.
    let mut stem = if prefix.len() + 2 < room {
        format!("{prefix}__{}", words.join("_"))
    } else {
        format!("{}_{}", prefix[..room / 2].trim_end_matches('_'), words.join("_"))
    };
    stem.truncate(room);
    if stem.ends_with('_') { format!("{stem}{hash}") } else { format!("{stem}_{hash}") }
}
