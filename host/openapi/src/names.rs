//! Names that model APIs accept, from whatever a description uses.

use std::collections::HashMap;

use url::Url;

/// Short, since it opens every wire name.
const ID_LENGTH: usize = 20;

/// Hands out each name once.
#[derive(Default)]
pub(crate) struct UniqueNames {
    /// Each name that is taken, with the last number that was tried after it.
    taken: HashMap<String, usize>,
}

impl UniqueNames {
    /// Takes `name` as it is, if it is free.
    pub fn reserve(&mut self, name: &str) -> bool {
        !self.taken.contains_key(name) && self.taken.insert(name.into(), 1).is_none()
    }

    /// The first of `spellings` that has a legal form, with a number after it if that is taken.
    pub fn claim(&mut self, spellings: &[&str], length: usize) -> String {
        let mut stem = spellings.iter().map(|text| legal(text)).find(|name| !name.is_empty()).unwrap_or_default();
        stem.truncate(length);
        let mut name = stem.clone();
        while !self.reserve(&name) {
            let number = self.taken.entry(stem.clone()).or_default();
            *number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }
}

/// Joins the runs of ASCII letters, digits, `_` and `-` with `_`.
pub(crate) fn legal(text: &str) -> String {
    let runs = text.split(|c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == '-'));
    runs.filter(|run| !run.is_empty()).collect::<Vec<_>>().join("_")
}

/// The first ASCII words of the title, or of the host's name if the title is in another script.
pub(crate) fn plugin_id(title: &str, base_url: &Url) -> String {
    let slug = |text: &str| {
        let text = text.replace(['\'', '’'], "").to_ascii_lowercase();
        let mut words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty() && word.is_ascii());
        let mut id = format!("{:.ID_LENGTH$}", words.next()?);
        for word in words {
            if id.len() + word.len() >= ID_LENGTH {
                break;
            }
            id = format!("{id}-{word}");
        }
        Some(id)
    };
    slug(title).or_else(|| slug(base_url.host_str()?)).unwrap_or_else(|| "service".into())
}
