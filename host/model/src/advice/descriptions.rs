use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use crate::{Diagnostic, Source, Tool};

/// Words that fit any tool, and so tell none apart.
const FILLER: &str = "a action an and any are be data description do does fixme for from function get handle help \
    helper here info information is it manage of on operation or perform process processes run skill some something \
    stuff tbd that the thing this to todo tool use useful utility various with work you";
/// In scripts without spaces, a word is about this many characters.
const UNSPACED_WORD: usize = 2;

pub(super) fn advise(tools: &[Arc<Tool>], source: &Source) -> Vec<Diagnostic> {
    let mut first_with = HashMap::new();
    let advise = |tool: &'_ Arc<Tool>| {
        let (name, description) = (tool.name(), tool.spec.declaration.description.trim());
        let pointer = format!("{}/description", tool.spec.pointer);
        vague_description(name, description, source, &pointer).or_else(|| {
            let twin = first_with.insert(description.to_owned(), name.to_owned())?;
            let message = format!("{name:?} has the same description as {twin:?}");
            Some(source.error(&pointer, message, "say what sets them apart, so that a model can choose"))
        })
    };
    tools.iter().filter_map(advise).collect()
}

/// A warning at `pointer` if the description of what a model picks by `name` adds next to nothing to that name.
pub fn vague_description(name: &str, description: &str, source: &Source, pointer: &str) -> Option<Diagnostic> {
    let message = match description.trim() {
        "" => format!("{name:?} has no description"),
        _ if is_vague(name, description) => {
            format!("the description of {name:?} is too vague to choose by")
        }
        _ => return None,
    };
    let help = "a model chooses by the description: say what it does, to what, and when to use it";
    Some(source.error(pointer, message, help).into_warning())
}

/// A single word, or none but filler and those of the name.
fn is_vague(name: &str, description: &str) -> bool {
    let known: HashSet<_> = words(name).chain(words(FILLER)).collect();
    let is_known = |word: &str| known.contains(word) || word.strip_suffix('s').is_some_and(|stem| known.contains(stem));
    let count = |word: String| (word.chars().filter(|c| is_unspaced(*c)).count() / UNSPACED_WORD).max(1);
    words(description).map(count).sum::<usize>() < 2 || words(description).all(|word| is_known(&word))
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Thai, Lao, Tibetan, Burmese, Khmer, kana and Han.
fn is_unspaced(c: char) -> bool {
    matches!(c as u32, 0x0E00..=0x109F | 0x1780..=0x17FF | 0x3040..=0x9FFF)
}
