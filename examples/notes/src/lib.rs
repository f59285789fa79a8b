//! A write tool and a readonly tool over the plugin's own storage.

use mortise_sdk::{Result, data, storage, system, tool};

#[data]
struct Note {
    id: String,
    text: String,
}

#[data]
struct Notes {
    notes: Vec<Note>,
}

/// Saves a note.
#[tool(write)]
fn add_note(
    /// What the note says.
    #[schemars(length(min = 1))]
    text: String,
) -> Result<Note> {
    // Ids sort by time, and the random part keeps simultaneous calls apart without a shared counter.
    let id = format!("{:016x}{:08x}", system::now().as_nanos(), system::random() as u32);
    storage::set(&format!("note/{id}"), &text)?;
    Ok(Note { id, text })
}

/// Returns every note, oldest first.
#[tool]
fn list_notes() -> Result<Notes> {
    let entries = storage::list("note/")?.into_iter();
    Ok(Notes { notes: entries.map(|(key, text)| Note { id: key["note/".len()..].into(), text }).collect() })
}

mortise_sdk::export!(add_note, list_notes);

#[cfg(test)]
mod tests {
    use mortise_sdk::{Error, testing};

    use super::*;

    #[test]
    fn a_saved_note_is_listed() {
        let saved = add_note("milk".into()).unwrap();
        let listed: Vec<_> = list_notes().unwrap().notes.into_iter().map(|note| (note.id, note.text)).collect();
        assert_eq!(listed, [(saved.id, "milk".into())]);
    }

    #[test]
    fn a_readonly_call_saves_nothing() {
        testing::set_readonly(true);
        assert!(matches!(add_note("milk".into()), Err(Error::Denied(_))));
        assert!(list_notes().unwrap().notes.is_empty());
    }
}
