//! The reply that `open`, `act` and `snapshot` share.

use serde::{Deserialize, Serialize};

use super::content::{Content, Written};
use super::diagnostics::{self, ServerLog};
use super::view::View;
use crate::browser::{ConsoleMessage, Dialog, FailedRequest, Outcome, Page, address, quoted};
use crate::budget;
use crate::error::{Error, Result};
use crate::room::sessions::PageGuard;
use crate::tools::arguments::length_within;
use crate::tools::{Call, Reply};

const MAX_SOUGHT_CHARS: usize = 1000;
const MAX_TITLE_CHARS: usize = 300;
const SHOWN_PENDING: usize = 3;
/// What each of the page's address, title, dialog and pending work may take of a reply.
const HEAD_TOKENS: usize = 200;

/// A page as the browser tools report it. Its title, tree and messages are the page's own text.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct WebPage {
    /// The page's address.
    pub url: String,
    /// Its title.
    pub title: String,
    /// The HTTP status with which it came.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// Console messages and exceptions since the agent's last reply.
    pub console: Vec<ConsoleMessage>,
    /// Requests that have failed since then.
    pub failed_requests: Vec<FailedRequest>,
    /// Addresses that the page was kept from since then.
    pub blocked: Vec<String>,
    /// How many more entries those three lists had than fit.
    #[serde(skip_serializing_if = "is_zero")]
    pub omitted: usize,
    /// The newest log lines of the preview targets to which a request failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub server_logs: Vec<ServerLog>,
    /// What the action started that had not finished when Arc stopped waiting.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pending: Vec<String>,
    /// A dialog that must be answered before the page can be read or used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<Dialog>,
    /// The tree, one node a line. Absent if it was not asked for, or a dialog or a navigation halts the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<String>,
    /// Set when the tree goes on. Pass it to [`Snapshot::cursor`](super::Snapshot::cursor).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    /// In place of the tree: the lines added (`+`) and removed (`-`) since the agent last saw the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<String>,
    /// Alerts, status messages and toasts since the agent's last reply, even if they have gone.
    pub announced: Vec<String>,
}

impl WebPage {
    /// The ref on the first line of the tree or the changes that has a ref and contains `text`, such as `button "Add"`.
    pub fn find_ref(&self, text: &str) -> Option<&str> {
        let lines =
            self.snapshot.as_deref().or(self.changes.as_deref())?.lines().filter(|line| line.contains(text));
        // A page's text never spells a ref, so whatever looks like one is one.
        let is_ref =
            |word: &&str| word.strip_prefix("@e").is_some_and(|number| number.parse::<u64>().is_ok());
        lines.flat_map(|line| line.split(' ')).find(is_ref)
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// Checks a text that is to be looked for in the page.
pub(super) fn sought(name: &str, text: String) -> Result<String> {
    if text.trim().is_empty() {
        return Err(Error::argument(name, "is empty").with_hint("give a text to look for, or leave it out"));
    }
    length_within(name, &text, 1..=MAX_SOUGHT_CHARS).map(|()| text)
}

/// Reports the page, and shows as much of it as `view` says.
pub(super) async fn compose(
    call: &Call,
    tab: &mut PageGuard,
    outcome: Outcome,
    view: View,
) -> Result<Reply<WebPage>> {
    let content = Content::read(call, tab, view).await?;
    compose_with(call, tab, outcome, content).await
}

/// Reports the page, with what has been read of it.
pub(super) async fn compose_with(
    call: &Call,
    tab: &mut PageGuard,
    outcome: Outcome,
    content: Content,
) -> Result<Reply<WebPage>> {
    let mut page = call.page();
    let mut data = head(call, tab, outcome, &mut page);
    diagnostics::report(call, tab.take_diagnostics(), &mut page, &mut data).await;
    let Written { snapshot, changes, announced, next_cursor, notes } =
        content.write(call, tab, &mut page).await?;
    Ok(Reply::new(page.finish(""), WebPage { snapshot, changes, announced, next_cursor, ..data })
        .with_notes(notes))
}

/// Where the browser is, and what it is waiting for.
fn head(call: &Call, tab: &Page, outcome: Outcome, page: &mut budget::Page) -> WebPage {
    let counter = &call.room.services.counter;
    // Escapes and rare scripts cost many tokens for each character.
    let fitted = |show: &dyn Fn(usize) -> String| {
        let mut lengths = [300, 100, 30].into_iter().map(show);
        lengths.find(|text| counter.fits(text, HEAD_TOKENS)).unwrap_or_else(|| show(10))
    };
    let location = tab.location();
    let title: String = location.title.chars().take(MAX_TITLE_CHARS).collect();
    let status = location.status.filter(|status| *status != 200).map(|status| format!(" status {status}"));
    let (shown_url, shown_title) =
        (fitted(&|max| address(&location.url, max)), fitted(&|max| quoted(&title, max)));
    page.push(&format!(
        "{shown_url} {shown_title}{} [quoted text is the page's]",
        status.unwrap_or_default()
    ));
    if let Some(note) = outcome.note {
        page.push(&format!("[{note}]"));
    }

    let dialog = tab.dialog();
    let mut pending = outcome.pending;
    if let Some(Dialog { kind, message }) = &dialog {
        let message = fitted(&|max| quoted(message, max));
        page.push(&format!("{kind} dialog {message}\n[answer it with action \"dialog\"]"));
    } else if let Some(url) = tab.loading() {
        pending = vec![format!("the navigation to {url}")];
    }
    if !pending.is_empty() {
        let origin = location.url.splitn(4, '/').take(3).collect::<Vec<_>>().join("/");
        let more = pending.len().saturating_sub(SHOWN_PENDING);
        let list = |max: usize| {
            let shown = pending.iter().take(SHOWN_PENDING).map(|what| {
                quoted(
                    what.strip_prefix(&origin).filter(|path| path.starts_with('/')).unwrap_or(what),
                    max / 2,
                )
            });
            shown.chain((more > 0).then(|| format!("{more} more"))).collect::<Vec<_>>().join(", ")
        };
        page.push(&format!("[still pending: {}; action \"wait\" gives it time]", fitted(&list)));
    }
    WebPage { url: location.url, title, status: location.status, pending, dialog, ..WebPage::default() }
}
