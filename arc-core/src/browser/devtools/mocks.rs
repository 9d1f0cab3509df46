//! The mocks that are in force, and the requests that they hold.

use std::time::Instant;

use super::outbox::Route;
use crate::browser::url_pattern::UrlPattern;
use crate::conditions::Mock;

/// A request that the browser has stopped, and waits to be told about.
#[derive(Debug)]
pub(super) struct Paused {
    pub route: Route,
    pub id: String,
    pub url: String,
    /// It is for a tab's next document.
    pub navigates: bool,
}

#[derive(Debug)]
pub(super) struct Held {
    pub paused: Paused,
    pub until: Instant,
    /// The index of its mock.
    pub mock: usize,
    pub origin: Option<String>,
}

#[derive(Debug, Default)]
pub(super) struct Mocks {
    pub rules: Vec<(UrlPattern, Mock)>,
    pub held: Vec<Held>,
}

impl Mocks {
    /// What the browser must stop for them.
    pub(super) fn patterns(&self) -> impl Iterator<Item = String> {
        self.rules.iter().map(|(pattern, _)| pattern.coarse.clone())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }
}
