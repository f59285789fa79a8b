//! A conversation as the model sees it from one turn to the next.

mod store;

use std::collections::BTreeSet;

use mortise_sdk::Result;
use mortise_skills::Scope;
use serde::{Deserialize, Serialize};
pub use store::{Store, Summary, list};

use crate::{briefing::Briefing, history::Turn, skills::Skills};

const WITHDRAWN: &str = "[This was about a skill that is no longer available.]";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Conversation {
    #[serde(flatten)]
    pub summary: Summary,
    pub scope: Scope,
    pub turns: Vec<Turn>,
    /// What the prompt is made of.
    pub briefing: Briefing,
    /// `briefing` with the additions that the turns' notices have announced, if there are any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    announced: Option<Briefing>,
}

impl Conversation {
    /// Starts a turn. Skills and tools that have arrived are announced in it, which leaves the prompt as it was.
    /// The prompt is written anew only if something in it no longer holds.
    pub fn begin(&mut self, mut turn: Turn, current: Briefing, skills: &Skills) -> Result<()> {
        if self.announced.is_none() {
            // A turn that ran alongside may have left one that nothing accounts for.
            self.turns.iter_mut().for_each(|turn| turn.notice.clear());
        }
        let known = Some(self.announced.as_ref().unwrap_or(&self.briefing)).filter(|_| !self.turns.is_empty());
        match known.and_then(|known| current.additions_to(known)) {
            Some(notice) if notice.is_empty() => {}
            Some(notice) => (turn.notice, self.announced) = (notice, Some(current)),
            None => {
                self.announced = Some(current);
                self.fold_notices();
            }
        }
        let results = self.turns.iter_mut().flat_map(Turn::results_mut);
        let quoting: Vec<_> = results.filter(|result| !result.skills.is_empty()).collect();
        let mut withdrawn: BTreeSet<_> = quoting.iter().flat_map(|result| result.skills.clone()).collect();
        if !withdrawn.is_empty() {
            for entry in skills.index()?.select(&skills.place) {
                withdrawn.remove(entry.key());
            }
        }
        for result in quoting.into_iter().filter(|result| result.skills.iter().any(|key| withdrawn.contains(key))) {
            result.replace(WITHDRAWN);
        }
        self.turns.push(turn);
        Ok(())
    }

    /// Moves what the notices say into the prompt. Says whether the prompt has changed.
    pub fn fold_notices(&mut self) -> bool {
        let Some(announced) = self.announced.take() else { return false };
        self.briefing = announced;
        self.turns.iter_mut().for_each(|turn| turn.notice.clear());
        true
    }

    pub fn current(&mut self) -> &mut Turn {
        self.turns.last_mut().expect("a turn has begun")
    }

    /// The skills whose instructions the model can see.
    pub fn active_skills(&self) -> BTreeSet<String> {
        self.turns
            .iter()
            .flat_map(Turn::calls)
            .filter_map(|call| Some(call.result.as_ref()?.activated()?.into()))
            .collect()
    }
}
