//! The stdio transport: a child process, one message a line.

mod child;
mod lines;

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use tokio::{
    io::AsyncWriteExt,
    process::{ChildStderr, ChildStdin, ChildStdout},
    sync::mpsc,
    time::timeout,
};
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};

use self::{child::Child, lines::Lines};
use crate::{Command, Error, message::Incoming, switchboard::Switchboard};

/// Messages that wait for the program to read.
const QUEUE: usize = 256;
/// Longer lines of standard error and of stray output are logged in pieces or cut.
const LOG_LINE_BYTES: usize = 2048;
/// How long the pipes are read after the program ends, for its last words.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// A running program. Dropping it stops the program, and all that it started.
pub(crate) struct Process {
    input: mpsc::Sender<Bytes>,
    _stop: DropGuard,
}

impl Process {
    pub fn start(command: &Command, board: Arc<Switchboard>, tasks: &TaskTracker) -> Result<Self, Error> {
        let (child, pipes) = Child::spawn(command)
            .map_err(|error| Error::Unavailable(format!("cannot start {}: {error}", command.program.display())))?;
        let (input, queue) = mpsc::channel(QUEUE);
        let stop = CancellationToken::new();
        let pump = Pump { board, replies: input.clone(), max_message_bytes: command.max_message_bytes };
        tasks.spawn(pump.run(child, pipes, queue, stop.clone()));
        Ok(Self { input, _stop: stop.drop_guard() })
    }

    pub async fn write(&self, message: Bytes) -> Result<(), Error> {
        self.input.send(message).await.map_err(|_| Error::Expired("the program has ended".into()))
    }

    pub fn write_if_room(&self, message: Bytes) {
        let _ = self.input.try_send(message);
    }
}

struct Pump {
    board: Arc<Switchboard>,
    replies: mpsc::Sender<Bytes>,
    max_message_bytes: usize,
}

impl Pump {
    async fn run(
        self,
        mut child: Child,
        (stdin, stdout, stderr): (ChildStdin, ChildStdout, ChildStderr),
        queue: mpsc::Receiver<Bytes>,
        stop: CancellationToken,
    ) {
        let (mut fault, mut complaint) = (None, String::new());
        let ending = CancellationToken::new();
        let reading = async {
            let messages = async {
                fault = self.read_messages(stdout).await.err();
                ending.cancel();
            };
            tokio::join!(messages, self.read_errors(stderr, &mut complaint));
        };
        let stopped = CancellationToken::new();
        let living = async {
            tokio::select! {
                () = write_messages(stdin, queue) => {}
                () = stop.cancelled() => {}
                () = ending.cancelled() => {}
                () = child.exited() => {}
            }
            let status = child.stop().await;
            stopped.cancel();
            status
        };
        let draining = async {
            tokio::pin!(reading);
            if stopped.run_until_cancelled(&mut reading).await.is_none() {
                // A descendant that left the process group can hold the pipes open for ever.
                let _ = timeout(LAST_WORDS, reading).await;
            }
        };
        let (status, ()) = tokio::join!(living, draining);
        self.board.end(fault.unwrap_or_else(|| match complaint.as_str() {
            "" => format!("the program ended ({status})"),
            complaint => format!("the program ended ({status}): {complaint}"),
        }));
    }

    async fn read_messages(&self, stdout: ChildStdout) -> Result<(), String> {
        let mut lines = Lines::new(stdout, self.max_message_bytes);
        while let Some(line) = lines.next().await {
            // A banner with no line break after it ends up in front of a message.
            let (noise, json) = line.split_at(line.iter().position(|&byte| byte == b'{').unwrap_or(line.len()));
            match Incoming::parse(json) {
                Some(message) => {
                    self.log(noise);
                    if let Some(reply) = self.board.route(message) {
                        // Waiting for room could deadlock with a program that is itself waiting to write.
                        let _ = self.replies.try_send(reply);
                    }
                }
                None if noise.is_empty() && line.len() >= self.max_message_bytes => {
                    return Err(format!("the program sent a message of more than {} bytes", self.max_message_bytes));
                }
                None => drop(self.log(line)),
            }
        }
        Ok(())
    }

    /// Leaves in `complaint` the last line that speaks of an error, or else the last line.
    async fn read_errors(&self, stderr: ChildStderr, complaint: &mut String) {
        let names_an_error = |line: &str| line.to_ascii_lowercase().contains("error");
        let mut lines = Lines::new(stderr, LOG_LINE_BYTES);
        while let Some(line) = lines.next().await {
            if let Some(line) = self.log(line).filter(|line| names_an_error(line) || !names_an_error(complaint)) {
                *complaint = line;
            }
        }
    }

    fn log(&self, line: &[u8]) -> Option<String> {
        let line = line[..line.len().min(LOG_LINE_BYTES)].trim_ascii_end();
        let line = (!line.is_empty()).then(|| String::from_utf8_lossy(line).into_owned())?;
        self.board.observer.log(&line);
        Some(line)
    }
}

async fn write_messages(mut stdin: ChildStdin, mut queue: mpsc::Receiver<Bytes>) {
    let mut batch = Vec::new();
    while queue.recv_many(&mut batch, QUEUE).await > 0 {
        let mut lines = Vec::new();
        for message in batch.drain(..) {
            lines.extend_from_slice(&message);
            lines.push(b'\n');
        }
        if stdin.write_all(&lines).await.is_err() {
            return;
        }
    }
}
