//! Sends trusted input, and finds the elements that it is for.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::Instant;

use super::memory::Element;
use super::state::Page;
use crate::browser::devtools::commands::Command;
use crate::browser::devtools::{Document, RESPONSE_TIMEOUT};
use crate::browser::error::{Error, Result};
use crate::browser::refusal::Refusal;
use crate::browser::tree::Locator;

/// How long an element that a description names may take to become usable.
const ACTIONABLE_TIMEOUT: Duration = Duration::from_secs(2);
const ACTIONABLE_POLL: Duration = Duration::from_millis(50);

/// Repeats an attempt on an element that is not ready yet.
///
/// A ref stands for a page that its caller has seen, so its refusal is final. A description stands for whatever
/// matches when the page is ready, and nobody has seen that page.
pub(super) struct Retry(Option<Instant>);

impl Retry {
    pub(super) fn new(locator: &Locator) -> Self {
        Self(matches!(locator, Locator::Description(_)).then(|| Instant::now() + ACTIONABLE_TIMEOUT))
    }

    /// Gives the error back, or else returns when it is time for another attempt.
    pub(super) async fn after(&self, error: Error) -> Result<()> {
        use Refusal::{Changed, Clipped, Covered, Disabled, Gone, Hidden, Inert, Missed, ReadOnly};
        let may_pass = matches!(
            error,
            Error::Refused {
                refusal: Gone
                    | Changed
                    | Hidden
                    | Clipped { .. }
                    | Disabled
                    | Inert
                    | Covered { .. }
                    | Missed
                    | ReadOnly,
                ..
            }
        );
        if !may_pass || self.0.is_none_or(|deadline| Instant::now() >= deadline) {
            return Err(error);
        }
        tokio::time::sleep(ACTIONABLE_POLL).await;
        Ok(())
    }
}

impl Page {
    /// Starts an action that a dialog would halt.
    pub(super) async fn begin_action(&mut self) -> Result<()> {
        self.begin_call().await?;
        self.dialog().map_or(Ok(()), |dialog| Err(Error::DialogOpen(dialog)))
    }

    /// Sends events together, so that a cancelled call leaves no key down, and waits for the last.
    pub(super) async fn send(
        &mut self,
        document: &Document,
        events: impl IntoIterator<Item = impl Command>,
    ) -> Result<()> {
        self.end_refs();
        // Input that was meant for this document must not reach the next.
        if !self.is_at(document) {
            return Err(self.dialog().map_or(Error::Interrupted, Error::DialogOpen));
        }
        let sent: Vec<_> =
            events.into_iter().map(|event| self.connection.send(&document.route, event)).collect();
        let Some(last) = sent.into_iter().next_back() else { return Ok(()) };
        match self.connection.response(document, last, RESPONSE_TIMEOUT).await {
            Ok(_) | Err(Error::Interrupted | Error::Rejected(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }

    pub(super) fn is_at(&self, document: &Document) -> bool {
        self.connection.state().is_current(document)
    }

    /// Asks the reader about input that has been sent, or gives `None` if that has led to a dialog or a navigation.
    pub(super) async fn ask_after_input<T: DeserializeOwned>(
        &mut self,
        document: &Document,
        name: &str,
        arguments: Value,
        element: Option<&Element>,
    ) -> Result<Option<T>> {
        let targets = element.map(std::slice::from_ref).unwrap_or_default();
        let answer = match self.send_to_reader(document, name, &arguments, targets).await {
            Ok(sent) => self.reader_response(document, sent, targets).await,
            Err(error) => Err(error),
        };
        match answer {
            Err(Error::Interrupted | Error::Rejected(_)) => Ok(None),
            answer => answer.map(Some),
        }
    }
}
