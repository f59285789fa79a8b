//! The loop: ask the model, make its calls, and ask again until it answers or a budget is spent.

use std::time::Duration;

use mortise_sdk::system;

use crate::{
    conversation::{Conversation, Store},
    event::{Audience, Event},
    failure::Failure,
    history::Prefix,
    model::{self, Completion, Question, Remedy, Stop, Usage},
    settings::{Endpoint, Settings},
    toolbox::Toolbox,
    usage::Account,
    view, window,
};

/// The host stops this guest the moment that its client leaves, so text is stored while it streams.
const SAVE_INTERVAL: Duration = Duration::from_secs(2);

pub struct Run<'a> {
    settings: &'a Settings,
    endpoint: Endpoint,
    account: Account,
    audience: &'a mut Audience,
    pub conversation: Conversation,
    /// None for a conversation that is not kept.
    pub store: Option<Store>,
    pub usage: Usage,
    context_bytes: usize,
    steps: usize,
}

impl<'a> Run<'a> {
    pub fn new(settings: &'a Settings, account: Account, audience: &'a mut Audience) -> Result<Self, Failure> {
        Ok(Self {
            settings,
            endpoint: settings.endpoint()?,
            account,
            audience,
            conversation: Conversation::default(),
            store: None,
            usage: Usage::default(),
            context_bytes: settings.context_bytes(),
            steps: 0,
        })
    }

    pub fn tell(&mut self, event: Event) -> Result<(), Failure> {
        self.audience.tell(event)
    }

    pub fn is_unattended(&self) -> bool {
        self.audience.0.is_none()
    }

    /// Carries the conversation's last turn to its end.
    pub fn work(&mut self, prefix: &dyn Fn(&Conversation) -> Prefix, toolbox: &Toolbox) -> Result<Stop, Failure> {
        loop {
            self.steps += 1;
            // The last step may only answer, so that the user learns how far the work got.
            let spent = match () {
                () if self.usage.uncached() >= self.settings.max_turn_tokens => Some(Stop::MaxTurnTokens),
                () if self.steps >= self.settings.max_steps => Some(Stop::MaxSteps),
                () => None,
            };
            let Completion { step, stop, .. } = self.ask(prefix, spent.is_some())?;
            let calls = step.calls.clone();
            self.conversation.current().steps.push(step);
            // Before the calls run, so that a write which outlives its turn is on record.
            self.save()?;
            if calls.is_empty() {
                return Ok(spent.filter(|_| stop == Stop::EndTurn).unwrap_or(stop));
            }
            let results = toolbox.run(&calls, self.conversation.active_skills(), self.audience)?;
            let step = self.conversation.current().steps.last_mut().expect("it was just added");
            step.calls.iter_mut().zip(results).for_each(|(call, result)| call.result = Some(result));
            view::keep_newest(&mut self.conversation.turns);
            self.save()?;
        }
    }

    /// One answer. If the provider refuses the history, this mends it and asks again.
    pub fn ask(&mut self, prefix: &dyn Fn(&Conversation) -> Prefix, must_answer: bool) -> Result<Completion, Failure> {
        let mut refusal = None;
        loop {
            let mut current = prefix(&self.conversation);
            if window::fit(&current, &mut self.conversation.turns, self.context_bytes) {
                if self.conversation.fold_notices() {
                    current = prefix(&self.conversation);
                }
            } else if let Some(failure) = refusal {
                return Err(failure);
            }
            let fault = match self.stream(&current, must_answer) {
                Ok(completion) => return Ok(completion),
                Err(fault) => fault,
            };
            refusal = match fault.remedy {
                Remedy::Shorten => {
                    self.context_bytes = window::size(&current, &self.conversation.turns) * 3 / 4;
                    Some(fault.failure)
                }
                Remedy::DropReasoning if self.drop_reasoning() => None,
                _ => return Err(fault.failure),
            };
        }
    }

    fn stream(&mut self, prefix: &Prefix, must_answer: bool) -> Result<Completion, model::Fault> {
        let Self { conversation, audience, store, account, .. } = self;
        let mut save = |text: &str| store.as_mut().map_or(Ok(()), |store| store.save(conversation, text));
        let (mut text, mut save_at) = (String::new(), Duration::ZERO);
        let question = Question { prefix, turns: &conversation.turns, must_answer };
        let outcome = model::ask(&self.endpoint, &question, |piece| {
            audience.tell(Event::TextDelta { text: piece })?;
            if text.is_empty() {
                // Counted now, so that leaving before the end is no way to go uncounted.
                account.charge(1, Usage::default());
            }
            text.push_str(piece);
            if system::now() >= save_at {
                save(&text)?;
                save_at = system::now() + SAVE_INTERVAL;
            }
            Ok(())
        });
        match &outcome {
            Ok(completion) => {
                account.charge(text.is_empty().into(), completion.usage);
                self.usage += completion.usage;
            }
            Err(_) if text.is_empty() => {}
            Err(_) => save(&text).map_err(Failure::from)?,
        }
        outcome
    }

    /// Says whether there was any.
    fn drop_reasoning(&mut self) -> bool {
        let steps = self.conversation.turns.iter_mut().flat_map(|turn| &mut turn.steps);
        steps.filter_map(|step| step.verbatim.take()).count() > 0
    }

    fn save(&mut self) -> Result<(), Failure> {
        Ok(self.store.as_mut().map_or(Ok(()), |store| store.save(&self.conversation, ""))?)
    }
}
