//! Who may talk to the desk, and what a browser may do with its answers.
//!
//! The token is the first part of every path. A cookie would not do: browsers send cookies to every
//! port of a host, and so to the previewed server.

use std::sync::Arc;
use std::{fmt, io};

use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

const TOKEN_BYTES: usize = 24;

/// Trusted Types with no policy make `innerHTML` and its kin throw, so text cannot become markup.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; frame-src http://127.0.0.1:* https://127.0.0.1:* http://localhost:* https://localhost:*; \
    frame-ancestors 'none'; base-uri 'none'; form-action 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

const HEADERS: [(&str, &str); 7] = [
    ("content-security-policy", CONTENT_POLICY),
    ("x-frame-options", "DENY"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub(super) struct Guard {
    port: u16,
    token: String,
}

impl Guard {
    pub(super) fn new(port: u16) -> io::Result<Self> {
        let mut random = [0; TOKEN_BYTES];
        getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self { port, token: URL_SAFE_NO_PAD.encode(random) })
    }

    /// The path under which everything is served.
    pub(super) fn root(&self) -> String {
        format!("/{}/", self.token)
    }

    pub(super) fn url(&self) -> String {
        format!("http://127.0.0.1:{}{}", self.port, self.root())
    }

    /// Why the request is refused, if it is.
    fn refusal(&self, request: &Request) -> Option<&'static str> {
        let header = |name| request.headers().get(name).map(HeaderValue::as_bytes);
        // Any other name is one that somebody has pointed at this machine.
        let hosts = ["127.0.0.1", "localhost"].map(|name| format!("{name}:{}", self.port));
        let Some(host) = hosts.iter().find(|host| header(header::HOST) == Some(host.as_bytes())) else {
            return Some("The desk answers only at its own loopback address.\n");
        };
        let own_page = match header(header::ORIGIN) {
            Some(origin) => origin == format!("http://{host}").as_bytes(),
            None => matches!(*request.method(), Method::GET | Method::HEAD),
        };
        if !own_page {
            return Some("The desk answers only its own page.\n");
        }
        let given = request.uri().path().split('/').nth(1).unwrap_or_default();
        (!same_secret(given, &self.token))
            .then_some("This is not the desk's current address. Run `arc desk` to get it.\n")
    }
}

impl fmt::Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Guard").field("port", &self.port).finish_non_exhaustive()
    }
}

pub(super) async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.refusal(&request) {
        Some(why) => (StatusCode::FORBIDDEN, why).into_response(),
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Takes as long wherever the first difference lies.
fn same_secret(given: &str, secret: &str) -> bool {
    let difference =
        given.bytes().zip(secret.bytes()).fold(0, |bits, (a, b)| std::hint::black_box(bits | (a ^ b)));
    given.len() == secret.len() && difference == 0
}
