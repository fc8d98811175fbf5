//! The Unix socket on which the host POSTs its messages.

use std::convert::Infallible;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use http_body_util::{BodyExt, Empty};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode, header};
use hyper_util::rt::TokioIo;
use interprocess::local_socket::tokio::Listener;
use interprocess::local_socket::tokio::prelude::*;
use interprocess::local_socket::{GenericFilePath, ListenerOptions};
use tokio::sync::mpsc::UnboundedSender;

use crate::framing::Lines;
use crate::protocol::{self, Message};

/// What the shortest `sun_path`, macOS's, leaves for the temporary folder.
const TEMP_PATH_BYTES: usize = 80;

pub struct Socket {
    listener: Listener,
    address: Address,
}

/// Removes the socket and its folder when dropped.
pub struct Address {
    pub path: PathBuf,
    pub folder: PathBuf,
}

impl Drop for Address {
    fn drop(&mut self) {
        // By name, since the confined process can open no folder. What is left, the host removes.
        let _ = fs::remove_file(&self.path);
        let _ = fs::remove_dir(&self.folder);
    }
}

impl Socket {
    pub fn bind(temp: &Path) -> io::Result<Self> {
        let short_temp = Path::new("/tmp");
        let preferred = if temp.as_os_str().len() > TEMP_PATH_BYTES { short_temp } else { temp };
        Self::in_private_folder(preferred).or_else(|_| Self::in_private_folder(short_temp))
    }

    fn in_private_folder(temp: &Path) -> io::Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("codemode-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(temp)?
            .keep();
        let address = Address { path: folder.join("s"), folder };
        let name = address.path.as_path().to_fs_name::<GenericFilePath>()?;
        Ok(Self { listener: ListenerOptions::new().name(name).reclaim_name(false).create_tokio()?, address })
    }

    pub fn serve(self, token: String, messages: UnboundedSender<Result<Message, String>>) -> Address {
        let stream = Arc::new(Stream { token, lines: Mutex::new(Lines::new(Lines::PROTOCOL_LIMIT)), messages });
        tokio::spawn(async move {
            while let Ok(connection) = self.listener.accept().await {
                let stream = stream.clone();
                let service = service_fn(move |request| stream.clone().respond(request));
                tokio::spawn(
                    http1::Builder::new().auto_date_header(false).serve_connection(TokioIo::new(connection), service),
                );
            }
        });
        self.address
    }
}

/// The bodies of all POSTs, as one stream of lines.
struct Stream {
    token: String,
    lines: Mutex<Lines>,
    messages: UnboundedSender<Result<Message, String>>,
}

impl Stream {
    async fn respond(self: Arc<Self>, request: Request<Incoming>) -> Result<Response<Empty<Bytes>>, Infallible> {
        let mut response = Response::new(Empty::new());
        *response.status_mut() =
            if request.headers().get(header::AUTHORIZATION).is_none_or(|given| *given != *self.token) {
                StatusCode::FORBIDDEN
            } else if let Err(fault) = self.read(request.into_body()).await {
                let _ = self.messages.send(Err(format!("the host's message cannot be read: {fault}")));
                StatusCode::BAD_REQUEST
            } else {
                StatusCode::NO_CONTENT
            };
        Ok(response)
    }

    async fn read(&self, mut body: Incoming) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        while let Some(frame) = body.frame().await {
            let chunk = frame?.into_data().unwrap_or_default();
            for line in self.lines.lock().expect("no holder panics").push(&chunk)? {
                let _ = self.messages.send(Ok(protocol::parse(&line)?));
            }
        }
        Ok(())
    }
}
