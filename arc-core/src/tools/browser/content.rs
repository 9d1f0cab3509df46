//! What a reply has of the page itself: its tree or its changes, and what it has announced.

use super::changes;
use super::tree::{self, Body, Style};
use super::view::View;
use crate::browser::{self, Changes, Line, NodeState, Role, Tree, TreeQuery, quoted};
use crate::budget;
use crate::error::Result;
use crate::room::seen::Listing;
use crate::room::sessions::PageGuard;
use crate::tools::{Call, Note};

const ANNOUNCED_CHARS: usize = 300;
/// What announcements may take of a reply.
const ANNOUNCED_SHARE: usize = 8;

/// What has been read for a reply.
#[derive(Debug)]
pub(super) enum Content {
    Nothing,
    Tree(Tree, Style),
    /// The style is that of the tree, should it be shown instead.
    Changes(Vec<Line>, Option<Tree>, Style),
    /// A listing, and how many of its lines have been shown.
    More(Listing, usize),
}

/// The end of a reply, for its data.
#[derive(Debug, Default)]
pub(super) struct Written {
    pub snapshot: Option<String>,
    pub changes: Option<String>,
    pub announced: Vec<String>,
    pub next_cursor: Option<String>,
    pub notes: Vec<Note>,
}

const WHOLE_PAGE: Style = Style { whole_page: true, fold: false, boxes: false, brief: false };

impl Content {
    pub(super) async fn read(call: &Call, tab: &mut PageGuard, view: View) -> Result<Self> {
        Self::unless_halted(match view {
            View::None => tab.read_title().await.map(|()| Self::Nothing),
            View::Tree => tab.read(overview(call)).await.map(|tree| Self::Tree(tree, WHOLE_PAGE)),
            View::Changes | View::Brief => {
                let style = Style { fold: true, brief: view == View::Brief, ..WHOLE_PAGE };
                tab.changes(call.allowance).await.map(|Changes { lines, tree }| match lines {
                    Some(lines) => Self::Changes(lines, tree, style),
                    None => Self::Tree(tree.unwrap_or_default(), style),
                })
            }
        })
    }

    pub(super) fn is_brief(&self) -> bool {
        matches!(self, Self::Tree(_, style) | Self::Changes(_, _, style) if style.brief)
    }

    /// While a dialog or a navigation halts the page, the reply says so and has nothing of it.
    pub(super) fn unless_halted(read: browser::Result<Self>) -> Result<Self> {
        match read {
            Err(error) if error.is_halt() => Ok(Self::Nothing),
            read => Ok(read?),
        }
    }

    /// Ends a reply. `page` keeps room for the notes, and does not get them.
    pub(super) async fn write(
        self,
        call: &Call,
        tab: &mut PageGuard,
        page: &mut budget::Page,
    ) -> Result<Written> {
        let announced = fitting(call, tab.take_announced(), page.limit() / ANNOUNCED_SHARE);
        let tree = match &self {
            Self::Tree(tree, _) | Self::Changes(_, Some(tree), _) | Self::More(Listing { tree, .. }, _) => {
                tree
            }
            Self::Nothing | Self::Changes(_, None, _) => &Tree::default(),
        };
        let notes: String = tree::longest_notes(tree).iter().map(|note| format!("{note}\n")).collect();
        page.reserve(
            &announced
                .iter()
                .map(|text| announcement(text) + "\n")
                .chain([notes.clone()])
                .collect::<String>(),
        );

        let mut written = Written::default();
        let mut body = Body::default();
        if let Some((lines, are_changes)) = self.write_lines(call, tab, page).await? {
            *(if are_changes { &mut written.changes } else { &mut written.snapshot }) =
                Some(lines.text.clone());
            body = lines;
        }
        page.reserve(&notes);
        // What the reply has just shown is not said twice.
        written.announced = announced;
        written.announced.retain(|text| is_shown(text, &body.lines) || page.push(&announcement(text)));
        Ok(Written { next_cursor: body.next_cursor, notes: body.notes, ..written })
    }

    /// The lines, and whether they are changes.
    async fn write_lines(
        self,
        call: &Call,
        tab: &mut PageGuard,
        page: &mut budget::Page,
    ) -> Result<Option<(Body, bool)>> {
        let (tree, style) = match self {
            Self::Nothing => return Ok(None),
            Self::More(listing, offset) => {
                return Ok(Some((tree::write_from(tab, page, listing, offset).await?, false)));
            }
            Self::Tree(tree, style) => (tree, style),
            Self::Changes(lines, tree, style) => {
                match (changes::write(tab, page, lines, tree.as_ref(), style).await?, tree) {
                    (Some(body), _) => return Ok(Some((body, true))),
                    (None, Some(tree)) => (tree, style),
                    (None, None) => (tab.read(overview(call)).await?, style),
                }
            }
        };
        Ok(Some((tree::start(tab, page, tree, style).await?, false)))
    }
}

/// As much of the page as one reply could hold.
pub(super) fn overview(call: &Call) -> TreeQuery {
    TreeQuery::new().limit(call.allowance)
}

/// Whether a message is whole lines that follow each other, and not only a part of some other text.
fn is_shown(message: &str, lines: &[Line]) -> bool {
    let bare = |text: &str| text.split_whitespace().collect::<String>();
    let visible = lines.iter().map(|line| &line.node).filter(|node| !node.is(NodeState::Transparent));
    let names: Vec<_> =
        visible.filter(|node| node.role != Role::Button).map(|node| bare(&node.name)).collect();
    let message = bare(message);
    (0..names.len()).filter(|&start| !names[start].is_empty()).any(|start| {
        let mut rest = message.as_str();
        let mut left = names[start..].iter().map_while(|name| {
            rest = rest.strip_prefix(name.as_str())?;
            Some(rest.len())
        });
        left.any(|len| len == 0)
    })
}

fn announcement(text: &str) -> String {
    format!("announced {}", quoted(text, ANNOUNCED_CHARS))
}

/// The newest announcements that fit in `tokens`, oldest first.
fn fitting(call: &Call, mut announced: Vec<String>, tokens: usize) -> Vec<String> {
    let mut text = String::new();
    let fit = announced.iter().rev().take_while(|next| {
        text += &(announcement(next) + "\n");
        call.room.services.counter.fits(&text, tokens)
    });
    announced.split_off(announced.len() - fit.count())
}
