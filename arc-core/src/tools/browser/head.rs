//! The start of a reply: where the browser is, and what it is waiting for.

use crate::browser::{Dialog, Outcome, Remark, address, quoted};
use crate::budget;
use crate::error::Remedy;
use crate::room::sessions::PageGuard;
use crate::tools::{Call, Note};

pub(super) const MAX_TITLE_CHARS: usize = 300;
const SHOWN_PENDING: usize = 3;
/// What each of the page's address, title, dialog and pending work may take of a reply.
const HEAD_TOKENS: usize = 200;

/// It holds no secret of the room's targets.
#[derive(Debug)]
pub(super) struct Head {
    pub url: String,
    pub title: String,
    pub status: Option<u16>,
    pub pending: Vec<String>,
    pub dialog: Option<Dialog>,
    pub notes: Vec<Note>,
}

pub(super) fn remark(call: &Call, remark: &Remark) -> Note {
    Note::new(call.room.previews.masker().mask(&remark.to_string()))
}

/// A `brief` reply gives only the path, if the origin is that of the last reply.
pub(super) fn write(
    call: &Call,
    tab: &mut PageGuard,
    outcome: Outcome,
    brief: bool,
    page: &mut budget::Page,
) -> Head {
    let (tab, seen) = tab.with_seen();
    let mask = |text: &str| call.room.previews.masker().mask(text).into_owned();
    // Escapes and rare scripts cost many tokens for each character.
    let fitted = |show: &dyn Fn(usize) -> String| {
        let mut lengths = [300, 100, 30].into_iter().map(show);
        lengths.find(|text| call.room.services.counter.fits(text, HEAD_TOKENS)).unwrap_or_else(|| show(10))
    };
    let act = |goal: &str, action: &str| Remedy::call(goal, "arc_browser_act").with("action", action);

    let location = tab.location();
    let (url, title) =
        (mask(&location.url), mask(&location.title).chars().take(MAX_TITLE_CHARS).collect::<String>());
    let status = location.status.filter(|status| *status != 200).map(|status| format!(" status {status}"));
    let origin = location.origin();
    let is_known = std::mem::replace(&mut seen.origin, origin.clone()) == origin;
    let place =
        url.strip_prefix(&origin).filter(|path| brief && is_known && !path.is_empty()).unwrap_or(&url);
    let (shown_url, shown_title) = (fitted(&|max| address(place, max)), fitted(&|max| quoted(&title, max)));
    page.push(&format!(
        "{shown_url} {shown_title}{} [quoted text is the page's]",
        status.unwrap_or_default()
    ));

    let mut notes: Vec<_> = outcome.remarks.iter().map(|each| remark(call, each)).collect();
    let (mut dialog, mut pending) = (tab.dialog(), outcome.pending);
    if let Some(Dialog { kind, message }) = &mut dialog {
        *message = mask(message);
        page.push(&format!("{kind} dialog {}", fitted(&|max| quoted(message, max))));
        notes.push(Note::new("").with_remedy(act("answer it", "dialog")));
    } else if let Some(url) = tab.loading() {
        pending = vec![format!("the navigation to {url}")];
    }
    let pending: Vec<_> = pending.iter().map(|what| mask(what)).collect();
    if !pending.is_empty() {
        let more = pending.len().saturating_sub(SHOWN_PENDING);
        let list = |max: usize| {
            let paths = pending
                .iter()
                .map(|what| what.strip_prefix(&origin).filter(|path| path.starts_with('/')).unwrap_or(what));
            let shown = paths.take(SHOWN_PENDING).map(|what| quoted(what, max / 2));
            shown.chain((more > 0).then(|| format!("{more} more"))).collect::<Vec<_>>().join(", ")
        };
        notes.push(
            Note::new(format!("still pending: {}", fitted(&list))).with_remedy(act("give it time", "wait")),
        );
    }
    Head { url, title, status: location.status, pending, dialog, notes }
}
