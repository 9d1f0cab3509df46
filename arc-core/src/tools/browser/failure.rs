//! The browser's errors as tools give them: with what would explain them, and with no secret.

use super::{diagnostics, reply, tree};
use crate::browser;
use crate::error::Error;
use crate::room::sessions::PageGuard;
use crate::tools::Call;

/// What the page may take of an error that shows it.
const PAGE_TOKENS: usize = 1500;

/// The error, with the log of the target that failed to answer.
pub(super) fn explained(call: &Call, error: browser::Error) -> Error {
    let log = match &error {
        browser::Error::Unreachable { cause, .. } if cause == browser::OFFLINE => None,
        browser::Error::Unreachable { url, .. } | browser::Error::StillLoading(url) => {
            diagnostics::log_for(call, url)
        }
        _ => None,
    };
    with_detail(call, error, log)
}

/// The same, and if the page was not as it was awaited, with what it shows instead.
pub(super) async fn with_page(call: &Call, tab: &mut PageGuard, error: browser::Error) -> Error {
    let shows_page = match &error {
        browser::Error::WaitTimedOut { .. } => true,
        // Otherwise its own lines say what is there.
        browser::Error::ExpectationFailed { found, .. } => !found.contains('\n'),
        _ => false,
    };
    if !shows_page {
        return explained(call, error);
    }
    let problems = tab.problems();
    let errors = problems.first_errors.iter().map(|error| format!("{error}\n"));
    let problems: String =
        errors.chain(problems.first_failures.iter().map(|failure| format!("{failure}\n"))).collect();
    let page = tree::excerpt(tab, PAGE_TOKENS).await.ok();
    let staged = reply::overrides_note(tab).map(|note| format!("\n{note}")).unwrap_or_default();
    let address = browser::address(&tab.location().url, 300);
    with_detail(
        call,
        error,
        page.map(|page| format!("the page at {address} shows:\n{problems}{page}{staged}")),
    )
}

fn with_detail(call: &Call, error: browser::Error, detail: Option<String>) -> Error {
    let error = Error::from(error);
    let message = [error.message()].into_iter().chain(detail.as_deref()).collect::<Vec<_>>().join("\n");
    let message = call.room.previews.masker().mask(&message).into_owned();
    error.with_message(message)
}
