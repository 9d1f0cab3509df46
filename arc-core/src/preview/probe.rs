//! One health check. It connects to a loopback address and to nothing else: no name is resolved, no
//! proxy is consulted, and a redirect changes neither the address nor the port.

use std::net::SocketAddr;
use std::time::Duration;

use hyper::header::LOCATION;
use tokio::time::timeout;
use url::{Position, Url};

use super::command::Command;
use super::logs::Logs;
use super::problem::{HealthProblem, MAX_REDIRECTS};
use super::site::Site;
use super::{http, ports};

/// Where a server answers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Endpoint {
    pub address: SocketAddr,
    pub tls: bool,
}

impl Endpoint {
    pub(super) fn url(self) -> String {
        format!("{}://{}/", if self.tls { "https" } else { "http" }, self.address)
    }
}

/// Probes one port, and learns whether it speaks TLS.
#[derive(Debug)]
pub(super) struct Prober {
    pub site: Site,
    port: u16,
    path: String,
    status: u16,
    logs: Logs,
    tls: bool,
    /// How many probes in a row have looked as if they used the wrong scheme.
    mismatches: u32,
}

impl Prober {
    pub(super) fn new(command: &Command, port: u16, logs: Logs) -> Self {
        let (path, status) = (command.health_path.clone(), command.health_status);
        Self { site: Site::Machine, port, path, status, logs, tls: false, mismatches: 0 }
    }

    /// Where the health path answered as it should within `limit`.
    pub(super) async fn check(&mut self, limit: Duration) -> Result<Endpoint, HealthProblem> {
        let logs = self.logs.clone();
        let _probing = logs.probing();
        for address in ports::loopback(self.port) {
            match timeout(limit, self.ask(address)).await.unwrap_or(Err(HealthProblem::NoAnswer)) {
                Err(HealthProblem::Closed) => {}
                // The server is on this address, and would say the same on the other.
                outcome => return outcome,
            }
        }
        Err(HealthProblem::Closed)
    }

    async fn ask(&mut self, address: SocketAddr) -> Result<Endpoint, HealthProblem> {
        let mut outcome = self.follow(Endpoint { address, tls: self.tls }).await;
        // Go and nginx answer a plain request on a TLS port with 400.
        let is_mismatch = match outcome {
            Err(HealthProblem::NotHttp) => true,
            Err(HealthProblem::Status(400)) => !self.tls,
            _ => false,
        };
        self.mismatches = if is_mismatch { self.mismatches + 1 } else { 0 };
        // Not every time, since a server logs the scheme that it does not speak as garbage.
        if is_mismatch && (self.mismatches.is_power_of_two() || self.mismatches.is_multiple_of(8)) {
            match self.follow(Endpoint { address, tls: !self.tls }).await {
                Err(HealthProblem::NotHttp | HealthProblem::Closed) => {}
                Err(HealthProblem::Status(400)) if self.tls => {}
                other => (outcome, self.tls, self.mismatches) = (other, !self.tls, 0),
            }
        }
        outcome
    }

    async fn follow(&self, Endpoint { address, tls }: Endpoint) -> Result<Endpoint, HealthProblem> {
        let root = Url::parse(&Endpoint { address, tls }.url()).map_err(|_| HealthProblem::Closed)?;
        let mut url = root.join(&self.path).map_err(|_| HealthProblem::Closed)?;
        for _ in 0..=MAX_REDIRECTS {
            let stream = self.site.connect(address).await.ok_or(HealthProblem::Closed)?;
            self.logs.probe_requests(&url[Position::BeforePath..Position::AfterQuery]);
            let response = http::get(stream, &url).await.ok_or(HealthProblem::NotHttp)?;
            let status = response.status().as_u16();
            if status == self.status {
                return Ok(Endpoint { address, tls: url.scheme() == "https" });
            }
            let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
            let location = String::from_utf8_lossy(location.ok_or(HealthProblem::Status(status))?.as_bytes());
            let next = url.join(&location).ok().filter(|next| is_same_server(next, &root));
            url = next.ok_or_else(|| HealthProblem::RedirectsAway { status, location: location.into() })?;
        }
        Err(HealthProblem::TooManyRedirects)
    }
}

/// `localhost` is taken to be the address that has just answered.
fn is_same_server(url: &Url, root: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
        && (url.host() == root.host() || url.host_str() == Some("localhost"))
        && url.port_or_known_default() == root.port_or_known_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_servers_own_names_and_port_are_followed() {
        let root = Url::parse("http://127.0.0.1:5173/").unwrap();
        let follows = |to| is_same_server(&root.join(to).unwrap(), &root);
        assert!(["/en", "http://LOCALHOST:5173/en", "https://127.0.0.1:5173/"].into_iter().all(follows));
        let others = ["http://localhost/", "//localhost:5174", "//127.0.0.2:5173", "ftp://localhost:5173"];
        assert!(!others.into_iter().chain(["//localhost.example.invalid:5173"]).any(follows));
    }
}
