//! What a guest logs and prints. It goes to the plugin's log, never to the host's own streams.

use std::sync::Arc;

use bytes::Bytes;
use wasmtime_wasi::{
    cli::{IsTerminal, StdoutStream},
    p2::{OutputStream, Pollable, StreamError, StreamResult},
};

use crate::{Fault, Level, Services, instance::Call};

/// Charged for each line, so that the limit also bounds a flood of empty ones.
const LINE_OVERHEAD: usize = 32;
const LINE_BYTES: usize = 4 << 10;
const LAST_PRINTED_BYTES: usize = 1 << 10;
const WRITE_BYTES: usize = 64 << 10;

pub(crate) struct Journal {
    limit: usize,
    used: usize,
    /// The unfinished line of standard output, and of standard error.
    unfinished: [Vec<u8>; 2],
    /// The last error that was logged.
    last_error: String,
    /// The end of standard error, where most languages explain a crash.
    last_printed: String,
}

impl Journal {
    pub fn new(limit: usize) -> Self {
        Self { limit, used: 0, unfinished: Default::default(), last_error: String::new(), last_printed: String::new() }
    }

    pub fn log(&mut self, services: &dyn Services, level: Level, line: &str) -> Result<(), Fault> {
        self.charge(line.len() + LINE_OVERHEAD)?;
        self.emit(services, level, line);
        Ok(())
    }

    fn print(&mut self, services: &dyn Services, level: Level, bytes: &[u8]) -> Result<(), Fault> {
        self.charge(bytes.len())?;
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.unfinished[usize::from(level == Level::Warn)].extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                self.charge(LINE_OVERHEAD)?;
                self.end_line(services, level);
            }
        }
        Ok(())
    }

    /// Logs what was printed without a final newline, and returns the guest's last error message.
    pub fn finish(&mut self, services: &dyn Services) -> String {
        self.end_line(services, Level::Info);
        self.end_line(services, Level::Warn);
        if self.last_error.is_empty() { &self.last_printed } else { &self.last_error }.trim().into()
    }

    fn end_line(&mut self, services: &dyn Services, level: Level) {
        let line = std::mem::take(&mut self.unfinished[usize::from(level == Level::Warn)]);
        if !line.is_empty() {
            let line = String::from_utf8_lossy(&line);
            self.emit(services, level, line.trim_end());
            if level == Level::Warn {
                let printed = &mut self.last_printed;
                printed.push_str(&line);
                printed.drain(..printed.floor_char_boundary(printed.len().saturating_sub(LAST_PRINTED_BYTES)));
            }
        }
    }

    fn emit(&mut self, services: &dyn Services, level: Level, line: &str) {
        let line = &line[..line.floor_char_boundary(LINE_BYTES)];
        if level == Level::Error {
            line.clone_into(&mut self.last_error);
        }
        services.log(level, line);
    }

    fn charge(&mut self, bytes: usize) -> Result<(), Fault> {
        self.used += bytes;
        if self.used > self.limit { Err(Fault::Log(self.limit)) } else { Ok(()) }
    }
}

/// Standard output or standard error.
#[derive(Clone)]
pub(crate) struct Printer {
    call: Arc<Call>,
    level: Level,
}

impl Printer {
    pub fn new(call: &Arc<Call>, level: Level) -> Self {
        Self { call: call.clone(), level }
    }
}

impl IsTerminal for Printer {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Printer {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    // Only WASI 0.3 uses this, and it is not linked.
    fn async_stream(&self) -> Box<dyn tokio::io::AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }
}

impl OutputStream for Printer {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        let printed = self.call.journal.lock().print(&*self.call.services, self.level, &bytes);
        printed.map_err(|fault| StreamError::Trap(fault.into()))
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(WRITE_BYTES)
    }
}

#[async_trait::async_trait]
impl Pollable for Printer {
    async fn ready(&mut self) {}
}
