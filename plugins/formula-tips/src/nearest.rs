//! Finds the name that was probably meant.

/// Edit distance is quadratic in length, and longer names are pasted rather than typed.
const MAX_COMPARED: usize = 64;

pub struct Nearest<'a> {
    pub name: &'a str,
    /// It can only be a slip of the keyboard, not another thing with a similar name.
    pub sure: bool,
}

pub fn nearest<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> Option<Nearest<'a>> {
    let typed = fold(typed)?;
    let length = typed.chars().count();
    let mut close: Vec<_> = candidates
        .filter_map(|name| {
            let folded = fold(name)?;
            let other = folded.chars().count();
            // One character is half of a typical Chinese name.
            let allowed = if typed.is_ascii() { (length.max(other) + 1) / 3 } else { length.max(other) / 2 };
            let contained = length.min(other) >= 3 && (folded.contains(&typed) || typed.contains(&folded));
            if !contained && length.abs_diff(other) > allowed {
                return None;
            }
            let distance = strsim::osa_distance(&typed, &folded);
            (contained || distance <= allowed).then_some((distance, name, folded))
        })
        .collect();
    close.sort_by_key(|(distance, ..)| *distance);

    let (distance, name, folded) = close.first()?;
    let unrivalled = close.iter().all(|(other, rival, _)| other > distance || rival == name);
    // 单价 and 总价, or Q1 and Q2, are one edit apart and different things.
    let digits = |text: &str| text.matches(|c: char| c.is_ascii_digit()).collect::<String>();
    let slip = *distance == 1 && length >= 4 && typed.is_ascii() && digits(&typed) == digits(folded);
    Some(Nearest { name, sure: unrivalled && (*distance == 0 || slip) })
}

/// Drops the differences of case, width and spacing.
fn fold(name: &str) -> Option<String> {
    let kept = name.chars().filter(|c| !c.is_whitespace() && *c != '_');
    (name.chars().nth(MAX_COMPARED).is_none())
        .then(|| kept.map(crate::lexer::narrow).flat_map(char::to_lowercase).collect())
}
