//! Records what a guest was refused, whether or not it let that stop it.

use mortise_model::Denial;

use super::CallServices;
use crate::{
    audit::Entry,
    observation::{Verdict, quoted},
};

/// A guest in a loop must not be able to fill the log.
const RIGHTS_A_CALL: usize = 64;

impl CallServices {
    pub(super) fn record_denial(&self, denial: &Denial) {
        let mut missed = self.missed.lock();
        if missed.len() > RIGHTS_A_CALL || missed.contains(&denial.right) {
            return;
        }
        missed.push(denial.right.clone());
        let Verdict(outcome, reason) = denial.into();
        let reason = if missed.len() > RIGHTS_A_CALL { "further missing rights, not listed".into() } else { reason };

        let (call, plugin) = (&self.call, &self.call.rights.plugin);
        let tool = call.snapshot.registry.tool(&format!("{}__{}", plugin.id(), call.source));
        call.runtime.audit().note(Entry {
            outcome,
            effect: Some(call.rights.effect),
            user: &call.caller.user,
            chain: &call.lineage.chain,
            plugin: plugin.id().as_str(),
            action: tool.map_or(&call.source, |tool| &tool.canonical_name),
            reason: &quoted(plugin, reason.into()),
            trace_id: call.lineage.trace.id(),
            ..Entry::default()
        });
    }
}
