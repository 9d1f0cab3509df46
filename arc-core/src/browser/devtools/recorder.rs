//! Keeps what pages report, with repeats folded and within bounds.

use std::collections::HashMap;
use std::sync::Arc;

use super::console;
use super::console_log::ConsoleLog;
use super::json::truncated;
use super::outbox::Route;
use crate::browser::diagnostics::{ConsoleMessage, Diagnostics, EarlierPage, FailedRequest, Problems};

/// Of each kind, for one page.
const MAX_ENTRIES: usize = 200;
const MAX_EARLIER_PAGES: usize = 10;
const MAX_ANNOUNCED: usize = 20;
const MAX_ANNOUNCED_BYTES: usize = 2000;
const MAX_EXAMPLES: usize = 3;
const MAX_URL_BYTES: usize = 500;

#[derive(Debug, Default)]
pub(in crate::browser) struct Recorder {
    /// Since they were last taken.
    pub diagnostics: Diagnostics,
    /// Alerts, status messages and toasts since they were last taken, oldest first.
    pub announced: Vec<String>,
    /// The loopback ports that have been asked for since they were last taken.
    pub ports: std::collections::BTreeSet<u16>,
    pub console_log: ConsoleLog,
    /// Since each tab's page loaded, by the tab's channel.
    problems: HashMap<Arc<str>, Problems>,
    /// The watcher's account of the object that is about to be reported as uncaught.
    pub(super) thrown: Option<String>,
}

impl Recorder {
    pub(super) fn announce(&mut self, text: &str) {
        let text = truncated(text, MAX_ANNOUNCED_BYTES);
        self.announced.retain(|earlier| *earlier != text);
        if self.announced.len() == MAX_ANNOUNCED {
            // The first messages hold the cause and the last the outcome, so the middle goes.
            self.announced.remove(MAX_ANNOUNCED / 2);
        }
        self.announced.push(text);
    }

    pub(super) fn problems(&self, route: &Route) -> Problems {
        self.problems.get(&route.channel).cloned().unwrap_or_default()
    }

    fn problems_mut(&mut self, route: &Route) -> &mut Problems {
        self.problems.entry(Arc::clone(&route.channel)).or_default()
    }

    pub(super) fn forget_tab(&mut self, channel: &str) {
        self.problems.remove(channel);
        self.console_log.leave_page(channel);
    }

    /// Sets aside what the page at `left` reported, now that the tab shows the answer to `requested`.
    pub(super) fn start_page(&mut self, route: &Route, left: String, requested: &str) {
        self.forget_tab(&route.channel);
        // A document's own failure comes before its commit.
        let requested = truncated(requested, MAX_URL_BYTES);
        let failed = &mut self.diagnostics.failed_requests;
        let own =
            failed.iter().rposition(|request| request.url == requested).map(|index| failed.remove(index));
        let Diagnostics { console, failed_requests, blocked, earlier, omitted } = &mut self.diagnostics;
        // A new tab has left no page.
        if left.starts_with("http") && console.len() + failed_requests.len() + blocked.len() > 0 {
            use std::mem::take;
            let (console, failed_requests, blocked) = (take(console), take(failed_requests), take(blocked));
            earlier.push(EarlierPage {
                url: truncated(&left, MAX_URL_BYTES),
                console,
                failed_requests,
                blocked,
            });
            if earlier.len() > MAX_EARLIER_PAGES {
                *omitted += earlier.remove(0).len();
            }
        }
        own.into_iter().for_each(|request| self.fail(route, FailedRequest { count: 1, ..request }));
    }

    /// `callers` are the frames that logged it, and `last_request` is the id of the browser's latest.
    pub(super) fn log(
        &mut self,
        route: &Route,
        whole: ConsoleMessage,
        callers: Vec<String>,
        last_request: u64,
    ) {
        let message = console::shortened(&whole);
        self.console_log.push(&route.channel, whole, callers, last_request);
        if message.level == "error" {
            let problems = self.problems_mut(route);
            problems.console_errors += message.count;
            if problems.first_errors.len() < MAX_EXAMPLES && !problems.first_errors.contains(&message) {
                problems.first_errors.push(message.clone());
            }
        }
        let console = &mut self.diagnostics.console;
        if let Some(same) =
            console.iter_mut().find(|old| old.text == message.text && old.level == message.level)
        {
            same.count += message.count;
            return;
        }
        console.push(message);
        if console.len() > MAX_ENTRIES {
            // The first messages hold the cause and the last the outcome, so the middle goes.
            let worth = |index: &usize| (console[*index].importance(), index.abs_diff(MAX_ENTRIES / 2));
            let least = (0..console.len()).min_by_key(worth).unwrap_or_default();
            self.diagnostics.omitted += console.remove(least).count;
        }
    }

    pub(super) fn omit(&mut self, route: &Route, errors: bool, count: usize) {
        self.diagnostics.omitted += count;
        self.console_log.dropped += count;
        self.problems_mut(route).console_errors += if errors { count } else { 0 };
    }

    pub(super) fn fail(&mut self, route: &Route, mut request: FailedRequest) {
        request.url = truncated(&request.url, MAX_URL_BYTES);
        let problems = self.problems_mut(route);
        problems.failed_requests += 1;
        let is_same = |old: &FailedRequest| request.is_repeat_of(old);
        if problems.first_failures.len() < MAX_EXAMPLES && !problems.first_failures.iter().any(is_same) {
            problems.first_failures.push(request.clone());
        }
        let failed = &mut self.diagnostics.failed_requests;
        match failed.iter().position(is_same) {
            Some(same) => failed[same] = FailedRequest { count: failed[same].count + 1, ..request },
            None if failed.len() < MAX_ENTRIES => failed.push(request),
            None => self.diagnostics.omitted += 1,
        }
    }

    pub(super) fn block(&mut self, route: &Route, url: &str) {
        let url = truncated(url, MAX_URL_BYTES);
        self.problems_mut(route).blocked_requests += 1;
        match &mut self.diagnostics.blocked {
            blocked if blocked.contains(&url) => {}
            blocked if blocked.len() < MAX_ENTRIES => blocked.push(url),
            _ => self.diagnostics.omitted += 1,
        }
    }
}
