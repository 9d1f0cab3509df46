//! The tree as text, cut to what is left of a reply.

use std::fmt::Write;

use super::{Snapshot, WebPage};
use crate::browser::{Cursor, Line, Listing, Page, TreeQuery, quoted};
use crate::budget::{self, cursor};
use crate::text;
use crate::tools::Tool;

const MAX_INDENT: usize = 20;
/// The reader cuts names and texts at less than this.
const MAX_CHARS: usize = 1300;
/// What the outline may take of the room that is left.
const OUTLINE_SHARE: usize = 5;

#[derive(Debug)]
pub(super) struct Tree {
    page: budget::Page,
    text: String,
    /// The nodes whose refs are in the text.
    handles: Vec<u64>,
    next: Option<Cursor>,
    notes: Vec<String>,
}

/// Whether a page that was listed from its top has turned out not to fit.
pub(super) fn needs_viewport_first(view: &TreeQuery, listing: &Listing, tree: &Tree) -> bool {
    let whole_page = view.find.is_none() && view.within.is_none() && view.cursor.is_none();
    whole_page && listing.in_view.is_none() && tree.next.is_some()
}

impl Tree {
    pub(super) fn fit(tab: &mut Page, page: budget::Page, listing: &Listing) -> Self {
        let mut tree =
            Self { page, text: String::new(), handles: Vec::new(), next: None, notes: notes(listing) };
        tree.page.reserve(&format!("[{}; {}]", tree.notes.join("; "), footer(Cursor(u64::MAX, usize::MAX))));
        let shown = match listing.in_view {
            None => tree.add(tab, &listing.lines, 0),
            Some(in_view) => tree.add_viewport_first(tab, listing, in_view.min(listing.lines.len())),
        };
        let Cursor(id, offset) = listing.start;
        tree.next = (listing.more || shown < listing.lines.len()).then_some(Cursor(id, offset + shown));
        tree
    }

    /// Makes the refs valid, and returns the reply's text.
    pub(super) fn finish(mut self, tab: &mut Page, data: &mut WebPage) -> String {
        self.handles.iter().for_each(|&handle| tab.show(handle));
        self.text.pop();
        data.snapshot = Some(self.text);
        data.next_cursor = self.next.map(|next| cursor::encode(&Snapshot::SPEC.name, &next));
        let notes = (!self.notes.is_empty()).then(|| format!("[{}]", self.notes.join("; ")));
        self.page.finish(&notes.into_iter().chain(self.next.map(footer)).collect::<Vec<_>>().join("\n"))
    }

    /// Returns how many of the listing's lines were shown.
    fn add_viewport_first(&mut self, tab: &mut Page, listing: &Listing, in_view: usize) -> usize {
        let for_outline = if listing.outline.is_empty() { 0 } else { self.page.room() / OUTLINE_SHARE };
        let (viewport, rest) = listing.lines.split_at(in_view);
        self.push("[in the viewport]");
        let shown = self.add(tab, viewport, for_outline.min(listing.outline.len() * 25));
        if !listing.outline.is_empty() && self.push("[outline of the rest]") {
            let floor = self.page.room().saturating_sub(for_outline);
            self.add(tab, &listing.outline, floor);
        }
        if shown < in_view || rest.is_empty() || !self.push("[the rest, from the top]") {
            return shown;
        }
        shown + self.add(tab, rest, 0)
    }

    /// Adds lines until only `floor` tokens are left, and returns how many.
    fn add(&mut self, tab: &mut Page, lines: &[Line], floor: usize) -> usize {
        let fits = |line: &&Line| {
            let added = (floor == 0 || self.page.room() > floor) && self.push(&written(tab, line));
            self.handles.extend(line.handle.filter(|_| added));
            added
        };
        lines.iter().take_while(fits).count()
    }

    fn push(&mut self, line: &str) -> bool {
        let fits = self.page.push(line);
        if fits {
            self.text.extend([line, "\n"]);
        }
        fits
    }
}

fn notes(listing: &Listing) -> Vec<String> {
    let empty = listing.lines.is_empty() && listing.matches.is_none();
    let notes = [
        listing.matches.map(|matches| text::counted(matches, "match")),
        empty.then(|| if listing.start.1 > 0 { "nothing more" } else { "nothing shows" }.into()),
        listing.modal.then(|| "the page behind the modal is left out".into()),
        listing.cut.then(|| "the page is too large to read to its end: give the `ref` of a part".into()),
    ];
    notes.into_iter().flatten().collect()
}

fn footer(next: Cursor) -> String {
    let summary = "`arc_browser_snapshot` takes `find`, or the `ref` of a part";
    cursor::footer(summary, &cursor::encode(&Snapshot::SPEC.name, &next))
}

/// `role "name" @eN states value "…" (in "its row")`, or only the quoted text.
fn written(tab: &mut Page, line: &Line) -> String {
    let mut text = "  ".repeat(line.depth.min(MAX_INDENT)) + &line.role;
    if !line.name.is_empty() || line.handle.is_some() {
        text.extend([if line.role.is_empty() { "" } else { " " }, &quoted(&line.name, MAX_CHARS)]);
    }
    if let Some(handle) = line.handle {
        let _ = write!(text, " {}", tab.name(handle));
    }
    line.states.iter().for_each(|state| text.extend([" ", state]));
    if !line.value.is_empty() {
        text.extend([" value ", &quoted(&line.value, MAX_CHARS)]);
    }
    if !line.options.is_empty() {
        text.push_str(" options");
        line.options.iter().for_each(|option| text.extend([" ", &quoted(option, MAX_CHARS)]));
    }
    if line.unlisted > 0 {
        let _ = write!(text, " and {} more", line.unlisted);
    }
    if let Some(row) = &line.row {
        text.extend([" (in ", &quoted(row, MAX_CHARS), ")"]);
    }
    text
}
