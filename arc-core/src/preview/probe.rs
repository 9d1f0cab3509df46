//! One health check. It connects to a loopback address and to nothing else: no name is resolved, no
//! proxy is consulted, and a redirect changes only the path.

use std::net::SocketAddr;
use std::time::Duration;

use http_body_util::{BodyExt, Empty};
use hyper::body::{Bytes, Incoming};
use hyper::client::conn::http1;
use hyper::header::{ACCEPT, CONNECTION, HOST, LOCATION, USER_AGENT};
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tokio::time::timeout;
use url::{Position, Url};

use super::record::url_of;
use super::{Plan, ports};
use crate::error::{Error, Result};
use crate::text;

const MAX_PATH_BYTES: usize = 2000;
const MAX_REDIRECTS: usize = 5;
/// A body is read and thrown away up to these bounds, since servers log a client that hangs up.
const MAX_BODY_BYTES: usize = 4 << 20;
const HANG_UP_AFTER: Duration = Duration::from_secs(1);

/// A path and query that cannot name a host.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct HealthPath(String);

impl HealthPath {
    pub(crate) fn parse(given: &str) -> Result<Self> {
        // A URL parser reads a backslash as a slash, and skips tabs and line ends.
        let plain = !given.contains(|c: char| c == '\\' || c.is_control());
        if given.starts_with('/') && !given.starts_with("//") && plain && given.len() <= MAX_PATH_BYTES {
            return Ok(Self(given.to_owned()));
        }
        let found = text::inline(given, 80);
        Err(Error::argument("health_path", format!("must be a path on the target itself, not \"{found}\""))
            .with_hint(format!(
                "start it with one /, as in /health, and keep it within {MAX_PATH_BYTES} bytes"
            )))
    }
}

/// Why a target is not healthy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Problem {
    Closed,
    Silent,
    NotHttp,
    Status(StatusCode),
    RedirectsAway(String),
    RedirectsForEver,
    /// It answered 200, but from a process that has taken the port over.
    Stranger,
}

impl Problem {
    pub(super) fn describe(&self, plan: &Plan) -> String {
        let (port, path) = (plan.port, text::inline(&plan.health_path.0, 80));
        match self {
            Self::Closed => format!("nothing listens on port {port}"),
            Self::Silent => format!("GET {path} got no answer"),
            Self::NotHttp => format!("port {port} accepts connections, but does not answer in plain HTTP"),
            Self::Status(status) => format!("GET {path} answered {}", status.as_u16()),
            Self::RedirectsAway(to) => {
                format!("GET {path} redirects to another origin, {}", text::inline(to, 80))
            }
            Self::RedirectsForEver => format!("GET {path} redirects more than {MAX_REDIRECTS} times"),
            Self::Stranger => format!("another process has taken port {port}"),
        }
    }

    pub(super) fn hint(&self) -> &'static str {
        match self {
            Self::Closed | Self::Stranger => "check that it is told this port, or raise `timeout_seconds`",
            Self::Silent => "raise `timeout_seconds`, or set `health_path` to a quicker page",
            Self::NotHttp => "have it serve http, not https, on this port",
            _ => "set `health_path` to a page that answers 200",
        }
    }
}

/// The address on which the health path answered 200 within `limit`.
pub(super) async fn check(port: u16, path: &HealthPath, limit: Duration) -> Result<SocketAddr, Problem> {
    let mut problem = Problem::Closed;
    for address in ports::loopback(port) {
        match timeout(limit, follow(address, path)).await.unwrap_or(Err(Problem::Silent)) {
            Ok(()) => return Ok(address),
            Err(Problem::Closed) => {}
            // The server is on this address, and would say the same on the other.
            Err(found) => {
                problem = found;
                break;
            }
        }
    }
    Err(problem)
}

/// Whether anything listens on the port.
pub(super) async fn accepts(port: u16) -> bool {
    let [v4, v6] = ports::loopback(port);
    let either = async { connect(v4).await.is_some() || connect(v6).await.is_some() };
    timeout(HANG_UP_AFTER, either).await.unwrap_or(true)
}

async fn follow(address: SocketAddr, path: &HealthPath) -> Result<(), Problem> {
    let mut url = Url::parse(&url_of(address)).map_err(|_| Problem::Closed)?;
    let mut next = path.0.clone();
    for _ in 0..=MAX_REDIRECTS {
        let joined = url.join(&next).ok().filter(|joined| joined.origin() == url.origin());
        url = joined.ok_or(Problem::RedirectsAway(next))?;
        let response = get(address, &url[Position::BeforePath..Position::AfterQuery]).await?;
        next = match (response.status(), response.headers().get(LOCATION)) {
            (StatusCode::OK, _) => return Ok(()),
            (status, Some(to)) if status.is_redirection() => String::from_utf8_lossy(to.as_bytes()).into(),
            (status, _) => return Err(Problem::Status(status)),
        };
    }
    Err(Problem::RedirectsForEver)
}

async fn connect(address: SocketAddr) -> Option<TcpStream> {
    let stream = TcpStream::connect(address).await.ok()?;
    // Polling a closed port now and then connects a socket to itself, which would keep the server off it.
    if stream.local_addr().ok()? == address {
        _ = stream.set_zero_linger();
        return None;
    }
    Some(stream)
}

/// Returns with the head. The body is read in the background.
async fn get(address: SocketAddr, path: &str) -> Result<Response<()>, Problem> {
    let stream = connect(address).await.ok_or(Problem::Closed)?;
    let request = Request::get(path)
        .header(HOST, address.to_string())
        .header(USER_AGENT, "arc-health")
        .header(ACCEPT, "*/*")
        .header(CONNECTION, "close")
        .body(Empty::<Bytes>::new())
        .map_err(|_| Problem::NotHttp)?;
    let (mut sender, connection) =
        http1::handshake(TokioIo::new(stream)).await.map_err(|_| Problem::NotHttp)?;
    // It ends by itself when the request, or the body of the response, is dropped.
    tokio::spawn(async { hang_up(connection.without_shutdown().await.ok()?.io.into_inner()).await });
    let (head, body) = sender.send_request(request).await.map_err(|_| Problem::NotHttp)?.into_parts();
    tokio::spawn(timeout(HANG_UP_AFTER, discard(body)));
    Ok(Response::from_parts(head, ()))
}

async fn discard(mut body: Incoming) {
    let mut bytes = 0;
    while bytes < MAX_BODY_BYTES
        && let Some(Ok(frame)) = body.frame().await
    {
        bytes += frame.data_ref().map_or(0, Bytes::len);
    }
}

/// Answers the server's close with a reset. An orderly close would leave its port in TIME_WAIT, and a
/// server that does not set SO_REUSEADDR could not be restarted for a minute.
async fn hang_up(mut stream: TcpStream) -> Option<()> {
    let closed = timeout(HANG_UP_AFTER, stream.read(&mut [0])).await.ok()?.ok()? == 0;
    closed.then(|| stream.set_zero_linger().ok())?
}
