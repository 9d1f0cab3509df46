//! The requests that are in flight.

use std::collections::HashMap;

use super::outbox::Route;

#[derive(Debug, Default)]
pub(super) struct Requests {
    pub in_flight: HashMap<String, InFlight>,
    /// Whose requests are intercepted, and for which ports.
    pub watched: Vec<Route>,
    pub ports: Vec<u16>,
}

#[derive(Debug)]
pub(super) struct InFlight {
    pub route: Route,
    /// In the log of requests.
    pub id: Option<u64>,
    pub method: String,
    pub url: String,
    /// The action at hand waits for it. The watcher tracks `fetch` and XHR, whose cause it knows.
    pub awaited: bool,
}

impl Requests {
    pub(super) fn forget(&mut self, gone: impl Fn(&Route) -> bool) {
        self.watched.retain(|route| !gone(route));
        self.in_flight.retain(|_, request| !gone(&request.route));
    }

    pub(super) fn start_page(&mut self, route: &Route) {
        self.in_flight.retain(|_, request| request.route != *route);
    }
}
