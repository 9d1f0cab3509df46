//! Reading the page as lines of a tree.

use std::sync::atomic::Ordering;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::refs::Handle;
use super::refs::Ref;
use super::state::Page;
use crate::browser::{Error, Result};

/// How many closed shadow roots deep a page is read.
const MAX_CLOSED_DEPTH: usize = 8;

/// Which part of the page to list.
#[derive(Debug, Clone, Default)]
pub(crate) struct TreeQuery {
    pub find: Option<String>,
    pub within: Option<Ref>,
    pub cursor: Option<Cursor>,
    /// Start with the viewport even if the reader takes the whole page to fit.
    pub viewport_first: bool,
}

/// A listing's id, and how many of its lines have been shown.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Cursor(pub u64, pub usize);

/// One node. Its role and states are the reader's words, and the rest is the page's text.
#[derive(Debug, Deserialize)]
pub(crate) struct Line {
    pub depth: usize,
    /// Empty for text.
    pub role: String,
    pub name: String,
    pub handle: Option<Handle>,
    #[serde(default)]
    pub states: Vec<String>,
    #[serde(default)]
    pub value: String,
    #[serde(default)]
    pub options: Vec<String>,
    /// How many more options there are.
    #[serde(default)]
    pub unlisted: usize,
    pub row: Option<String>,
}

/// At least as many lines as fit in a reply, if there are that many.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Listing {
    /// Where the lines start.
    #[serde(skip)]
    pub start: Cursor,
    pub lines: Vec<Line>,
    /// More lines follow these.
    pub more: bool,
    /// The page was too large to read to its end in time.
    pub cut: bool,
    /// Set if the first lines are the viewport's, to their number.
    pub in_view: Option<usize>,
    pub outline: Vec<Line>,
    pub matches: Option<usize>,
    /// The page behind a modal has been left out.
    pub modal: bool,
    title: String,
    suspects: bool,
}

impl Page {
    /// Checks, for a call that is no action, what has happened since the last one.
    pub(crate) async fn refresh(&mut self) -> Result<()> {
        self.begin_call().await?;
        self.check_denied().await
    }

    /// The lines for a reply of `tokens`, or `None` while a dialog or a navigation halts the page.
    pub(crate) async fn list(&mut self, view: &TreeQuery, tokens: usize) -> Result<Option<Listing>> {
        unless_halted(self.try_list(view, tokens).await)
    }

    /// Brings the title up to date, for a reply that has no tree.
    pub(crate) async fn read_title(&mut self) -> Result<()> {
        if let Some(title) = unless_halted(self.call_reader::<String>("title", json!([]), &[]).await)? {
            self.connection.state().set_title(&title);
        }
        Ok(())
    }

    async fn try_list(&mut self, view: &TreeQuery, tokens: usize) -> Result<Listing> {
        self.document().await?;
        let within = view.within.map(|target| self.resolve(target)).transpose()?;
        let start = match view.cursor {
            Some(cursor) if self.snapshot().is_some_and(|snapshot| snapshot.first_listing <= cursor.0) => {
                cursor
            }
            Some(_) => return Err(Error::StaleCursor),
            None => Cursor(self.ids.listings.fetch_add(1, Ordering::Relaxed), 0),
        };
        // An error with an empty body, for which Chromium shows a page of its own.
        if self.location().failure.is_some() {
            return Ok(Listing::default());
        }
        let request = json!([{
            "listing": start.0,
            "offset": view.cursor.map(|cursor| cursor.1),
            "tokens": tokens,
            "fresh": self.snapshot().is_none(),
            "viewportFirst": view.viewport_first,
            "within": within,
            "find": view.find,
        }]);
        let mut listing: Listing = self.call_reader("list", request.clone(), view.within.as_slice()).await?;
        for _ in 0..MAX_CLOSED_DEPTH {
            if !listing.suspects || !self.open_closed_roots().await.unwrap_or(false) {
                break;
            }
            listing = self.call_reader("list", request.clone(), view.within.as_slice()).await?;
        }
        self.connection.state().set_title(&listing.title);
        self.join_snapshot(start.0);
        Ok(Listing { start, ..listing })
    }
}

fn unless_halted<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(Error::DialogOpen(_) | Error::StillLoading(_)) => Ok(None),
        outcome => outcome.map(Some),
    }
}
