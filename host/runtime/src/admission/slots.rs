//! A semaphore that is fair between organisations, users and plugins.
//!
//! A slot that comes free goes to whoever holds the fewest. That alone would not help against calls that last, so there
//! are also a few spare slots, for those who hold none. Nothing is counted until somebody has to wait.

use std::{collections::VecDeque, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::oneshot;

/// Whose call it is. The numbers only tell one from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Party {
    pub organisation: usize,
    pub user: u64,
    pub plugin: usize,
}

pub(super) struct Slots(Arc<Mutex<State>>);

pub(crate) struct Permit {
    state: Arc<Mutex<State>>,
    slot: usize,
}

type Waiter = oneshot::Sender<Permit>;

struct State {
    /// The ordinary slots, and then the spare ones. It grows as they are first used.
    holders: Vec<Option<Party>>,
    free: Vec<usize>,
    capacity: usize,
    spare: usize,
    spare_for_an_organisation: usize,
    /// Whoever was served last is at the back.
    waiting: VecDeque<(Party, VecDeque<Waiter>)>,
}

impl Slots {
    pub fn new(capacity: usize, spare: usize, spare_for_an_organisation: usize) -> Self {
        let (holders, free, waiting) = Default::default();
        Self(Arc::new(Mutex::new(State { holders, free, capacity, spare, spare_for_an_organisation, waiting })))
    }

    /// A slot, or else a place in the queue, which is given up by dropping it.
    pub fn take(&self, party: Party) -> Result<Permit, oneshot::Receiver<Permit>> {
        let mut state = self.0.lock();
        if let Some(slot) = state.occupy(party) {
            return Ok(Permit { state: self.0.clone(), slot });
        }
        state.forget_those_who_left();
        let (waiter, turn) = oneshot::channel();
        match state.waiting.iter_mut().find(|(waiting, _)| *waiting == party) {
            Some((_, queue)) => queue.push_back(waiter),
            None => state.waiting.push_back((party, [waiter].into())),
        }
        Err(turn)
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let served: Vec<_> = {
            let mut state = self.state.lock();
            state.holders[self.slot] = None;
            if self.slot < state.capacity {
                state.free.push(self.slot);
            }
            std::iter::from_fn(|| state.serve_next()).collect()
        };
        // Outside the lock: a waiter who has just left drops the permit, which comes back here.
        for (waiter, slot) in served {
            let _ = waiter.send(Permit { state: self.state.clone(), slot });
        }
    }
}

/// How many of these slots are held by the party's organisation, by its user there, and by that user in its plugin.
fn holdings(holders: &[Option<Party>], party: Party) -> (usize, usize, usize) {
    let colleagues = holders.iter().flatten().filter(|holder| holder.organisation == party.organisation);
    colleagues.fold((0, 0, 0), |(organisation, user, own), holder| {
        (organisation + 1, user + usize::from(holder.user == party.user), own + usize::from(*holder == party))
    })
}

impl State {
    fn occupy(&mut self, party: Party) -> Option<usize> {
        let unused = Some(self.holders.len()).filter(|next| *next < self.capacity);
        let slot = self.free.pop().or(unused).or_else(|| self.spare_slot_for(party))?;
        if slot == self.holders.len() {
            self.holders.push(None);
        }
        self.holders[slot] = Some(party);
        Some(slot)
    }

    fn spare_slot_for(&self, party: Party) -> Option<usize> {
        let spares = &self.holders[self.capacity..];
        let (organisation, user, _) = holdings(spares, party);
        let deserves = organisation < self.spare_for_an_organisation
            && user < self.spare.div_ceil(4)
            && !self.holders.contains(&Some(party));
        let index = spares.iter().position(Option::is_none).unwrap_or(spares.len());
        (deserves && index < self.spare).then_some(self.capacity + index)
    }

    fn serve_next(&mut self) -> Option<(Waiter, usize)> {
        self.forget_those_who_left();
        let parties = self.waiting.iter().map(|(party, _)| *party).enumerate();
        let servable = parties.filter(|(_, party)| !self.free.is_empty() || self.spare_slot_for(*party).is_some());
        let (place, _) = servable.min_by_key(|(_, party)| holdings(&self.holders, *party))?;
        let (party, mut queue) = self.waiting.remove(place)?;
        let waiter = queue.pop_front()?;
        self.waiting.push_back((party, queue));
        Some((waiter, self.occupy(party)?))
    }

    fn forget_those_who_left(&mut self) {
        self.waiting.retain_mut(|(_, queue)| {
            while queue.pop_front_if(|waiter| waiter.is_closed()).is_some() {}
            !queue.is_empty()
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn party(organisation: usize, user: u64, plugin: usize) -> Party {
        Party { organisation, user, plugin }
    }

    #[test]
    fn a_free_slot_goes_to_the_organisation_then_the_user_then_the_plugin_that_holds_fewest() {
        let (slots, noisy) = (Slots::new(5, 0, 0), party(0, 0, 0));
        let mut held: Vec<_> = (0..5).map(|_| slots.take(noisy).ok().unwrap()).collect();
        let arrivals = [noisy, party(0, 0, 1), party(0, 1, 0), party(1, 0, 0)];
        let mut turns = arrivals.map(|party| slots.take(party).err().unwrap());
        drop(slots.take(party(2, 0, 0)));
        let mut served = Vec::new();
        for turn in turns.iter_mut().rev() {
            assert!(turn.try_recv().is_err());
            held.pop();
            served.push(turn.try_recv().unwrap());
        }
    }

    #[test]
    fn no_user_or_organisation_can_take_every_spare_slot() {
        let slots = Slots::new(1, 8, 4);
        let _full = slots.take(party(0, 0, 0)).ok().unwrap();
        assert!(slots.take(party(0, 0, 0)).is_err());
        let by_one_user: Vec<_> = (1..9).filter_map(|plugin| slots.take(party(0, 0, plugin)).ok()).collect();
        let by_colleagues: Vec<_> = (1..9).filter_map(|user| slots.take(party(0, user, 0)).ok()).collect();
        let by_others: Vec<_> = (1..9).filter_map(|other| slots.take(party(other, 0, 0)).ok()).collect();
        assert_eq!((by_one_user.len(), by_colleagues.len(), by_others.len()), (2, 2, 4));
    }
}
