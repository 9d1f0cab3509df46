//! What a page has reported since the agent's last reply, with repeats folded.

use serde::Serialize;

use super::kept;

/// Of each kind. More than this could not be shown.
const MAX_ENTRIES: usize = 200;
const MAX_URL_BYTES: usize = 500;

/// A console message or an uncaught exception.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ConsoleMessage {
    /// `error`, `warning`, `info`, `log` or `debug`. An exception is an `error`.
    pub level: String,
    /// The page's own text.
    pub text: String,
    /// How many times it came.
    pub count: usize,
}

/// A request that got a status of 400 or more, or no answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FailedRequest {
    /// Such as `GET`.
    pub method: String,
    /// What was asked for.
    pub url: String,
    /// The status, if there was an answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// Chromium's reason, if there was none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// How many times it failed so.
    pub count: usize,
}

#[derive(Debug, Default)]
pub(crate) struct News {
    pub console: Vec<ConsoleMessage>,
    pub failed: Vec<FailedRequest>,
    pub blocked: Vec<String>,
    /// How many more there were of all three.
    pub omitted: usize,
}

#[derive(Debug, Default)]
pub(in crate::browser) struct Journal {
    pub news: News,
    /// Counted since the page was loaded, for a screenshot's receipt.
    pub errors: usize,
    pub blocked: usize,
}

impl ConsoleMessage {
    /// What to keep when not everything can be.
    pub(crate) fn importance(&self) -> u8 {
        match self.level.as_str() {
            "error" => 2,
            "warning" => 1,
            _ => 0,
        }
    }
}

impl Journal {
    pub(super) fn start_page(&mut self) {
        (self.errors, self.blocked) = (0, 0);
    }

    pub(super) fn log(&mut self, message: Option<ConsoleMessage>) {
        let Some(message) = message else { return };
        self.errors += if message.level == "error" { message.count } else { 0 };
        let console = &mut self.news.console;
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
            self.news.omitted += console.remove(least).count;
        }
    }

    pub(super) fn omit(&mut self, errors: bool, count: usize) {
        self.news.omitted += count;
        self.errors += if errors { count } else { 0 };
    }

    pub(super) fn fail(&mut self, mut request: FailedRequest) {
        request.url = kept(&request.url, MAX_URL_BYTES);
        let failed = &mut self.news.failed;
        let is_same = |old: &FailedRequest| {
            (&old.method, &old.url, old.status, &old.error)
                == (&request.method, &request.url, request.status, &request.error)
        };
        match failed.iter().position(is_same) {
            Some(same) => failed[same].count += 1,
            None if failed.len() < MAX_ENTRIES => failed.push(request),
            None => self.news.omitted += 1,
        }
    }

    pub(super) fn block(&mut self, url: &str) {
        let url = kept(url, MAX_URL_BYTES);
        self.blocked += 1;
        match &mut self.news.blocked {
            blocked if blocked.contains(&url) => {}
            blocked if blocked.len() < MAX_ENTRIES => blocked.push(url),
            _ => self.news.omitted += 1,
        }
    }
}
