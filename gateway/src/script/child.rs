//! The process that runs one script, and the two streams to it.

use std::collections::VecDeque;
use std::io;
use std::process::{ExitStatus, Stdio};

use codemode::framing::{LineTooLong, Lines};
use codemode::protocol::{self, Event, Message, Request};
use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::process::ChildStdout;
use tokio::sync::mpsc::UnboundedReceiver;

use crate::own_process;

/// How a child can fail its host.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("the script's process could not be started or reached: {0}")]
    Io(#[from] io::Error),
    #[error("the script's process could not be answered: {0}")]
    Http(#[from] hyper::Error),
    #[error("the script's process refused an answer ({0})")]
    Rejected(hyper::StatusCode),
    #[error("the script's process ended without a report ({0})")]
    Exited(ExitStatus),
    #[error(transparent)]
    LongLine(#[from] LineTooLong),
    #[error("the script's process broke the protocol")]
    Nonsense,
    #[error("the script's process did not stop at its time limit, and was killed")]
    Overdue,
}

pub struct Child {
    process: tokio::process::Child,
    output: BufReader<ChildStdout>,
    lines: Lines,
    unread: VecDeque<Vec<u8>>,
}

impl Child {
    /// The process waits for its request, so it can be started ahead of need.
    pub fn spawn() -> io::Result<Self> {
        let needed = ["TMPDIR", "TZ"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        let mut process =
            own_process::command(own_process::CHILD)?.envs(needed).stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
        let output = BufReader::with_capacity(64 * 1024, process.stdout.take().expect("it is piped"));
        Ok(Self { process, output, lines: Lines::new(Lines::PROTOCOL_LIMIT), unread: VecDeque::new() })
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.process.try_wait(), Ok(None))
    }

    pub async fn begin(&mut self, request: &Request) -> io::Result<()> {
        self.process.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?.write_all(&protocol::line(request)).await
    }

    /// Loses nothing if it is dropped while waiting.
    pub async fn next_event(&mut self) -> Result<Event, Fault> {
        loop {
            if let Some(line) = self.unread.pop_front() {
                return protocol::parse(&line).map_err(|_| Fault::Nonsense);
            }
            let chunk = self.output.fill_buf().await?;
            let length = chunk.len();
            if length == 0 {
                return Err(Fault::Exited(self.process.wait().await?));
            }
            self.unread.extend(self.lines.push(chunk)?);
            self.output.consume(length);
        }
    }

    pub async fn kill(&mut self) {
        let _ = self.process.kill().await;
    }
}

/// Posts messages in order; those that wait for a POST in flight share the next one.
pub async fn deliver(socket: String, token: String, mut queue: UnboundedReceiver<Message>) -> Result<(), Fault> {
    let mut batch = Vec::new();
    if queue.recv_many(&mut batch, usize::MAX).await == 0 {
        return Ok(());
    }
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(UnixStream::connect(socket).await?)).await?;
    tokio::spawn(connection);
    while !batch.is_empty() {
        let body = batch.drain(..).map(|message| protocol::line(&message)).collect::<Vec<_>>().concat();
        let post = hyper::Request::post("/").header("host", "codemode").header("authorization", &token);
        sender.ready().await?;
        let response = sender.send_request(post.body(Full::new(Bytes::from(body))).map_err(io::Error::other)?).await?;
        if !response.status().is_success() {
            return Err(Fault::Rejected(response.status()));
        }
        response.into_body().collect().await?;
        queue.recv_many(&mut batch, usize::MAX).await;
    }
    Ok(())
}
