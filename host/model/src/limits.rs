//! Every bound that the host puts on plugins and callers.

use std::time::Duration;

use crate::InvalidValue;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// Of one contribution's data, as compact UTF-8 JSON. It is part of the plugin contract.
pub const CONTRIBUTION_BYTES: usize = 65_536;
pub const MANIFEST_BYTES: usize = 32 * MIB;
pub const COMPONENT_BYTES: usize = 256 * MIB;
/// A package's file.
pub const PACKAGE_BYTES: usize = 128 * MIB;
/// All the files in a package, once unpacked.
pub const UNPACKED_BYTES: usize = 512 * MIB;
/// The files and folders in a package.
pub const PACKAGE_FILES: usize = 10_000;
pub const PACKAGE_PATH_BYTES: usize = 512;
/// In one organisation.
pub const INSTALLED_PACKAGES: usize = 10_000;
/// Those that the API made, in one organisation.
pub const MANAGED_PLUGINS: usize = 10_000;
/// The stored tokens of one organisation.
pub const TOKENS: usize = 10_000;
pub const STORAGE_KEY_BYTES: usize = KIB;
/// A static file, or one that a contribution names.
pub const SERVED_FILE_BYTES: usize = 16 * MIB;
/// The entries below a folder that a contribution names.
pub const LISTED_FILES: usize = 10_000;
/// A resource's URI in a request.
pub const URI_BYTES: usize = 8 * KIB;
pub const MEMO_BYTES: usize = 32 * MIB;
pub const THROTTLE_KEYS: usize = 10_000;
/// The tool calls that a guest makes at once, and the approvals that it has pending.
pub const NESTED_CALLS: usize = 128;

macro_rules! limits {
    ($($(#[$doc:meta])* $field:ident, $name:literal = $default:expr, $range:expr;)*) => {
        /// The limits that an operator can change.
        #[derive(Clone, Debug)]
        pub struct Limits {
            $($(#[$doc])* pub $field: usize,)*
        }

        impl Default for Limits {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl Limits {
            /// Each limit's name and value.
            pub fn named(&self) -> Vec<(&'static str, usize)> {
                vec![$(($name, self.$field),)*]
            }

            /// Changes a limit by the name that errors and the manual use for it.
            pub fn set(&mut self, name: &str, value: usize) -> Result<(), InvalidValue> {
                let (field, range) = match name {
                    $($name => (&mut self.$field, $range),)*
                    _ => {
                        let known = [$($name),*].join(", ");
                        return Err(InvalidValue(format!("there is no limit {name:?}; the limits are {known}")));
                    }
                };
                if !range.contains(&value) {
                    return Err(InvalidValue(format!("{name} must be from {} to {}", range.start(), range.end())));
                }
                *field = value;
                Ok(())
            }
        }
    };
}

const DAY_MS: usize = 86_400_000;
const MOST_A_MINUTE: usize = 1_000_000_000;

limits! {
    /// Wall-clock time of a call, with its waits in the queue and in the host.
    time_ms, "time-ms" = 30_000, 1..=DAY_MS;
    /// Wall-clock time of a request to a plugin's HTTP handler.
    handler_time_ms, "handler-time-ms" = 900_000, 1..=DAY_MS;
    /// How long the host waits for a user's answer: to an approval, or to a plugin's question.
    approval_ms, "approval-ms" = 300_000, 1..=DAY_MS;
    /// All linear memories and tables of a call together.
    memory_bytes, "memory-bytes" = 256 * MIB, MIB..=4095 * MIB;
    /// A call's result, and any one value that a guest hands to the host.
    output_bytes, "output-bytes" = 16 * MIB, KIB..=1024 * MIB;
    /// What one call logs and prints.
    log_bytes, "log-bytes" = MIB, KIB..=1024 * MIB;
    /// Calls running at once in each lane: HTTP handlers, tool calls, and each depth of nested call.
    concurrency, "concurrency" = 128, 1..=2048;
    /// Calls of one plugin running at once, so that it cannot take every slot.
    plugin_concurrency, "plugin-concurrency" = 32, 1..=2048;
    /// Requests that one plugin's HTTP handler serves at once.
    plugin_handlers, "plugin-handlers" = 100, 1..=2048;
    /// How long a call waits for a slot before it is told that the host is busy.
    queue_ms, "queue-ms" = 2_000, 0..=DAY_MS;
    /// Calls a minute by one user who is no administrator, with the nested calls made for them. 0 is no limit.
    user_rate, "user-rate" = 120_000, 0..=MOST_A_MINUTE;
    /// The same for each administrator.
    administrator_rate, "administrator-rate" = 0, 0..=MOST_A_MINUTE;
    /// Calls a minute to one plugin of one organisation, whoever makes them.
    plugin_rate, "plugin-rate" = 0, 0..=MOST_A_MINUTE;
    /// Calls a minute in one organisation.
    organisation_rate, "organisation-rate" = 0, 0..=MOST_A_MINUTE;
    /// How long audit records are kept.
    audit_days, "audit-days" = 90, 1..=36_500;
    /// An organisation's audit records of each sort: administration, writes, readonly calls and denials.
    audit_bytes, "audit-bytes" = 256 * MIB, 128 * KIB..=usize::MAX / 2;
    /// How long a host that was told to stop goes on serving while it reports that it is not ready.
    drain_delay_ms, "drain-delay-ms" = 0, 0..=DAY_MS;
    /// How long it then waits for requests in flight.
    drain_ms, "drain-ms" = 30_000, 0..=DAY_MS;
    /// Clients' HTTP connections.
    connections, "connections" = 10_000, 1..=1_000_000;
    /// How long a connection may take to send the whole head of its next request.
    idle_ms, "idle-ms" = 120_000, 1..=DAY_MS;
    /// One incoming HTTP body or stdio message.
    request_bytes, "request-bytes" = 8 * MIB, KIB..=1024 * MIB;
    /// What one call writes to files.
    file_bytes, "file-bytes" = 1024 * MIB, 0..=usize::MAX / 2;
    /// The keys and values that one plugin stores.
    storage_bytes, "storage-bytes" = 256 * MIB, 0..=usize::MAX / 2;
    /// One stored value.
    storage_value_bytes, "storage-value-bytes" = 8 * MIB, 1..=512 * MIB;
    /// The body of an outgoing request, and of its response.
    http_bytes, "http-bytes" = 16 * MIB, 1..=1024 * MIB;
    /// Outgoing requests of one call.
    http_requests, "http-requests" = 1_000, 0..=1_000_000;
    /// A tool's wire name. The default leaves room for a client's `mcp__mortise__` within the 64 of model APIs.
    name_length, "name-length" = 50, 24..=64;
}

impl Limits {
    pub fn time(&self) -> Duration {
        Duration::from_millis(self.time_ms as u64)
    }

    pub fn queue(&self) -> Duration {
        Duration::from_millis(self.queue_ms as u64)
    }
}
