//! One message to a line, on standard input and output.

use std::io;

use futures_util::FutureExt;
use mortise_runtime::{Runtime, model::Caller};
use serde_json::Value;
use tokio::{
    io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    sync::mpsc,
    task::JoinSet,
    time::timeout,
};
use tokio_util::sync::CancellationToken;

use super::{
    catalogue::{Catalogue, Scope},
    direct::Form,
    handler::Handler,
    message::{INVALID_REQUEST, Message, Outbox, Refusal, error},
    request::Request,
    session::Session,
    standard_streams,
};

const QUEUED_MESSAGES: usize = 256;
const READ_BYTES: usize = 64 << 10;
const OPEN_REQUESTS: usize = 10_000;

/// Serves MCP on standard input and output until the input ends and every request has its reply.
pub async fn serve_stdio(runtime: Runtime, caller: Caller) -> io::Result<()> {
    let session = Session { all: Default::default(), key: (caller.user.clone(), "".into()) };
    let catalogue = Catalogue::new(runtime, caller, Scope::All);
    let handler = Handler { catalogue, session: Some(session), shutdown: CancellationToken::new() };
    let (sender, messages) = mpsc::channel(QUEUED_MESSAGES);
    let connection = Connection { handler, sender, tasks: JoinSet::new(), has_news: false };
    tokio::try_join!(biased; connection.read_all(), write_all(messages)).map(drop)
}

async fn write_all(mut messages: mpsc::Receiver<String>) -> io::Result<()> {
    let (mut output, mut batch) = (standard_streams::output(), Vec::new());
    while messages.recv_many(&mut batch, QUEUED_MESSAGES).await > 0 {
        let lines = batch.drain(..).reduce(|lines, message| lines + "\n" + &message).unwrap_or_default() + "\n";
        output.write_all(lines.as_bytes()).await?;
        output.flush().await?;
    }
    Ok(())
}

struct Connection {
    handler: Handler,
    sender: mpsc::Sender<String>,
    tasks: JoinSet<()>,
    has_news: bool,
}

impl Connection {
    async fn read_all(mut self) -> io::Result<()> {
        let (mut input, limit) = (
            BufReader::with_capacity(READ_BYTES, standard_streams::input()),
            self.handler.catalogue.runtime.limits().request_bytes,
        );
        while let Some(line) = read_line(&mut input, limit).await? {
            if self.tasks.len() >= OPEN_REQUESTS {
                // A burst only has to wait. Not for ever, since those that are open may need what the client says next.
                let _ = timeout(self.handler.catalogue.runtime.limits().queue(), self.tasks.join_next()).await;
            }
            let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            let outcome = if line.len() > limit {
                let message = format!("the line is longer than the limit request-bytes ({limit})");
                Err(Refusal::new(&Value::Null, error(INVALID_REQUEST, message)))
            } else if text.is_empty() {
                Ok(())
            } else {
                Message::parse(text).and_then(|message| self.accept(message))
            };
            if let Err(refusal) = outcome {
                self.outbox().send(refusal.to_json()).await;
            }
            if input.buffer().is_empty() {
                // The reply goes out before the system is asked for more.
                tokio::task::yield_now().await;
            }
        }
        self.handler.shutdown.cancel();
        while self.tasks.join_next().await.is_some() {}
        Ok(())
    }

    fn outbox(&self) -> Outbox {
        Outbox::new(self.sender.clone())
    }

    fn session(&mut self) -> &mut Session {
        self.handler.session.as_mut().expect("a connection is a session")
    }

    fn accept(&mut self, message: Message) -> Result<(), Refusal> {
        match message {
            Message::Response { id, outcome } => drop(self.session().answer_here(&id, outcome)),
            Message::Notification { method, .. } if method == "notifications/initialized" && !self.has_news => {
                let (news, outbox) = (self.handler.all_news(), self.outbox());
                self.tasks.spawn(async move { news.send(&outbox).await });
                self.has_news = true;
            }
            Message::Notification { method, params } => self.handler.notified(&method, &params),
            Message::Request { id, method, params } => self.start(Request::read(id, method, params, None)?)?,
        }
        Ok(())
    }

    fn start(&mut self, request: Box<Request>) -> Result<(), Refusal> {
        while self.tasks.try_join_next().is_some() {}
        if self.tasks.len() >= OPEN_REQUESTS {
            return Err(Refusal::new(
                &request.id,
                error(INVALID_REQUEST, format!("{OPEN_REQUESTS} requests are open")),
            ));
        }
        if request.method == "initialize" && !self.has_news {
            self.session().key.1 = Session::new_id(&request.params).into();
        }
        let (handler, form, outbox) = (self.handler.clone(), Form::of(&request), self.outbox());
        let id = form.id.clone();
        let mut work = Box::pin(async move {
            let outcome = handler.answer(request, &outbox).await;
            outbox.send(form.reply(outcome)).await;
        });
        // Most calls end without waiting for anything, and a task would cost a tenth of one.
        if work.as_mut().now_or_never().is_none() {
            // A cancelled request gets no reply.
            let work = self.session().cancellable(&id, work);
            self.tasks.spawn(async { work.await.unwrap_or_default() });
        }
        Ok(())
    }
}

/// The next line without its line feed. Of one that is over the limit, only a byte more than the limit is kept.
async fn read_line(input: &mut (impl AsyncBufRead + Unpin), limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut read_part = async || {
        let mut part = Vec::new();
        (&mut *input).take(limit as u64 + 1).read_until(b'\n', &mut part).await?;
        let is_empty = part.is_empty();
        part.pop_if(|last| *last == b'\n');
        io::Result::Ok((!is_empty).then_some(part))
    };
    let line = read_part().await?;
    let mut goes_on = line.as_ref().is_some_and(|line| line.len() > limit);
    while goes_on {
        goes_on = read_part().await?.is_some_and(|part| part.len() > limit);
    }
    Ok(line)
}
