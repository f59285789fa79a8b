//! A text editor for the files that an operator shares. It asks for no rights: the host lends it one file at a time.

use mortise_sdk::{Error, Result, data, files, tool};

#[data]
#[serde(rename_all = "camelCase")]
struct File {
    name: String,
    resource_uri: String,
}

#[data]
struct Opened {
    message: String,
}

#[data]
struct Counts {
    lines: usize,
    words: usize,
    bytes: usize,
}

/// Opens the text editor.
#[tool]
fn edit_file(
    /// Given by the host when a person opens a file. Leave it out otherwise.
    file: Option<File>,
) -> Opened {
    let message = match file {
        Some(file) => format!("{} is open in the editor.", file.name),
        None => "No file is open. Choose one under Text editor in the sidebar.".into(),
    };
    Opened { message }
}

/// Counts the lines, words and bytes of the open file, as it is saved.
#[tool]
fn count() -> Result<Counts> {
    let content = files::read(&open_file()?)?;
    let text = String::from_utf8_lossy(&content);
    Ok(Counts { lines: text.lines().count(), words: text.split_whitespace().count(), bytes: content.len() })
}

/// Removes the spaces and tabs at the ends of the open file's lines.
#[tool(write)]
fn trim_lines() -> Result<Counts> {
    let path = open_file()?;
    let text = String::from_utf8(files::read(&path)?).map_err(|_| Error::new("the file is not UTF-8 text"))?;
    let trim = |line: &str| {
        let content = line.trim_end_matches(['\r', '\n']);
        [content.trim_end_matches([' ', '\t']), &line[content.len()..]].concat()
    };
    files::write(&path, text.split_inclusive('\n').map(trim).collect::<String>())?;
    count()
}

fn open_file() -> Result<String> {
    files::opened().ok_or_else(|| Error::new("no file is open; this works only from the editor"))
}

mortise_sdk::export!(edit_file, count, trim_lines);
