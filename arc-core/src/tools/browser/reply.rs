//! The reply that `open`, `act` and `snapshot` share.

use serde::{Deserialize, Serialize};

use super::content::{Content, Written};
use super::diagnostics;
use super::head::{self, Head};
use crate::browser::{
    Conditions, ConsoleMessage, Diagnostics, Dialog, EarlierPage, FailedRequest, Outcome, Overrides,
};
use crate::budget;
use crate::error::{Error, Remedy, Result};
use crate::flow::ServerLog;
use crate::room::sessions::PageGuard;
use crate::text::counted;
use crate::tools::arguments::length_within;
use crate::tools::{Call, Note, Receipt, Reply, evidence};

const MAX_SOUGHT_CHARS: usize = 1000;
const RECEIPT_TOKENS: usize = 1000;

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
    /// What pages that the browser has left since the agent's last reply had reported by then.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<EarlierPage>,
    /// The screenshots that [`Steps`](super::Steps) saved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub receipts: Vec<Receipt>,
    /// The conditions and mocks that are in force.
    #[serde(skip_serializing_if = "Conditions::is_empty")]
    pub conditions: Conditions,
    /// The names of conditions that were lifted after the page had loaded, and may still show in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lifted_conditions: Vec<String>,
    /// How many of its requests a mock has answered or delayed since it loaded.
    #[serde(skip_serializing_if = "is_zero")]
    pub mocked_requests: usize,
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

/// Reports the page, with what has been read of it.
pub(super) async fn compose_with(
    call: &Call,
    tab: &mut PageGuard,
    outcome: Outcome,
    content: Content,
) -> Result<Reply<WebPage>> {
    compose_all(call, tab, outcome, content, Extras::default()).await
}

/// What only some calls have to add.
#[derive(Debug, Default)]
pub(super) struct Extras {
    pub receipts: Vec<Receipt>,
    pub notes: Vec<Note>,
    /// The address of a page whose reports are no longer wanted.
    pub left: Option<String>,
}

pub(super) async fn compose_all(
    call: &Call,
    tab: &mut PageGuard,
    outcome: Outcome,
    content: Content,
    extras: Extras,
) -> Result<Reply<WebPage>> {
    let mut page = call.page();
    let Head { url, title, status, pending, dialog, notes: own_notes } =
        head::write(call, tab, outcome, content.is_brief(), &mut page);
    let mut notes = [extras.notes, own_notes].concat();
    let Overrides { conditions, lifted: lifted_conditions, mocked_requests } = tab.overrides();
    notes.extend(overrides_note(tab));
    notes.extend(write_receipts(call, &extras.receipts, &mut page));
    page.set_aside(&notes.iter().map(|note| format!("{note}\n")).collect::<String>());

    let mut reported = tab.take_diagnostics();
    if reported.earlier.first().is_some_and(|first| Some(&first.url) == extras.left.as_ref()) {
        reported.earlier.remove(0);
    }
    tab.explain(&mut reported).await;
    let (Diagnostics { console, failed_requests, blocked, earlier, omitted }, server_logs) =
        diagnostics::write(call, reported, &mut page).await;
    let Written { snapshot, changes, announced, next_cursor, notes: last_notes } =
        content.write(call, tab, &mut page).await?;
    let data = WebPage {
        url,
        title,
        status,
        console,
        failed_requests,
        blocked,
        omitted,
        server_logs,
        pending,
        dialog,
        snapshot,
        next_cursor,
        changes,
        announced,
        earlier,
        receipts: extras.receipts,
        conditions,
        lifted_conditions,
        mocked_requests,
    };
    Ok(Reply::new(page.finish(), data).with_notes(notes).with_notes(last_notes))
}

/// The note says how many did not fit.
fn write_receipts(call: &Call, receipts: &[Receipt], page: &mut budget::Page) -> Option<Note> {
    let mut lines: Vec<_> = receipts.iter().map(evidence::saved_line).collect();
    let left_out = diagnostics::keep_within(call, &mut { RECEIPT_TOKENS }, &mut lines, Clone::clone, |_| 1);
    for line in lines {
        page.push(&line);
    }
    let list = Remedy::call("list them", "arc_artifact").with("action", "list");
    (left_out > 0)
        .then(|| Note::new(format!("saved {}", counted(left_out, "more screenshot"))).with_remedy(list))
}

/// What every reply about a staged page says, so that it cannot pass for a real one.
pub(super) fn overrides_note(tab: &crate::browser::Page) -> Option<Note> {
    let Overrides { conditions, lifted, mocked_requests } = tab.overrides();
    crate::conditions::staged(&conditions, &lifted, mocked_requests).map(Note::new)
}
