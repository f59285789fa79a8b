pub mod files;
pub mod http;
mod streams;

#[allow(unsafe_code, missing_docs)]
pub mod bindings {
    wit_bindgen::generate!({
        path: "plugin.wit",
        world: "plugin",
        pub_export_macro: true,
        export_macro_name: "export_plugin",
    });
}

use bindings::mortise::plugin::types;
pub use bindings::mortise::plugin::{
    announce, client, context, contributions, log, memo, progress, satellites, settings, storage, throttle,
};
pub use wasip2;

use crate::{Error, Result};

/// On this target the standard allocator ignores the heap that a guest starts with, and grows memory on every call.
#[cfg(all(feature = "allocator", target_os = "unknown"))]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

pub fn lift<T>(result: Result<T, types::Error>) -> Result<T> {
    result.map_err(|error| match error {
        types::Error::Denied(message) => Error::Denied(message),
        types::Error::Limit(message) => Error::Limit(message),
        types::Error::Failed(message) => Error::Failed(message),
    })
}

/// The host quotes the last logged error when a guest traps, so the caller learns what the panic said.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| log::write(log::Level::Error, &panic.to_string().replace('\n', " "))));
}

pub mod catalogue {
    use super::bindings::mortise::plugin::catalogue as host;
    pub use super::bindings::mortise::plugin::catalogue::{describe, request_approval, tools};

    pub fn call(calls: &[crate::tools::Call]) -> Vec<String> {
        let request = |call: &crate::tools::Call| host::Request {
            name: call.name.clone(),
            arguments: call.arguments.to_string(),
            approval: call.approval.clone(),
        };
        host::call(&calls.iter().map(request).collect::<Vec<_>>())
    }
}

pub mod system {
    use std::time::Duration;

    use wasip2::clocks::{monotonic_clock, wall_clock};
    pub use wasip2::random::random::get_random_u64 as random;

    pub fn now() -> Duration {
        let now = wall_clock::now();
        Duration::new(now.seconds, now.nanoseconds)
    }

    pub fn sleep(duration: Duration) {
        monotonic_clock::subscribe_duration(duration.as_nanos().try_into().unwrap_or(u64::MAX)).block();
    }
}
