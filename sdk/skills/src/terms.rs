//! Cutting text into search terms, without a dictionary.

const STOP_WORDS: [&str; 30] = [
    "a", "an", "and", "are", "as", "at", "be", "by", "can", "do", "for", "from", "how", "i", "in", "is", "it", "me",
    "my", "of", "on", "or", "that", "the", "this", "to", "what", "when", "with", "you",
];
const STOP_CHARACTERS: &str = "的了和与或是在我你请把吗呢个一";

/// Calls `emit` with the hash of each term. Scripts written without spaces give each character and each pair.
pub(crate) fn each(text: &str, mut emit: impl FnMut(u32)) {
    let mut word = String::new();
    let mut previous = ' ';
    for character in text.chars().map(narrow).chain([' ']) {
        let spaced = character.is_alphanumeric() && !is_unspaced(character);
        if !spaced && !word.is_empty() {
            emit_word(&word, &mut emit);
            word.clear();
        }
        if spaced {
            word.push(character);
        } else if is_unspaced(character) {
            if !STOP_CHARACTERS.contains(character) {
                emit(hash([character]));
            }
            if is_unspaced(previous) {
                emit(hash([previous, character]));
            }
        }
        previous = character;
    }
}

/// `GitHub` must be found by `github`, and `listRooms` by `rooms`, so such words count whole and in parts.
fn emit_word(word: &str, emit: &mut impl FnMut(u32)) {
    let mut emit_part = |part: &str| {
        let lower = part.to_lowercase();
        if !STOP_WORDS.contains(&lower.as_str()) {
            emit(hash(stem(&lower).chars()));
        }
    };
    emit_part(word);
    let mut start = 0;
    for (before, (at, after)) in word.chars().zip(word.char_indices().skip(1)) {
        if before.is_lowercase() && after.is_uppercase() {
            emit_part(&word[start..at]);
            start = at;
        }
    }
    if start > 0 {
        emit_part(&word[start..]);
    }
}

/// Drops English inflections. The result need not be a word, only the same for all of a word's forms.
fn stem(word: &str) -> &str {
    fn without<'w>(word: &'w str, endings: &[&str]) -> &'w str {
        endings.iter().find_map(|ending| word.strip_suffix(ending).filter(|rest| rest.len() >= 3)).unwrap_or(word)
    }
    let stem = without(without(without(word, &["s"]), &["ing", "ed", "ion"]), &["ie", "e", "y", "i"]);
    match stem.as_bytes() {
        [_, _, .., a, b] if a == b && a.is_ascii_alphabetic() => &stem[..stem.len() - 1],
        _ => stem,
    }
}

/// Chinese input methods type full-width Latin letters and digits.
fn narrow(character: char) -> char {
    match character {
        '！'..='～' => char::from_u32(character as u32 - 0xFEE0).unwrap_or(character),
        _ => character,
    }
}

/// Thai, kana, Han, and Hangul, whose particles join their words.
fn is_unspaced(character: char) -> bool {
    matches!(character as u32, 0xE01..=0xE4E | 0x3041..=0x30FF | 0x3400..=0x9FFF | 0xAC00..=0xD7A3 | 0xF900..=0xFAFF | 0x20000..=0x323AF)
}

/// FNV-1a. A rare collision only adds a stray result.
pub(crate) fn hash(characters: impl IntoIterator<Item = char>) -> u32 {
    let mut hash = 0x811C_9DC5_u32;
    for character in characters {
        for byte in character.encode_utf8(&mut [0; 4]).bytes() {
            hash = (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        }
    }
    hash
}
