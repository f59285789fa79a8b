//! What a plugin may keep in the host's memory between calls.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use mortise_model::{
    PluginId,
    limits::{MEMO_BYTES, STORAGE_KEY_BYTES, THROTTLE_KEYS},
};
use mortise_sandbox::{Scratch, ServiceError};
use parking_lot::{Mutex, RwLock};

use super::CallServices;
use crate::{Topic, loading::Reconciler};

static ADMITTED: Topic<(PluginId, String, Duration)> = Topic::new("throttle");

/// Charged for each entry, so that the limit also bounds a flood of tiny ones.
const ENTRY_OVERHEAD: usize = 128;

/// The entries, and the bytes that they are charged.
#[derive(Default)]
pub(crate) struct Memo(RwLock<(HashMap<String, Vec<u8>>, usize)>);

/// For each key, when its window ends and how many uses it has had.
#[derive(Default)]
pub(crate) struct Throttle(Mutex<HashMap<String, (Instant, u32)>>);

impl Scratch for CallServices {
    fn recall(&self, key: &str) -> Option<Vec<u8>> {
        self.call.snapshot.memos.get(self.call.rights.plugin.id())?.0.read().0.get(key).cloned()
    }

    fn remember(&self, key: String, value: Vec<u8>) -> Result<(), ServiceError> {
        self.call.rights.require_write_effect("memo.write")?;
        let size = ENTRY_OVERHEAD + key.len() + value.len();
        if size > MEMO_BYTES {
            return Err(ServiceError::Limit(format!("a plugin's memo holds at most {MEMO_BYTES} bytes")));
        }
        let mut memo = self.call.snapshot.memos[self.call.rights.plugin.id()].0.write();
        if let Some(old) = memo.0.remove(&key) {
            memo.1 -= ENTRY_OVERHEAD + key.len() + old.len();
        }
        if memo.1 + size > MEMO_BYTES {
            *memo = Default::default();
        }
        memo.0.insert(key, value);
        memo.1 += size;
        Ok(())
    }

    fn admit(&self, key: String, limit: u32, window: Duration) -> Result<Option<Duration>, ServiceError> {
        self.call.rights.require_write_effect("throttle")?;
        let plugin = self.call.rights.plugin.id();
        let wait = self.call.snapshot.activity[plugin].throttle.admit(&key, limit, window)?;
        if wait.is_none() {
            self.call.runtime.peers().tell(&ADMITTED, || (plugin.clone(), key, window));
        }
        Ok(wait)
    }
}

/// Counts the uses that other replicas admit.
pub(crate) fn share_throttles(reconciler: &Arc<Reconciler>) {
    reconciler.peers.listen(&ADMITTED, reconciler, |reconciler, (plugin, key, window)| async move {
        reconciler.current.load().activity.get(&plugin)?.throttle.admit(&key, u32::MAX, window).ok().map(drop)
    });
}

impl Throttle {
    fn admit(&self, key: &str, limit: u32, window: Duration) -> Result<Option<Duration>, ServiceError> {
        let (mut windows, now) = (self.0.lock(), Instant::now());
        let is_new = !windows.contains_key(key);
        if is_new && windows.len() >= THROTTLE_KEYS {
            windows.retain(|_, (end, _)| now < *end);
        }
        if key.len() > STORAGE_KEY_BYTES || (is_new && windows.len() >= THROTTLE_KEYS) {
            let message = format!("a throttle tracks at most {THROTTLE_KEYS} keys of {STORAGE_KEY_BYTES} bytes");
            return Err(ServiceError::Limit(message));
        }
        let (end, uses) = windows.entry(key.into()).or_insert((now, 0));
        if *end <= now {
            (*end, *uses) = (now + window, 0);
        }
        if *uses >= limit {
            return Ok(Some(*end - now));
        }
        *uses += 1;
        Ok(None)
    }
}
