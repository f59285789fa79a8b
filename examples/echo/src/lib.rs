use mortise_sdk::{data, tool};

#[data]
struct Echo {
    text: String,
}

/// Returns the text that it is given.
#[tool]
fn echo(
    /// Any text.
    text: String,
) -> Echo {
    Echo { text }
}

mortise_sdk::export!(echo);
