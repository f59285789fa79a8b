/// A stretch of a tool's path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathPiece<'a> {
    Text(&'a str),
    /// The name between a pair of braces.
    Placeholder(&'a str),
}

/// Splits `/rooms/{id}` into its text and placeholders. A brace without a partner stays in the text.
pub fn path_pieces(mut path: &str) -> impl Iterator<Item = PathPiece<'_>> {
    std::iter::from_fn(move || {
        if let Some((name, rest)) = path.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
            path = rest;
            return Some(PathPiece::Placeholder(name));
        }
        let text;
        (text, path) = path.split_at(path.find('{').filter(|at| *at > 0).unwrap_or(path.len()));
        (!text.is_empty()).then_some(PathPiece::Text(text))
    })
}
