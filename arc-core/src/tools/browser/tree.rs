//! The tree as text, cut to what is left of a reply.

use std::collections::HashMap;

use super::fold::{self, Fold};
use crate::browser::{Cover, Error, Line, Node, NodeState, Page, Role, Tree, TreeQuery};
use crate::budget::{self, cursor};
use crate::error::{Remedy, Result};
use crate::room::seen::Listing;
use crate::room::sessions::PageGuard;
use crate::text;
use crate::tools::Note;

pub(super) const SNAPSHOT_TOOL: &str = "arc_browser_snapshot";
/// What the outline may take of the room that is left.
const OUTLINE_SHARE: usize = 5;
const OUTLINE_LINE_TOKENS: usize = 25;
const OUTLINE_NAME_CHARS: usize = 60;
/// No line has fewer tokens.
const MIN_LINE_TOKENS: usize = 2;
/// No ref has more.
const REF_TOKENS: usize = 4;
/// How many lines are got ready at a time, which is about a reply's worth.
const BATCH: usize = 600;

/// A listing's id, and how many of its lines have been shown.
pub(super) type Position = (u64, usize);

/// The lines that a reply has of the page.
#[derive(Debug, Default)]
pub(super) struct Body {
    pub text: String,
    /// Those that it shows in full.
    pub lines: Vec<Line>,
    pub notes: Vec<Note>,
    pub next_cursor: Option<String>,
}

/// Writes lines into a reply for as long as they fit.
struct Writer<'a> {
    tab: &'a mut Page,
    page: &'a mut budget::Page,
    /// The page before, whose parts are folded.
    earlier: &'a [(usize, String)],
    style: Style,
    body: Body,
}

/// How a tree is to be shown.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Style {
    /// It is the whole page, which starts with the viewport if it does not fit.
    pub whole_page: bool,
    pub fold: bool,
    pub boxes: bool,
    /// It has no refs.
    pub brief: bool,
}

impl Style {
    /// An agent that reads changes names landmarks by description.
    fn gives_ref(self, node: &Node) -> bool {
        let is_landmark = matches!(node.role, Role::Main | Role::Form | Role::Navigation | Role::Table);
        let is_plain = is_landmark && !node.is(NodeState::Scrollable) && !node.is_control();
        !(self.brief || (self.fold && is_plain))
    }
}

/// The notes that a tree's reply may end with, for which room must be kept.
pub(super) fn longest_notes(tree: &Tree) -> Vec<Note> {
    [notes(tree), vec![more(&cursor::encode(&SNAPSHOT_TOOL, &(u64::MAX, usize::MAX)))]].concat()
}

/// Writes the start of a tree, and keeps the rest for a cursor.
pub(super) async fn start(
    tab: &mut PageGuard,
    page: &mut budget::Page,
    tree: Tree,
    style: Style,
) -> Result<Body> {
    let (tab, seen) = tab.with_seen();
    let all = tree.lines();
    let earlier = if style.fold { &seen.page[..] } else { &[] };
    let mut writer =
        Writer { tab, page, earlier, style, body: Body { notes: notes(&tree), ..Body::default() } };
    let (lines, shown) = if style.whole_page && (tree.is_partial() || !writer.has_room_for(&all)) {
        writer.add_viewport_first(all, &tree).await?
    } else {
        let mut lines = all;
        let shown = writer.add(&mut lines, 0).await?;
        (lines, shown)
    };
    let mut body = writer.body;
    if lines.is_empty() && tree.matches().is_none() {
        body.notes.insert(0, Note::new("nothing shows"));
    }
    if style.whole_page && !style.boxes && tree.cover().is_none() {
        seen.page = fold::as_seen(&lines[..shown]);
    }
    seen.retain(|tree| tab.is_current(tree));
    if shown < lines.len() || is_unfinished(&tree) {
        let listing = Listing { id: tab.new_id(), tree, lines, boxes: style.boxes };
        body.end_at((listing.id, shown));
        seen.keep(listing);
    }
    Ok(body)
}

/// The listing that a cursor is in, with all of its lines.
pub(super) async fn resume(tab: &mut PageGuard, (id, offset): Position) -> Result<Listing, Error> {
    let (tab, seen) = tab.with_seen();
    seen.retain(|tree| tab.is_current(tree));
    let mut listing = seen.take(id).ok_or(Error::StaleCursor)?;
    if is_unfinished(&listing.tree) {
        listing.tree = match tab.read(TreeQuery::new().keep_baseline().boxes(listing.boxes)).await {
            Ok(tree) => tree,
            Err(error) => {
                seen.keep(listing);
                return Err(error);
            }
        };
        listing.lines.truncate(offset);
        listing.lines.extend(remainder(listing.tree.lines(), &listing.lines));
    }
    Ok(listing)
}

/// Writes a listing from a line on.
pub(super) async fn write_from(
    tab: &mut PageGuard,
    page: &mut budget::Page,
    mut listing: Listing,
    offset: usize,
) -> Result<Body> {
    let (tab, seen) = tab.with_seen();
    let mut writer = Writer {
        tab,
        page,
        earlier: &[],
        style: Style::default(),
        body: Body { notes: notes(&listing.tree), ..Body::default() },
    };
    let rest = listing.lines.get_mut(offset..).unwrap_or_default();
    let (left, shown) = (rest.len(), writer.add(rest, 0).await?);
    let mut body = writer.body;
    if left == 0 {
        body.notes.insert(0, Note::new("nothing more"));
    } else if shown < left {
        body.end_at((listing.id, offset + shown));
    }
    seen.keep(listing);
    Ok(body)
}

/// The viewport's lines, or as many as fit in `tokens`, without refs. It is for an error that shows the page.
pub(super) async fn excerpt(tab: &mut Page, tokens: usize) -> Result<String> {
    let lines = in_viewport(&tab.read(TreeQuery::new().limit(tokens).keep_baseline()).await?.lines());
    // A token has at least one byte, and most have three or more.
    let mut room = 3 * tokens;
    let fits = |line: &String| room.checked_sub(line.len() + 1).map(|left| room = left).is_some();
    let mut shown: Vec<_> = lines.iter().map(Line::to_string).take_while(fits).collect();
    if shown.len() < lines.len() {
        shown.push(format!("[{} in the viewport]", text::counted(lines.len() - shown.len(), "more line")));
    }
    Ok(shown.join("\n"))
}

impl Body {
    fn end_at(&mut self, position: Position) {
        let cursor = cursor::encode(&SNAPSHOT_TOOL, &position);
        self.notes.push(more(&cursor));
        self.next_cursor = Some(cursor);
    }
}

impl Writer<'_> {
    fn has_room_for(&self, lines: &[Line]) -> bool {
        let mut trial = self.page.clone();
        let refs = lines.iter().filter(|line| line.node.takes_ref()).count();
        let text: Vec<_> =
            lines.iter().map(Line::to_string).chain([" x".repeat(REF_TOKENS * refs)]).collect();
        trial.push(&text.join("\n"))
    }

    /// Returns the lines in the order in which they are shown, and how many of them were.
    async fn add_viewport_first(&mut self, all: Vec<Line>, tree: &Tree) -> Result<(Vec<Line>, usize)> {
        let mut viewport = in_viewport(&all);
        let mut rest = remainder(all, &viewport);
        let mut outline = Line::of(tree.outline(), 0);
        outline
            .iter_mut()
            .for_each(|line| line.node.name = text::shorten(&line.node.name, OUTLINE_NAME_CHARS));
        let for_outline = self.page.room() / OUTLINE_SHARE;
        self.push("[in the viewport]");
        let mut shown = self.add(&mut viewport, for_outline.min(outline.len() * OUTLINE_LINE_TOKENS)).await?;
        if !outline.is_empty() && self.push("[outline of the rest]") {
            let floor = self.page.room().saturating_sub(for_outline);
            self.add(&mut outline, floor).await?;
        }
        if shown == viewport.len() && !rest.is_empty() && self.push("[the rest, from the top]") {
            shown += self.add(&mut rest, 0).await?;
        }
        viewport.append(&mut rest);
        Ok((viewport, shown))
    }

    /// Adds lines until only `floor` tokens are left, and returns how many.
    async fn add(&mut self, lines: &mut [Line], floor: usize) -> Result<usize> {
        let reach = lines.len().min(self.page.limit() / MIN_LINE_TOKENS);
        let mut prepared = if self.earlier.is_empty() { 0 } else { reach };
        self.tab.prepare(&mut lines[..prepared]).await?;
        let mut folds = fold::find(&lines[..prepared], self.earlier).into_iter().peekable();
        let mut shown = 0;
        while shown < lines.len() && (floor == 0 || self.page.room() > floor) {
            if shown >= prepared {
                prepared = lines.len().min(shown + BATCH);
                self.tab.prepare(&mut lines[shown..prepared]).await?;
            }
            let fold = folds.next_if(|fold| fold.start == shown);
            if fold.as_ref().is_none_or(|fold| fold.one_part) && self.style.gives_ref(&lines[shown].node) {
                self.tab.assign_ref(&mut lines[shown].node);
            }
            let text = fold.as_ref().map_or_else(|| lines[shown].to_string(), |fold| fold.line(lines));
            if !self.push(&text) {
                break;
            }
            self.body.lines.extend(fold.is_none().then(|| lines[shown].clone()));
            shown += fold.map_or(1, |Fold { len, .. }| len);
        }
        Ok(shown)
    }

    fn push(&mut self, line: &str) -> bool {
        let fits = self.page.push(line);
        if fits {
            self.body.text.extend([if self.body.text.is_empty() { "" } else { "\n" }, line]);
        }
        fits
    }
}

/// Whether parts of the page were skipped that another reading would have.
fn is_unfinished(tree: &Tree) -> bool {
    tree.is_partial() && !tree.timed_out()
}

fn in_viewport(lines: &[Line]) -> Vec<Line> {
    let mut outside = None;
    let is_inside = |line: &&Line| {
        outside.take_if(|depth| line.depth <= *depth);
        outside = outside.or((!line.node.in_viewport()).then_some(line.depth));
        outside.is_none()
    };
    lines.iter().filter(is_inside).cloned().collect()
}

/// The lines that have not been shown. A parent that has been comes again, without its ref.
fn remainder(all: Vec<Line>, shown: &[Line]) -> Vec<Line> {
    let mut counts = HashMap::new();
    shown.iter().for_each(|line| *counts.entry(line.id()).or_insert(0_usize) += 1);
    let (mut rest, mut ancestors) = (Vec::new(), Vec::<Line>::new());
    for line in all {
        ancestors.retain(|outer| outer.depth < line.depth);
        match counts.get_mut(&line.id()).filter(|count| **count > 0) {
            Some(count) => {
                *count -= 1;
                ancestors.push(line.continued());
            }
            None => rest.extend(ancestors.drain(..).chain([line])),
        }
    }
    rest
}

pub(super) fn notes(tree: &Tree) -> Vec<Note> {
    let part = Remedy::call("read a part", SNAPSHOT_TOOL).with("ref", ());
    let cover = |cover| if cover == Cover::Modal { "modal" } else { "popup" };
    let notes = [
        tree.matches().map(|matches| Note::new(text::counted(matches, "match"))),
        tree.cover().map(|over| Note::new(format!("the page behind the {} is left out", cover(over)))),
        tree.is_aria_hidden()
            .then(|| Note::new("the page is marked aria-hidden, so a screen reader misses it")),
        tree.timed_out().then(|| Note::new("the page is too large to read to its end").with_remedy(part)),
    ];
    notes.into_iter().flatten().collect()
}

fn more(cursor: &str) -> Note {
    Note::new("")
        .with_remedy(Remedy::call("search", SNAPSHOT_TOOL).with("find", ()))
        .with_remedy(Remedy::call("more", SNAPSHOT_TOOL).with("cursor", cursor))
}
