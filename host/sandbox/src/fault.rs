use mortise_model::Limits;
use wasmtime::{Trap, component::ResourceTableError};

/// Why the host ended a call. Each message names the limit or the cause.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    #[error("timed out: the call ran past the limit {0} ({1})")]
    Time(&'static str, usize),
    #[error("out of memory: the call needs more than the limit memory-bytes ({0})")]
    Memory(usize),
    #[error("too much output: the tool returned or passed on more than the limit output-bytes ({0})")]
    Output(usize),
    #[error("too much logging: the call logged or printed more than the limit log-bytes ({0})")]
    Log(usize),
    #[error("too much writing: the call wrote more to files than the limit file-bytes ({0})")]
    Files(usize),
    #[error("too many handles: the call keeps more files, streams and requests open than the host allows")]
    Handles,
    #[error("stack overflow: the tool recursed too deeply")]
    Stack,
    #[error("the tool crashed: {0}")]
    Crash(String),
}

impl Fault {
    /// `last_words` is what the guest last said on its error channel, which usually explains a trap.
    pub(crate) fn of(error: &wasmtime::Error, limits: &Limits, last_words: &str) -> Self {
        if let Some(fault) = error.downcast_ref::<Self>() {
            return fault.clone();
        }
        if let Some(ResourceTableError::Full) = error.downcast_ref() {
            return Self::Handles;
        }
        let cause = error.root_cause().to_string();
        match error.downcast_ref::<Trap>() {
            Some(Trap::StackOverflow) => Self::Stack,
            // A guest's own stack lies at the bottom of its memory, so overflowing it shows as this trap.
            Some(Trap::MemoryOutOfBounds) => Self::Crash(format!("{cause} (a stack overflow, or a bad pointer)")),
            // Wasmtime keeps the type of this error private.
            None if cause.contains("fuel allocated for hostcalls") => Self::Output(limits.output_bytes),
            _ if last_words.is_empty() => Self::Crash(cause),
            _ => Self::Crash(format!("{last_words} ({cause})")),
        }
    }
}
