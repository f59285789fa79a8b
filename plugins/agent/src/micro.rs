//! The micro channel: one answer in text, for another plugin's own interface.

use std::{collections::HashSet, time::Duration};

use mortise_sdk::{Result, log, throttle};
use mortise_skills::{Entry, Place, Scope, Surface};

use crate::{
    chat::TurnRequest,
    event::{Audience, Ending},
    excerpt,
    failure::{Code, Failure},
    history::{Prefix, Turn},
    prompt,
    run::Run,
    settings::Settings,
    skills::{Loaded, Skills},
    usage::{Account, caller_administers},
};

const INLINED_SKILLS: usize = 32;
const INLINED_BYTES: usize = 128 << 10;
const MAX_PLUGIN_ID_BYTES: usize = 128;

/// A micro turn that has been checked and admitted.
pub struct Micro {
    settings: Settings,
    account: Account,
    scope: Scope,
    turn: Turn,
}

impl Micro {
    pub fn new(request: TurnRequest) -> Result<Self, Failure> {
        let settings = Settings::read()?;
        let (turn, account) = (request.turn(&settings)?, account(request.plugin_id)?);
        let limit = settings.micro_turns_per_minute;
        if let Some(wait) = throttle::admit(&account.key(), limit, Duration::from_secs(60))? {
            let seconds = wait.as_secs() + 1;
            let cause = format!("over the setting microTurnsPerMinute ({limit}); try again in {seconds} s");
            return Err(Failure { retry_after_seconds: Some(seconds), ..Failure::new(Code::RateLimited, cause) });
        }
        Ok(Self { settings, account, scope: request.scope.unwrap_or_default(), turn })
    }

    pub fn run(self, audience: &mut Audience) -> Result<Ending, Failure> {
        let mut run = Run::new(&self.settings, self.account, audience)?;
        let skills = Skills::at(Place::new(Surface::MicroPanel, self.scope));
        let (prefix, _) = inline(&skills, &self.turn.message, &self.settings)?;
        run.conversation.turns.push(self.turn);
        let completion = run.ask(&|_| prefix.clone(), true)?;
        Ok(Ending { conversation_id: None, stop_reason: completion.stop, usage: completion.usage, result: None })
    }
}

/// The token decides. `pluginId` is only a claim, which counts if an administrator makes it.
fn account(claimed: Option<String>) -> Result<Account, Failure> {
    let is_id_byte = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-');
    match (Account::of_caller(), claimed) {
        (own, None) => Ok(own),
        (_, Some(id)) if !(1..=MAX_PLUGIN_ID_BYTES).contains(&id.len()) || !id.bytes().all(is_id_byte) => {
            Err(Failure::bad_request(format_args!(
                "pluginId is 1 to {MAX_PLUGIN_ID_BYTES} lower-case letters, digits, . and -"
            )))
        }
        (Account::PluginId(own), Some(id)) if own == id => Ok(Account::PluginId(id)),
        (_, Some(id)) if caller_administers() => Ok(Account::PluginId(id)),
        (_, Some(id)) => {
            let cause = format!("only an administrator, or a token limited to {id}, may give that pluginId");
            Err(Failure::new(Code::Forbidden, cause))
        }
    }
}

/// The prompt, and the keys of the skills whose instructions are in it.
pub fn inline(skills: &Skills, message: &str, settings: &Settings) -> Result<(Prefix, Vec<String>)> {
    let persona = skills.persona()?.map(|(_, text)| text).unwrap_or_default();
    let mut sections = vec![persona, prompt::role(Surface::MicroPanel).into()];
    let (mut room, mut keys) = (INLINED_BYTES.min(settings.context_bytes() / 2), Vec::new());
    for entry in candidates(skills, message)? {
        let loaded = Loaded::new(entry)?;
        let text = match loaded.instructions() {
            Ok(text) if text.trim().is_empty() => loaded.skill.description,
            Ok(text) if keys.is_empty() || text.len() <= room => text,
            Ok(_) => continue,
            Err(error) => {
                log::warn(format_args!("leaving out the skill {}: {error}", entry.key()));
                continue;
            }
        };
        let text = excerpt::truncated(text, room);
        room = room.saturating_sub(text.len());
        sections.push(format!("# Skill {}\n\n{text}", entry.key()));
        keys.push(entry.key().into());
        if room == 0 {
            break;
        }
    }
    Ok((Prefix { system: prompt::sections(sections.iter().map(String::as_str)), tools: Vec::new() }, keys))
}

/// All that apply, in a stable order. If they are too many: those written for this scope, then the best matches
/// for the message.
fn candidates<'a>(skills: &'a Skills, message: &str) -> Result<Vec<Entry<'a>>> {
    let index = skills.index()?;
    let first: Vec<_> = index.select(&skills.place).take(INLINED_SKILLS + 1).collect();
    if first.len() <= INLINED_SKILLS {
        return Ok(first);
    }
    let unscoped = Place::new(Surface::MicroPanel, Scope::default());
    let scoped = first.iter().filter(|entry| !entry.applies(&unscoped)).copied();
    let ranked = scoped.chain(index.search(&skills.place, message, INLINED_SKILLS)).chain(first.iter().copied());
    let mut seen = HashSet::new();
    Ok(ranked.filter(|entry| seen.insert(entry.key())).take(INLINED_SKILLS).collect())
}
