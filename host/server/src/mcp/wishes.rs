//! What clients have asked to hear. Every replica keeps a copy, since a client's stream may be on any of them.

use std::{
    collections::{BTreeSet, HashMap},
    time::Instant,
};

use mortise_runtime::model::{ProtocolError, limits::URI_BYTES};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::{request::LogLevel, session::Key};

/// Beyond this many sessions with wishes, the least recently used is forgotten.
const REMEMBERED: usize = 4_096;
/// Of all the URIs that one session or stream subscribes to.
const SUBSCRIPTION_BYTES: usize = 32 << 10;
/// Of the wishes that a replica hands to one that has just started.
const BEQUEST_BYTES: usize = 1 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Wish {
    Level(LogLevel),
    Subscribe(String),
    Unsubscribe(String),
    End,
}

/// What one client has asked to hear.
#[derive(Default)]
pub(super) struct Wishes {
    log_level: Option<LogLevel>,
    /// As the endpoint shows them.
    pub uris: BTreeSet<String>,
    bytes: usize,
}

impl Wishes {
    pub fn subscribe(&mut self, uri: &str) -> Result<(), ProtocolError> {
        if self.uris.contains(uri) {
            return Ok(());
        }
        if uri.len() > URI_BYTES || self.bytes + uri.len() > SUBSCRIPTION_BYTES {
            return Err(ProtocolError::invalid_params(format!(
                "subscribed URIs are limited to {URI_BYTES} bytes each and {SUBSCRIPTION_BYTES} in all"
            )));
        }
        self.bytes += uri.len();
        self.uris.insert(uri.into());
        Ok(())
    }

    fn as_list(&self) -> Vec<Wish> {
        self.uris.iter().cloned().map(Wish::Subscribe).chain(self.log_level.map(Wish::Level)).collect()
    }
}

/// Each session's wishes, and when they were last used.
#[derive(Default)]
pub(super) struct WishTable(Mutex<HashMap<Key, (Instant, watch::Sender<Wishes>)>>);

impl WishTable {
    pub fn log_level(&self, session: &Key) -> Option<LogLevel> {
        let mut all = self.0.lock();
        let (used, wishes) = all.get_mut(session)?;
        *used = Instant::now();
        wishes.borrow().log_level
    }

    /// Starts to remember the session, if it is not yet.
    pub fn of(&self, session: &Key) -> watch::Sender<Wishes> {
        let mut all = self.0.lock();
        if all.len() >= REMEMBERED && !all.contains_key(session) {
            let idlest = all.iter().min_by_key(|(_, (used, wishes))| (!wishes.is_closed(), *used));
            let idlest = idlest.expect("the table is full").0.clone();
            all.remove(&idlest);
        }
        let (used, wishes) = all.entry(session.clone()).or_insert_with(|| (Instant::now(), watch::Sender::default()));
        *used = Instant::now();
        wishes.clone()
    }

    pub fn grant(&self, session: &Key, wish: &Wish) -> Result<(), ProtocolError> {
        let mut outcome = Ok(());
        match wish {
            Wish::Level(level) => self.of(session).send_modify(|own| own.log_level = Some(*level)),
            Wish::Subscribe(uri) => self.of(session).send_modify(|own| outcome = own.subscribe(uri)),
            Wish::Unsubscribe(uri) => {
                self.of(session).send_modify(|own| own.bytes -= own.uris.take(uri).map_or(0, |uri| uri.len()))
            }
            Wish::End => drop(self.0.lock().remove(session)),
        }
        outcome
    }

    /// The most recently used wishes.
    pub fn bequest(&self) -> Vec<(Key, Vec<Wish>)> {
        let (all, mut bytes) = (self.0.lock(), 0);
        let mut latest: Vec<_> = all.iter().collect();
        latest.sort_by_key(|(_, (used, _))| std::cmp::Reverse(*used));
        let wishing = latest.into_iter().map(|(key, (_, own))| (key, own.borrow()));
        let wishing = wishing.filter(|(_, own)| own.log_level.is_some() || !own.uris.is_empty());
        let fitting = wishing.take_while(|(key, own)| {
            bytes += key.1.len() + own.bytes;
            bytes <= BEQUEST_BYTES
        });
        fitting.map(|(key, own)| (key.clone(), own.as_list())).collect()
    }
}
