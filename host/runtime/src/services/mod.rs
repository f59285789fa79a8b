//! The host services of one call. Each asks the call's rights before it acts.

mod client;
mod contributions;
mod denials;
mod nested;
mod satellites;
mod scratch;
mod storage;

use std::collections::HashMap;

use mortise_egress::Courier;
use mortise_model::{Caller, Denial};
use mortise_sandbox::{Context, Level, Progress};
use mortise_trace::Trace;
use parking_lot::Mutex;
pub(crate) use scratch::{Memo, Throttle, share_throttles};

use crate::{Notice, approvals::Ticket, launch::Launch};

pub(crate) struct CallServices {
    call: Box<Launch>,
    /// The approvals that this call has asked for and not used yet.
    tickets: Mutex<HashMap<String, Ticket>>,
    /// The rights whose absence has been recorded.
    missed: Mutex<Vec<String>>,
    /// Made on first use: most calls never turn to the client.
    dialogue: Mutex<Option<Box<client::Dialogue>>>,
}

impl CallServices {
    pub fn new(call: Box<Launch>) -> Self {
        Self { call, tickets: Mutex::default(), missed: Mutex::default(), dialogue: Mutex::default() }
    }
}

impl Context for CallServices {
    fn caller(&self) -> &Caller {
        &self.call.caller
    }

    fn log(&self, level: Level, line: &str) {
        let plugin = self.call.rights.plugin.id();
        if let Some(activity) = self.call.snapshot.activity.get(plugin) {
            activity.log.push(plugin, &self.call.source, level, line);
        }
    }

    fn courier(&self) -> Option<Box<dyn Courier>> {
        Some(Box::new(self.call.personal()?))
    }

    fn progress(&self, progress: Progress) {
        self.call.exchange.notify(Notice::Progress(progress));
    }

    fn denied(&self, denial: &Denial) {
        self.record_denial(denial);
    }

    fn trace(&self) -> &Trace {
        &self.call.lineage.trace
    }
}
