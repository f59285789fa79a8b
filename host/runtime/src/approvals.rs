//! A plugin's call to a write tool waits here for its user. No guest can reach the side that answers.

use std::{collections::HashMap, sync::Arc, time::Duration};

use mortise_model::{Caller, Denial, Effect, PluginId, Tool};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::oneshot;

use crate::{Error, Peers, Topic, random_key};

static PENDING: Topic<Whose, Vec<Arc<Approval>>> = Topic::new("approvals");
static ANSWER: Topic<(Arc<str>, String, bool)> = Topic::new("approve");

/// A user, and perhaps one id.
type Whose = (Arc<str>, Option<String>);

/// One call that a user is asked to allow.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub id: String,
    pub user: Arc<str>,
    pub requested_by: PluginId,
    /// The canonical name.
    pub tool: String,
    pub arguments: Value,
}

type Question = (Arc<Approval>, oneshot::Sender<bool>);

#[derive(Default)]
struct Waiting(Mutex<HashMap<String, Question>>);

/// The approvals that nobody has answered yet. Each stays on the replica whose call waits for it.
pub struct Approvals {
    here: Arc<Waiting>,
    peers: Peers,
}

/// The asking side of an approval. Dropping it withdraws the question.
pub(crate) struct Ticket {
    waiting: Arc<Waiting>,
    pub approval: Arc<Approval>,
    answer: oneshot::Receiver<bool>,
}

/// A token limited to a plugin may be in that plugin's hands, and a narrowed one must not set off a call that it
/// could not make, so neither can see or answer.
fn may_answer(caller: &Caller) -> bool {
    !caller.is_limited() && caller.ceiling == Effect::Write
}

impl Waiting {
    fn pending(&self, (user, id): &Whose) -> Vec<Arc<Approval>> {
        let is_meant = |a: &&Arc<Approval>| a.user == *user && id.as_ref().is_none_or(|id| a.id == *id);
        self.0.lock().values().map(|(approval, _)| approval).filter(is_meant).cloned().collect()
    }

    fn answer(&self, user: &str, id: &str, approve: bool) -> bool {
        let mut waiting = self.0.lock();
        waiting.get(id).is_some_and(|(approval, _)| *approval.user == *user)
            && waiting.remove(id).is_some_and(|(_, answer)| answer.send(approve).is_ok())
    }
}

impl Approvals {
    pub(crate) fn new(peers: &Peers) -> Self {
        let here = Arc::<Waiting>::default();
        peers.listen(&PENDING, &here, |here, whose| async move { Some(here.pending(&whose)) });
        peers.listen(&ANSWER, &here, |here, (user, id, yes)| async move { here.answer(&user, &id, yes).then_some(()) });
        Self { here, peers: peers.clone() }
    }

    /// What `caller` is being asked: all of it, or only the one with this `id`.
    pub async fn pending(&self, caller: &Caller, id: Option<&str>) -> Result<Vec<Arc<Approval>>, Error> {
        if !may_answer(caller) {
            return Ok(Vec::new());
        }
        let whose = (caller.user.clone(), id.map(String::from));
        let mut own = self.here.pending(&whose);
        if id.is_none() || own.is_empty() {
            own.extend(self.peers.ask(&PENDING, &whose).await?.into_iter().flatten());
        }
        own.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(own)
    }

    /// Returns false if `caller` has no such approval pending.
    pub async fn answer(&self, caller: &Caller, id: &str, approve: bool) -> Result<bool, Error> {
        Ok(may_answer(caller)
            && (self.here.answer(&caller.user, id, approve)
                || self.peers.find(&ANSWER, &(caller.user.clone(), id.into(), approve)).await?.is_some()))
    }

    pub(crate) fn ask(&self, caller: &Caller, requested_by: &PluginId, tool: &Tool, arguments: Value) -> Ticket {
        let (id, user, tool) = (random_key()[..32].to_owned(), caller.user.clone(), tool.canonical_name.clone());
        let approval = Arc::new(Approval { id: id.clone(), user, requested_by: requested_by.clone(), tool, arguments });
        let (sender, answer) = oneshot::channel();
        self.here.0.lock().insert(id, (approval.clone(), sender));
        Ticket { waiting: self.here.clone(), approval, answer }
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
        self.waiting.0.lock().remove(&self.approval.id);
    }
}
