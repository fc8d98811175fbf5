//! Hears how a sign-in ended: from the browser on loopback, or from an address that the user pastes.

use std::convert::Infallible;
use std::io;
use std::net::{IpAddr, Ipv4Addr};

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use url::{Host, Url};

const USUAL_ADDRESS: &str = "http://127.0.0.1/callback";

pub struct Callback {
    listener: TcpListener,
    /// Where the provider is to send the browser.
    pub address: Url,
}

pub fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

/// Any page can send a browser to a local port, so only an address with this sign-in's `state` counts.
fn is_answer(url: &Url, state: &str) -> bool {
    parameter(url, "state").as_deref() == Some(state)
}

async fn respond(stream: TcpStream, address: Url, state: String, answers: mpsc::UnboundedSender<Url>) {
    let heard = std::sync::Mutex::new(None);
    let page = service_fn(|request: Request<_>| {
        let url = address.join(&request.uri().to_string()).ok().filter(|url| is_answer(url, &state));
        let (status, text) = match url {
            Some(_) => (StatusCode::OK, "You can close this page. The terminal says how the sign-in ended.\n"),
            None => (StatusCode::NOT_FOUND, "This is not the sign-in that the terminal is waiting for.\n"),
        };
        *heard.lock().expect("no holder panics") = url;
        let response = Response::builder().status(status).header("content-type", "text/plain; charset=utf-8");
        async move { Ok::<_, Infallible>(response.body(Full::new(Bytes::from(text))).expect("the response is valid")) }
    });
    let _ = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), page).await;
    // Only now, so that the page is sent before the command ends.
    if let Some(url) = heard.lock().expect("no holder panics").take() {
        let _ = answers.send(url);
    }
}

impl Callback {
    /// With no port in `address` or `port`, any free one is taken.
    pub async fn listen(address: Option<&str>, port: Option<u16>) -> io::Result<Self> {
        let not_local = || io::Error::other("its callback URL must be http:// on localhost, 127.0.0.1 or [::1]");
        let parsed = Url::parse(address.unwrap_or(USUAL_ADDRESS)).ok().filter(|url| url.scheme() == "http");
        let mut address = parsed.ok_or_else(not_local)?;
        let host: IpAddr = match address.host() {
            Some(Host::Domain("localhost")) => Ipv4Addr::LOCALHOST.into(),
            Some(Host::Ipv4(host)) if host.is_loopback() => host.into(),
            Some(Host::Ipv6(host)) if host.is_loopback() => host.into(),
            _ => return Err(not_local()),
        };
        let port = address.port().or(port).unwrap_or(0);
        let listener = TcpListener::bind((host, port)).await;
        let listener = listener.map_err(|error| io::Error::other(format!("cannot listen on port {port}: {error}")))?;
        address.set_port(Some(listener.local_addr()?.port())).map_err(|()| not_local())?;
        Ok(Self { listener, address })
    }

    /// The address that the provider sent the browser to. `tell` gets what the user should know meanwhile.
    pub async fn answer(&self, state: &str, tell: impl Fn(&str)) -> io::Result<Url> {
        let (answers, mut heard) = mpsc::unbounded_channel();
        let mut pasted = BufReader::new(tokio::io::stdin()).lines();
        // A job in the background would be stopped for reading its terminal.
        // SAFETY: neither call touches memory.
        let mut may_paste = [-1, unsafe { libc::getpgrp() }].contains(&unsafe { libc::tcgetpgrp(libc::STDIN_FILENO) });
        loop {
            tokio::select! {
                accepted = self.listener.accept() => {
                    tokio::spawn(respond(accepted?.0, self.address.clone(), state.to_owned(), answers.clone()));
                }
                Some(url) = heard.recv() => return Ok(url),
                line = pasted.next_line(), if may_paste => match line.ok().flatten() {
                    None => may_paste = false,
                    Some(line) => match Url::parse(line.trim().trim_matches(['"', '\''])) {
                        Ok(url) if is_answer(&url, state) && url.path() == self.address.path() => return Ok(url),
                        _ if line.trim().is_empty() => {}
                        _ => tell(&format!("That is not this sign-in's last address, which starts with {}?", self.address)),
                    },
                },
            }
        }
    }
}
