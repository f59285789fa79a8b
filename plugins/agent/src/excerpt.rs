//! Cuts text that is too long for the model, and tells the model so.

pub fn truncated(mut text: String, limit: usize) -> String {
    let (end, length) = (text.floor_char_boundary(limit), text.len());
    if end < length {
        text.truncate(end);
        text += &format!("\n[Cut off: only the first {end} of {length} bytes fit.]");
    }
    text
}

/// Up to `limit` bytes from `offset`.
pub fn page(text: &str, offset: usize, limit: usize) -> String {
    let rest = &text[text.floor_char_boundary(offset)..];
    let (shown, more) = rest.split_at(rest.floor_char_boundary(limit));
    if more.is_empty() {
        return shown.into();
    }
    format!("{shown}\n[There is more. To read on, make the same call with \"offset\": {}.]", text.len() - more.len())
}
