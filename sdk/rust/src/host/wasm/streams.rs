use std::io;

use wasip2::{
    http::types::http_error_code,
    io::streams::{InputStream, OutputStream, StreamError},
};

/// Blocks until there is something to read. Returns 0 only at the end.
pub fn read(stream: &InputStream, buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match stream.blocking_read(buffer.len() as u64) {
            Ok(bytes) if bytes.is_empty() && !buffer.is_empty() => {}
            Ok(bytes) => {
                buffer[..bytes.len()].copy_from_slice(&bytes);
                return Ok(bytes.len());
            }
            Err(StreamError::Closed) => return Ok(0),
            Err(error) => return Err(explain(error)),
        }
    }
}

pub fn write_all(stream: &OutputStream, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match stream.check_write().map_err(explain)? {
            0 => stream.subscribe().block(),
            room => {
                let (now, later) = bytes.split_at(room.min(bytes.len() as u64) as usize);
                stream.write(now).map_err(explain)?;
                bytes = later;
            }
        }
    }
    stream.blocking_flush().map_err(explain)
}

fn explain(error: StreamError) -> io::Error {
    match error {
        StreamError::Closed => io::ErrorKind::BrokenPipe.into(),
        StreamError::LastOperationFailed(cause) => io::Error::other(
            http_error_code(&cause)
                .map_or_else(|| cause.to_debug_string(), |code| super::http::explain(code).to_string()),
        ),
    }
}
