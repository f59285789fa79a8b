//! The steps that every kind of call shares on its way to a backend.

use std::{
    hash::{BuildHasher, RandomState},
    ptr,
    sync::{Arc, LazyLock},
};

use mortise_egress::Policy;
use mortise_model::{Caller, Effect, Rights};
use mortise_sandbox::{Invocation, Program, SandboxError};
use tokio::time::Instant;

use crate::{
    Exchange, Runtime, Snapshot,
    admission::{Busy, Lane, Party},
    observation::Lineage,
    services::CallServices,
    snapshot::Activity,
};

/// Who runs what, on which version and with which rights.
///
/// It is passed in a box, since each async function on the way would otherwise hold, and copy, two more of it.
pub(crate) struct Launch {
    pub runtime: Runtime,
    pub snapshot: Arc<Snapshot>,
    pub rights: Rights,
    pub caller: Caller,
    pub lane: Lane,
    /// Labels the call's log lines.
    pub source: String,
    pub exchange: Exchange,
    pub lineage: Lineage,
}

impl Snapshot {
    /// Compiling is the host's work, so it comes before a call's clock starts and holds no slot.
    pub(crate) async fn program(&self, runtime: &Runtime, rights: &Rights) -> Result<&Program, SandboxError> {
        let plugin = rights.plugin.id();
        let program = self.components[plugin].program(runtime.sandbox()).await;
        program.map_err(|error| SandboxError(format!("the component of {plugin} cannot run: {error}")))
    }
}

impl Launch {
    pub fn activity(&self) -> &Arc<Activity> {
        &self.snapshot.activity[self.rights.plugin.id()]
    }

    pub fn check_rates(&self) -> Result<(), Busy> {
        self.runtime.reconciler().rates.check(&self.caller, &self.activity().rate)
    }

    /// Waits for a slot of the plugin's and one of the host's, and returns them with the call's deadline.
    pub async fn admit(&self, time_ms: usize) -> Result<(Box<dyn Send>, Instant), Busy> {
        let (time, now) = (std::time::Duration::from_millis(time_ms as u64), Instant::now());
        let by = now + self.runtime.limits().queue().min(time);
        static NAMES: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        let activity = self.activity();
        let party = Party {
            organisation: ptr::from_ref(self.runtime.reconciler()).addr(),
            user: NAMES.hash_one(&self.caller.user),
            plugin: Arc::as_ptr(activity).addr(),
        };
        let own_slot = activity.gate.enter(self.lane, party, by).await?;
        Ok((Box::new((own_slot, self.runtime.gate().enter(self.lane, party, by).await?)), now + time))
    }

    /// For the host's own requests to an HTTP or MCP plugin's service. Their effect is only declared, so any method goes.
    pub fn remote_policy(&self, deadline: Instant) -> Policy {
        let rights = Rights { effect: Effect::Write, ..self.rights.clone() };
        Policy { rights, deadline, max_body_bytes: self.runtime.limits().http_bytes }
    }

    pub fn into_invocation(self: Box<Self>, (permit, deadline): (Box<dyn Send>, Instant)) -> Invocation {
        Invocation { rights: self.rights.clone(), services: Box::new(CallServices::new(self)), deadline, permit }
    }
}
