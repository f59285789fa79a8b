//! Follows one call for the audit log, the metrics and the trace, whichever way it ends.

use std::{borrow::Cow, sync::Arc};

use mortise_egress::Scrubber;
use mortise_model::{Denial, Effect, Plugin, PluginId};
use mortise_sandbox::Fault;
use mortise_trace::{KeyValue, SpanKind, Trace};
use serde_json::Value;

use crate::{
    admission::{Busy, Lane},
    audit::{Act, Action, Detail, Kind, Outcome, Unrecorded},
    launch::Launch,
    metrics::Entry,
    snapshot::Activity,
};

const QUOTED_BYTES: usize = 4 << 10;

/// Where a call comes from.
#[derive(Default)]
pub(crate) struct Lineage {
    /// The plugins that it came through, outermost first.
    pub chain: Vec<PluginId>,
    pub trace: Trace,
}

impl Lineage {
    /// Of a call that no plugin makes.
    pub fn outside() -> Self {
        Self { chain: Vec::new(), trace: Trace::current() }
    }
}

/// How a call ended, in the host's own words: an error's text may quote arguments.
#[derive(Debug)]
pub(crate) struct Verdict(pub Outcome, pub Cow<'static, str>);

impl Verdict {
    pub const OK: Self = Self(Outcome::Ok, Cow::Borrowed(""));

    pub fn error(reason: impl Into<Cow<'static, str>>) -> Self {
        Self(Outcome::Error, reason.into())
    }
}

impl From<&Denial> for Verdict {
    fn from(denial: &Denial) -> Self {
        Self(Outcome::Denied, format!("missing right {}", denial.right).into())
    }
}

impl From<&Busy> for Verdict {
    fn from(busy: &Busy) -> Self {
        Self(Outcome::Denied, format!("limit {}", busy.limit()).into())
    }
}

impl From<&Unrecorded> for Verdict {
    fn from(_: &Unrecorded) -> Self {
        Self::error(Unrecorded::REASON)
    }
}

impl From<&Fault> for Verdict {
    fn from(fault: &Fault) -> Self {
        match fault {
            Fault::Time(limit, _) => Self::error(format!("limit {limit}")),
            Fault::Memory(_) => Self::error("limit memory-bytes"),
            Fault::Output(_) => Self::error("limit output-bytes"),
            Fault::Files(_) => Self::error("limit file-bytes"),
            Fault::Log(_) => Self::error("limit log-bytes"),
            _ => Self::error("crashed"),
        }
    }
}

/// Dropping it before [`Self::end`] counts as a cancellation.
pub(crate) struct Observation {
    act: Act,
    activity: Arc<Activity>,
    entry: Entry,
    span: Trace,
}

impl Launch {
    /// From here on, the launch's trace is the call's own span.
    pub fn observe(&mut self, action: Action) -> Observation {
        let entry = match action {
            Action::Tool(_) => Entry::Tool,
            Action::Other { .. } if self.lane == Lane::HANDLER => Entry::Handler,
            Action::Other { .. } => Entry::Request,
        };
        let meta = &self.exchange.meta;
        let received = Trace::received(|field| meta.get(field)?.as_str());
        let kind = if self.lineage.chain.is_empty() { SpanKind::Server } else { SpanKind::Internal };
        let span = received.as_ref().unwrap_or(&self.lineage.trace).span(kind, || self.describe(entry, &action));
        self.lineage.trace = span.clone();

        let activity = self.activity().clone();
        activity.meters.start(entry);
        let mut act = Act::new(self.runtime.clone(), Kind::Call, &self.caller, action, self.rights.effect);
        (act.chain, act.trace_id) = (self.lineage.chain.clone(), span.id());
        Observation { act, activity, entry, span }
    }

    fn describe(&self, entry: Entry, action: &Action) -> (String, Vec<KeyValue>) {
        let text = |key, value: &str| KeyValue::new(key, value.to_owned());
        let (name, plugin) = (action.name(), action.plugin());
        let mut attributes = vec![
            text("mortise.organisation", self.runtime.organisation()),
            text("mortise.plugin", plugin),
            text("mortise.effect", if self.rights.effect == Effect::Write { "write" } else { "readonly" }),
            text("enduser.id", &self.caller.user),
        ];
        let name = match entry {
            Entry::Tool => {
                attributes.extend([text("gen_ai.operation.name", "execute_tool"), text("gen_ai.tool.name", name)]);
                format!("execute_tool {name}")
            }
            Entry::Handler => {
                let method = name.split(' ').next().unwrap_or_default();
                attributes.push(text("http.request.method", method));
                format!("{method} /plugins/{plugin}/*")
            }
            Entry::Request => {
                attributes.push(text("mcp.method.name", name));
                format!("{name} {plugin}")
            }
        };
        (name, attributes)
    }
}

/// `text` as a record may hold it: short, and without the plugin's secrets.
pub(crate) fn quoted(plugin: &Plugin, text: String) -> String {
    let masked = Scrubber::new(plugin.confidential(true)).scrub(text.into());
    let masked = String::from_utf8_lossy(&masked);
    masked[..masked.floor_char_boundary(QUOTED_BYTES)].into()
}

impl Observation {
    fn quoting(&self) -> Option<&Plugin> {
        match &self.act.action {
            Action::Tool(tool) if self.act.runtime.audit().detail == Detail::Arguments => Some(&tool.plugin),
            _ => None,
        }
    }

    pub fn note_arguments(&mut self, arguments: &Value) {
        self.act.arguments = self.quoting().map(|plugin| quoted(plugin, arguments.to_string()));
    }

    pub fn note_error(&mut self, text: &str) {
        self.act.error = self.quoting().map(|plugin| quoted(plugin, text.into()));
    }

    /// A call that may write runs only once this has succeeded.
    pub async fn record_start(&mut self) -> Result<(), Unrecorded> {
        // Boxed, so that it does not weigh on readonly calls.
        if self.act.effect == Effect::Write { Box::pin(self.act.begin()).await } else { Ok(()) }
    }

    /// For a call that may have written, the future ends once the record is on disk.
    pub fn end(mut self, Verdict(outcome, reason): Verdict) -> impl Future<Output = ()> + use<> {
        (self.act.outcome, self.act.reason) = (outcome, reason);
        self.act.saved()
    }
}

impl Drop for Observation {
    fn drop(&mut self) {
        let (outcome, duration) = (self.act.outcome, self.act.stop());
        self.activity.meters.end(self.entry, outcome, duration);
        if self.entry == Entry::Tool && outcome != Outcome::Cancelled {
            self.activity.stats.record(duration, outcome != Outcome::Ok);
        }
        self.span.set("mortise.outcome", outcome.name());
        if outcome != Outcome::Ok {
            self.span.fail(if self.act.reason.is_empty() { outcome.name() } else { &self.act.reason });
        }
        self.span.end();
    }
}
