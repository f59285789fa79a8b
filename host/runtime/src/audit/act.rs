//! Something that takes time, and leaves exactly one record however it ends.

use std::{
    borrow::Cow,
    sync::Arc,
    time::{Duration, Instant},
};

use mortise_model::{Caller, Effect, PluginId, Tool};

use super::{Detail, Entry, Kind, Outcome, Unrecorded, now_us};
use crate::Runtime;

pub(crate) enum Action {
    Tool(Arc<Tool>),
    Other { name: String, plugin: Option<PluginId> },
}

impl Action {
    pub fn name(&self) -> &str {
        match self {
            Self::Tool(tool) => &tool.canonical_name,
            Self::Other { name, .. } => name,
        }
    }

    pub fn plugin(&self) -> &str {
        match self {
            Self::Tool(tool) => tool.plugin.id().as_str(),
            Self::Other { plugin, .. } => plugin.as_ref().map_or("", PluginId::as_str),
        }
    }
}

/// Is recorded when it is dropped: as cancelled, unless it was told another outcome.
pub struct Act {
    pub(crate) runtime: Runtime,
    kind: Kind,
    time_us: i64,
    /// The ticket of the record that says that it is unfinished.
    begun: Option<i64>,
    started: Instant,
    duration: Option<Duration>,
    user: Arc<str>,
    by_ordinary_user: bool,
    pub(crate) action: Action,
    pub(crate) effect: Effect,
    pub(crate) chain: Vec<PluginId>,
    pub(crate) outcome: Outcome,
    pub(crate) reason: Cow<'static, str>,
    pub(crate) trace_id: Option<u128>,
    pub(crate) arguments: Option<String>,
    pub(crate) error: Option<String>,
}

impl Runtime {
    /// Records durably that `caller` is about to change something other than through a call. If this fails, the change
    /// must not be made.
    pub async fn begin_change(
        &self,
        kind: Kind,
        caller: &Caller,
        action: String,
        plugin: Option<PluginId>,
    ) -> Result<Act, Unrecorded> {
        let mut act = Act::new(self.clone(), kind, caller, Action::Other { name: action, plugin }, Effect::Write);
        act.begin().await?;
        Ok(act)
    }
}

impl Act {
    pub(crate) fn new(runtime: Runtime, kind: Kind, caller: &Caller, action: Action, effect: Effect) -> Self {
        Self {
            runtime,
            kind,
            time_us: now_us(),
            begun: None,
            started: Instant::now(),
            duration: None,
            user: caller.user.clone(),
            by_ordinary_user: !caller.administrator,
            action,
            effect,
            chain: Vec::new(),
            outcome: Outcome::Cancelled,
            reason: "".into(),
            trace_id: None,
            arguments: None,
            error: None,
        }
    }

    /// Puts it on disk as unfinished, which is what stays if the process dies.
    pub(crate) async fn begin(&mut self) -> Result<(), Unrecorded> {
        let audit = self.runtime.audit();
        if audit.detail == Detail::Off {
            return Ok(());
        }
        let saved = match audit.begin(&Entry { outcome: Outcome::Unfinished, ..self.entry() }) {
            Ok(ticket) => {
                self.begun = Some(ticket);
                audit.flush().await
            }
            Err(error) => Err(error),
        };
        saved.inspect_err(|_| (self.outcome, self.reason) = (Outcome::Error, Unrecorded::REASON.into()))
    }

    /// Names the plugin of a change that did not know it at its beginning.
    pub fn concerns(&mut self, id: PluginId) {
        if let Action::Other { plugin, .. } = &mut self.action {
            *plugin = Some(id);
        }
    }

    /// Records the outcome, durably if the beginning was.
    pub async fn end(mut self, outcome: Outcome, reason: impl Into<Cow<'static, str>>) {
        (self.outcome, self.reason) = (outcome, reason.into());
        let saved = self.saved();
        drop(self);
        saved.await;
    }

    /// To be awaited once this is dropped.
    pub(crate) fn saved(&self) -> impl Future<Output = ()> + use<> {
        let durable = self.begun.map(|_| self.runtime.clone());
        async move {
            if let Some(runtime) = durable {
                // The change is made and its beginning is on disk, so a failure must not hide its result.
                let _ = runtime.audit().flush().await;
            }
        }
    }

    pub(crate) fn stop(&mut self) -> Duration {
        *self.duration.insert(self.started.elapsed())
    }

    fn entry(&self) -> Entry<'_> {
        Entry {
            time_us: self.time_us,
            duration_us: self.duration.unwrap_or_else(|| self.started.elapsed()).as_micros() as u64,
            kind: self.kind,
            outcome: self.outcome,
            effect: Some(self.effect),
            user: &self.user,
            by_ordinary_user: self.by_ordinary_user,
            chain: &self.chain,
            plugin: self.action.plugin(),
            action: self.action.name(),
            reason: &self.reason,
            count: None,
            trace_id: self.trace_id,
            arguments: self.arguments.as_deref(),
            error: self.error.as_deref(),
        }
    }
}

impl Drop for Act {
    fn drop(&mut self) {
        self.runtime.audit().add(self.entry(), self.begun);
    }
}
