//! The calling user's stored conversations.

use mortise_sdk::{Result, context, storage, system};
use mortise_skills::one_line;
use serde::{Deserialize, Serialize};

use super::Conversation;
use crate::{failure::Failure, history::Step};

/// The manifest publishes these entries as the satellite `agent`.
const CONVERSATIONS: &str = "conversation";
/// Kept apart, so that a list does not read whole conversations.
const SUMMARIES: &str = "summary";
const MAX_ID_BYTES: usize = 128;
const TITLE_CHARACTERS: usize = 80;
/// Within the host's 8 MiB for a value. Beyond it the oldest turns are forgotten.
const MAX_STORED_BYTES: usize = 6 << 20;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub id: String,
    pub title: String,
    /// When the last turn began, in milliseconds since 1970.
    pub updated_at: u64,
}

/// One conversation's entries.
pub struct Store {
    pub id: String,
    existed: bool,
    saves: u32,
}

fn key(kind: &str, id: &str) -> String {
    format!("{kind}/{}/{id}", context::user())
}

/// The most recent first.
pub fn list() -> Result<Vec<Summary>> {
    let entries = storage::list::<Summary>(&key(SUMMARIES, ""))?.into_iter();
    let mut own: Vec<_> =
        entries.filter(|(at, summary)| *at == key(SUMMARIES, &summary.id)).map(|(_, own)| own).collect();
    own.sort_by_key(|summary| std::cmp::Reverse(summary.updated_at));
    Ok(own)
}

impl Store {
    pub fn new(id: String) -> Result<Self, Failure> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        if !(1..=MAX_ID_BYTES).contains(&id.len()) || !id.bytes().all(is_allowed) {
            let rule = format!("a conversation's id is 1 to {MAX_ID_BYTES} ASCII letters, digits, - and _");
            return Err(Failure::bad_request(rule));
        }
        Ok(Self { id, existed: false, saves: 0 })
    }

    pub fn load(&mut self) -> Result<Option<Conversation>> {
        let stored = storage::get(&key(CONVERSATIONS, &self.id))?;
        self.existed = stored.is_some();
        Ok(stored)
    }

    /// Says whether there was anything to delete.
    pub fn delete(&self) -> Result<bool> {
        let mut found = false;
        for entry in [CONVERSATIONS, SUMMARIES].map(|kind| key(kind, &self.id)) {
            found |= storage::get_bytes(&entry)?.is_some();
            storage::delete(&entry)?;
        }
        Ok(found)
    }

    /// Stores the last turn of `view` as far as it has got, with `unfinished` as the model's text so far.
    ///
    /// Turns that ran alongside keep their place. A conversation that was deleted meanwhile stays deleted.
    pub fn save(&mut self, view: &Conversation, unfinished: &str) -> Result<()> {
        let entry = key(CONVERSATIONS, &self.id);
        self.saves += 1;
        loop {
            let old = storage::get_bytes(&entry)?;
            if old.is_none() && self.existed {
                return Ok(());
            }
            let stored = old.as_deref().map(serde_json::from_slice).transpose()?.unwrap_or_default();
            let mut merged = self.merge(view.clone(), stored, unfinished);
            if storage::compare_and_swap(&entry, old.as_deref(), Some(&encode(&mut merged)?))? {
                self.existed = true;
                return if self.saves == 1 { storage::set(&key(SUMMARIES, &self.id), &merged.summary) } else { Ok(()) };
            }
        }
    }

    fn merge(&self, mut view: Conversation, stored: Conversation, unfinished: &str) -> Conversation {
        let own = view.current();
        own.revision = self.saves;
        if !unfinished.is_empty() {
            own.steps.push(Step { text: unfinished.into(), ..Step::default() });
        }
        let own_id = own.id.clone();

        let mut seen = std::mem::replace(&mut view.turns, stored.turns);
        for turn in &mut view.turns {
            if let Some(position) = seen.iter().position(|one| one.id == turn.id && one.revision >= turn.revision) {
                *turn = seen.remove(position);
            }
        }
        view.turns.extend(seen.into_iter().filter(|turn| turn.id == own_id));

        view.summary = Summary { id: self.id.clone(), ..stored.summary };
        if view.summary.title.is_empty() {
            view.summary.title = one_line(&view.turns[0].message, TITLE_CHARACTERS);
        }
        if self.saves == 1 {
            view.summary.updated_at = system::now().as_millis() as u64;
        }
        view
    }
}

fn encode(conversation: &mut Conversation) -> Result<Vec<u8>> {
    loop {
        let bytes = serde_json::to_vec(conversation)?;
        if bytes.len() <= MAX_STORED_BYTES || conversation.turns.len() == 1 {
            return Ok(bytes);
        }
        conversation.turns.drain(..conversation.turns.len().div_ceil(10));
    }
}
