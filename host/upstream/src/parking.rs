//! Calls to an older server that wait, still open, for the client to come back with an answer.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

use crate::{Error, link::Exchange, message::Question};

/// Tells a ticket from the state of a server that keeps no call open.
const TICKET_PREFIX: &str = "parked-";
const MAX_PARKED: usize = 256;
const MAX_WAIT: Duration = Duration::from_secs(600);

/// The caller, the method and its subject.
pub(crate) type Owner = [String; 3];

pub(crate) struct Parked {
    pub exchange: Exchange,
    pub question: Question,
}

struct Place {
    parked: Parked,
    owner: Owner,
    _expiry: AbortOnDropHandle<()>,
}

#[derive(Default)]
pub(crate) struct Parking(Mutex<HashMap<String, Place>>);

impl Parking {
    /// Returns the ticket that gets the call back.
    pub fn put(self: &Arc<Self>, parked: Parked, owner: Owner) -> Result<String, Error> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| Error::Interrupted(error.to_string()))?;
        let ticket = format!("{TICKET_PREFIX}{}", hex::encode(random));
        let mut places = self.0.lock();
        if places.len() >= MAX_PARKED {
            return Err(Error::Interrupted(format!("{MAX_PARKED} calls are already waiting for input")));
        }
        let (parking, expired) = (Arc::downgrade(self), ticket.clone());
        let expiry = tokio::spawn(async move {
            tokio::time::sleep(MAX_WAIT).await;
            if let Some(parking) = parking.upgrade() {
                parking.0.lock().remove(&expired);
            }
        });
        places.insert(ticket.clone(), Place { parked, owner, _expiry: AbortOnDropHandle::new(expiry) });
        Ok(ticket)
    }

    /// `None` if `state` is no ticket at all.
    pub fn holds(&self, state: &str) -> Option<bool> {
        state.starts_with(TICKET_PREFIX).then(|| self.0.lock().contains_key(state))
    }

    pub fn take(&self, ticket: &str, owner: &Owner) -> Result<Parked, Error> {
        let mut places = self.0.lock();
        let owned = places.get(ticket).is_some_and(|place| place.owner == *owner);
        let place = if owned { places.remove(ticket) } else { None };
        let gone = || Error::invalid_params("the requestState has expired or has been used; make the call anew");
        place.map(|place| place.parked).ok_or_else(gone)
    }
}
