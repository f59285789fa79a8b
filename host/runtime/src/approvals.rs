//! A plugin's call to a write tool waits here for its user. No guest can reach the side that answers.

use std::{collections::HashMap, sync::Arc, time::Duration};

use mortise_model::{Caller, Denial, Effect, PluginId, Tool};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;
use tokio::sync::oneshot;

use crate::random_key;

/// One call that a user is asked to allow.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub id: String,
    pub user: Arc<str>,
    pub requested_by: PluginId,
    /// The canonical name.
    pub tool: String,
    pub arguments: Value,
}

type Waiting = HashMap<String, (Arc<Approval>, oneshot::Sender<bool>)>;

/// The approvals that nobody has answered yet.
#[derive(Clone, Default)]
pub struct Approvals(Arc<Mutex<Waiting>>);

/// The asking side of an approval. Dropping it withdraws the question.
pub(crate) struct Ticket {
    approvals: Approvals,
    pub approval: Arc<Approval>,
    answer: oneshot::Receiver<bool>,
}

/// A token limited to a plugin may be in that plugin's hands, and a narrowed one must not set off a call that it
/// could not make, so neither can see or answer.
fn may_answer(caller: &Caller, approval: &Approval) -> bool {
    !caller.is_limited() && caller.ceiling == Effect::Write && caller.user == approval.user
}

impl Approvals {
    /// What `caller` is being asked.
    pub fn pending(&self, caller: &Caller) -> Vec<Arc<Approval>> {
        let waiting = self.0.lock();
        let mut own: Vec<_> =
            waiting.values().map(|(approval, _)| approval).filter(|a| may_answer(caller, a)).cloned().collect();
        own.sort_by(|a, b| a.id.cmp(&b.id));
        own
    }

    /// Returns false if `caller` has no such approval pending.
    pub fn answer(&self, caller: &Caller, id: &str, approve: bool) -> bool {
        let mut waiting = self.0.lock();
        waiting.get(id).is_some_and(|(approval, _)| may_answer(caller, approval))
            && waiting.remove(id).is_some_and(|(_, answer)| answer.send(approve).is_ok())
    }

    pub(crate) fn ask(&self, caller: &Caller, requested_by: &PluginId, tool: &Tool, arguments: Value) -> Ticket {
        let (id, user, tool) = (random_key()[..32].to_owned(), caller.user.clone(), tool.canonical_name.clone());
        let approval = Arc::new(Approval { id: id.clone(), user, requested_by: requested_by.clone(), tool, arguments });
        let (sender, answer) = oneshot::channel();
        self.0.lock().insert(id, (approval.clone(), sender));
        Ticket { approvals: self.clone(), approval, answer }
    }
}

/// Waits for the user's answer, and uses the ticket up whatever it is.
pub(crate) async fn redeem(
    ticket: Option<Ticket>,
    tool: &Tool,
    arguments: &Value,
    patience: Duration,
) -> Result<(), Denial> {
    let reason = match ticket {
        None => "a plugin calls a write tool only with a one-use approval from the user".into(),
        Some(ticket) if ticket.approval.tool != tool.canonical_name || ticket.approval.arguments != *arguments => {
            "the approval is for another tool or other arguments".into()
        }
        Some(mut ticket) => match tokio::time::timeout(patience, &mut ticket.answer).await {
            Ok(Ok(true)) => return Ok(()),
            Ok(_) => "the user declined this call".into(),
            Err(_) => format!("the user did not answer within the limit approval-ms ({})", patience.as_millis()),
        },
    };
    Err(Denial { right: format!("approval:{}", tool.canonical_name), reason })
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.approvals.0.lock().remove(&self.approval.id);
    }
}
