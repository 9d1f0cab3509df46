//! Which URLs may be opened. A pure check of the text: no name is ever resolved.

use std::sync::Arc;

use parking_lot::Mutex;
use url::Url;

use crate::error::{Code, Error, Result};
use crate::text;

const HOSTS: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];
const MAX_URL_BYTES: usize = 64 << 10;

/// An `http` or `https` URL on exactly `127.0.0.1`, `localhost` or `[::1]`, and on no reserved port.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct LoopbackUrl(Url);

impl LoopbackUrl {
    /// `localhost:3000` is taken to mean `http://localhost:3000`.
    pub(crate) fn parse(given: &str, reserved: &ReservedPorts) -> Result<Self> {
        let refused = |why: &str| {
            Error::new(Code::UrlRefused, format!("{} {why}", text::inline(given, 200)))
                .with_hint("only http and https on 127.0.0.1, localhost or [::1] can be opened")
        };
        if given.len() > MAX_URL_BYTES {
            return Err(Error::argument("url", format!("is longer than {MAX_URL_BYTES} bytes")));
        }
        let given = given.trim();
        let spelled = if starts_with_host(given) { format!("http://{given}") } else { given.to_owned() };
        let url = Url::parse(&spelled).map_err(|_| refused("is not a URL"))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(refused("is not an http or https URL"));
        }
        // The host must be spelled plainly too: `2130706433` and `a@localhost` are disguises.
        let plain = spelled.split_once("://").is_some_and(|(_, rest)| starts_with_host(rest));
        let bare = url.username().is_empty() && url.password().is_none();
        if !plain || !bare || !url.host_str().is_some_and(|host| HOSTS.contains(&host)) {
            return Err(refused("is not on this machine's loopback address"));
        }
        let url = Self(url);
        if reserved.contains(url.port()) {
            return Err(refused("is Arc's own").with_hint("open the address of a preview target instead"));
        }
        Ok(url)
    }

    pub(crate) fn as_str(&self) -> &str {
        self.0.as_str()
    }

    pub(crate) fn port(&self) -> u16 {
        self.0.port_or_known_default().unwrap_or_default()
    }
}

fn starts_with_host(text: &str) -> bool {
    HOSTS.iter().filter_map(|host| Some((host, text.split_at_checked(host.len())?))).any(
        |(host, (start, rest))| {
            start.eq_ignore_ascii_case(host) && (rest.is_empty() || rest.starts_with([':', '/', '?', '#']))
        },
    )
}

/// The loopback ports of Arc's own servers (drivers, the desk), which no agent may open.
#[derive(Debug, Clone, Default)]
pub(crate) struct ReservedPorts(Arc<Mutex<Vec<(u16, Holder)>>>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Holder {
    Operator,
    /// A browser session, whose ports may be an app's a moment after it ends.
    #[cfg(feature = "browser")]
    Session,
}

impl ReservedPorts {
    /// Reserves the port until the guard is dropped.
    pub(crate) fn reserve(&self, port: u16) -> ReservedPort {
        self.add(port, Holder::Operator)
    }

    pub(crate) fn contains(&self, port: u16) -> bool {
        self.0.lock().iter().any(|(reserved, _)| *reserved == port)
    }

    fn add(&self, port: u16, holder: Holder) -> ReservedPort {
        self.0.lock().push((port, holder));
        ReservedPort { ports: self.clone(), entry: (port, holder) }
    }
}

#[cfg(feature = "browser")]
impl ReservedPorts {
    pub(crate) fn reserve_for_session(&self, port: u16) -> ReservedPort {
        self.add(port, Holder::Session)
    }

    pub(crate) fn list(&self) -> Vec<u16> {
        self.0.lock().iter().map(|(port, _)| *port).collect()
    }

    /// The ports that the operator reserved, which a browser may shun for as long as it lives.
    pub(crate) fn lasting(&self) -> Vec<u16> {
        self.0
            .lock()
            .iter()
            .filter(|(_, holder)| *holder == Holder::Operator)
            .map(|(port, _)| *port)
            .collect()
    }

    /// Whether a page may connect to a URL, which the browser has already made canonical.
    pub(crate) fn lets_page_reach(&self, url: &Url) -> bool {
        matches!(url.scheme(), "http" | "https" | "ws" | "wss")
            && url.host_str().is_some_and(|host| HOSTS.contains(&host))
            && url.port_or_known_default().is_some_and(|port| !self.contains(port))
    }
}

/// Keeps agents away from a port for as long as it lives. See [`Host::reserve_port`](crate::Host::reserve_port).
#[derive(Debug)]
#[must_use = "the port is reserved only while this lives"]
pub struct ReservedPort {
    ports: ReservedPorts,
    entry: (u16, Holder),
}

impl Drop for ReservedPort {
    fn drop(&mut self) {
        let mut entries = self.ports.0.lock();
        if let Some(index) = entries.iter().position(|entry| *entry == self.entry) {
            entries.remove(index);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_three_hosts_are_accepted() {
        for (given, meant) in [
            ("http://127.0.0.1:3000", "http://127.0.0.1:3000/"),
            ("HTTPS://LocalHost/a?b#c", "https://localhost/a?b#c"),
            ("http://[::1]:8080/", "http://[::1]:8080/"),
            (" localhost:5173/app ", "http://localhost:5173/app"),
        ] {
            assert_eq!(LoopbackUrl::parse(given, &ReservedPorts::default()).unwrap().as_str(), meant);
        }
    }

    #[test]
    fn other_hosts_schemes_and_disguises_are_refused() {
        for given in [
            "http://127.0.0.2/",
            "http://localhost:80@127.0.0.2/",
            "http://localhost:80@localhost/",
            r"http://127.0.0.2\@localhost/",
            "http://localhost.example.invalid/",
            "http://app.localhost/",
            "http://localhost./",
            "http://2130706433/",
            "http://0x7f.1/",
            "http://127.1/",
            "http://0.0.0.0/",
            "http://[::ffff:127.0.0.1]/",
            "file:///etc/hostname",
            "data:text/html,hi",
            "javascript:1",
            "view-source:http://localhost/",
            "ws://localhost/",
            "",
        ] {
            let refusal = LoopbackUrl::parse(given, &ReservedPorts::default()).unwrap_err();
            assert_eq!(refusal.code(), Code::UrlRefused, "{given}");
        }
    }

    #[test]
    fn a_port_is_refused_while_it_is_reserved() {
        let ports = ReservedPorts::default();
        let guard = ports.reserve(9515);
        assert!(LoopbackUrl::parse("http://localhost:9515/", &ports).is_err());
        drop(guard);
        assert!(LoopbackUrl::parse("http://localhost:9515/", &ports).is_ok());
    }
}
