//! Standard input and output, read and written by the executor itself where that is possible.
//!
//! Tokio's own handles pass each read and write to another thread, which costs more than a sandboxed call.

#[cfg(unix)]
use std::{
    fs::File,
    os::{fd::AsFd, unix::fs::FileTypeExt},
};

use tokio::io::{AsyncRead, AsyncWrite};
#[cfg(unix)]
use tokio::net::unix::pipe::{Receiver, Sender};

pub(super) fn input() -> Box<dyn AsyncRead + Send + Unpin> {
    #[cfg(unix)]
    if let Some(Ok(pipe)) = unblocked(std::io::stdin()).map(Receiver::from_file_unchecked) {
        return Box::new(pipe);
    }
    Box::new(tokio::io::stdin())
}

pub(super) fn output() -> Box<dyn AsyncWrite + Send + Unpin> {
    #[cfg(unix)]
    if let Some(Ok(pipe)) = unblocked(std::io::stdout()).map(Sender::from_file_unchecked) {
        return Box::new(pipe);
    }
    Box::new(tokio::io::stdout())
}

/// Only a pipe, or the socket that Node gives its children. A terminal is shared with the shell, and a file never waits.
#[cfg(unix)]
fn unblocked(stream: impl AsFd) -> Option<File> {
    let file = File::from(stream.as_fd().try_clone_to_owned().ok()?);
    let kind = file.metadata().ok()?.file_type();
    ((kind.is_fifo() || kind.is_socket()) && rustix::io::ioctl_fionbio(&file, true).is_ok()).then_some(file)
}
