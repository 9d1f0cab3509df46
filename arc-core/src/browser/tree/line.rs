//! The tree as text: one line for each node, or several for a long text.

use std::fmt;

use super::node::{Bounds, Node, NodeId, RowCount};
use super::role::Role;
use crate::browser::quote::quoted;

const MAX_INDENT: usize = 20;
/// A longer name is cut, and a longer value stands under its field.
pub(super) const MAX_NAME: usize = 200;
/// A longer text goes on in the next line.
const MAX_TEXT: usize = 400;
const MAX_ROW: usize = 80;
const MAX_ICON: usize = 60;
const MAX_OPTION: usize = 60;
const MAX_OPTIONS: usize = 25;
/// Options with more characters than this are too wordy for a line, which then has a sample of half as many.
const MAX_OPTIONS_CHARS: usize = 240;

/// One line of a tree's text. `Display` gives it with its indentation.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// How many of the lines above it are its ancestors.
    pub depth: usize,
    /// Its node, without the children that have lines of their own. For a long text, this piece of it.
    pub node: Node,
    /// Set in a list of changes.
    pub change: Option<Change>,
    piece: usize,
    /// The text goes on in the next line.
    continues: bool,
    /// It was shown earlier, and only places the lines under it.
    continued: bool,
}

/// Why a line is in a list of changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// `+`: it is new.
    Added,
    /// `-`: it has gone.
    Removed,
    /// It is as it was, and places the changes under it.
    Ancestor,
}

/// Tells a line from every other of its document, in any reading.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LineId(NodeId, Role, usize, bool);

impl Line {
    pub(super) fn new(node: &Node, depth: usize, change: Option<Change>) -> Self {
        let mut node = node.with_children(node.options().cloned().collect());
        if matches!(change, Some(Change::Removed | Change::Ancestor)) {
            (node.reference, node.source.takes_ref) = (None, false);
        }
        Self { depth, node, change, piece: 0, continues: false, continued: false }
    }

    /// What tells it from the other lines of its document, in this reading and in later ones.
    pub fn id(&self) -> LineId {
        LineId(self.node.source.id, self.node.role, self.piece, self.continued)
    }

    /// The same line with only its role and name, to place lines that are shown later than it was.
    #[must_use]
    pub fn continued(&self) -> Self {
        let mut node = Node::new(self.node.role, &self.node.name);
        node.source.id = self.node.source.id;
        Self { node, continued: true, ..*self }
    }
}

/// Appends the lines of these nodes and of all that is in them.
pub(super) fn push_lines(nodes: &[Node], depth: usize, change: Option<Change>, lines: &mut Vec<Line>) {
    for node in nodes {
        if !node.source.wrapper {
            push_own_lines(node, depth, change, lines);
        }
        push_lines(node.below(), depth + usize::from(!node.source.wrapper), change, lines);
    }
}

pub(super) fn push_own_lines(node: &Node, depth: usize, change: Option<Change>, lines: &mut Vec<Line>) {
    let push_text = |lines: &mut Vec<Line>, text: &str, template: &Node, depth| {
        let mut pieces = pieces(text).enumerate().peekable();
        while let Some((piece, text)) = pieces.next() {
            let mut line =
                Line { piece, continues: pieces.peek().is_some(), ..Line::new(template, depth, change) };
            line.node.name = text.to_owned();
            lines.push(line);
        }
    };
    let blank = |role| Node { source: node.source.clone(), ..Node::new(role, "") };
    if node.role == Role::Text {
        let Node { bounds, reference, .. } = *node;
        let template = Node {
            states: node.states.clone(),
            row: node.row.clone(),
            bounds,
            reference,
            ..blank(Role::Text)
        };
        return push_text(lines, &node.name, &template, depth);
    }
    let mut line = Line::new(node, depth, change);
    let long_value = line.node.value.take_if(|value| value.chars().nth(MAX_NAME).is_some());
    lines.push(line);
    if let Some(value) = long_value {
        let mut template = blank(Role::Text);
        (template.source.takes_ref, template.source.control) = (false, false);
        push_text(lines, &value, &template, depth + 1);
    }
}

/// Cuts a text into pieces that each fit a line, between words where it can.
pub(super) fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = text.char_indices().nth(MAX_TEXT).map_or(text.len(), |(end, _)| {
            text[..end].rfind([' ', '\n']).filter(|gap| *gap > end / 2).map_or(end, |gap| gap + 1)
        });
        let piece;
        (piece, text) = text.split_at(end);
        (!piece.is_empty()).then_some(piece)
    })
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = match self.change {
            None => "",
            Some(Change::Added) => "+ ",
            Some(Change::Removed) => "- ",
            Some(Change::Ancestor) => "  ",
        };
        write!(f, "{sign}{:indent$}{}", "", self.node, indent = 2 * self.depth.min(MAX_INDENT))?;
        f.write_str(if self.continues { " continues" } else { "" })?;
        f.write_str(if self.continued { " continued" } else { "" })
    }
}

/// `role "name" @e1 states value "…" (in "its row")`, or only the quoted text. What is long is cut.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.role {
            Role::Text => f.write_str(&quoted(&self.name, MAX_TEXT))?,
            Role::Row if !self.name.is_empty() => write!(f, "row {}", quoted(&self.name, MAX_TEXT))?,
            role if self.name.is_empty()
                && self.reference.is_none()
                && role != Role::Cell
                && !self.is_control() =>
            {
                write!(f, "{role}")?;
            }
            role => write!(f, "{role} {}", quoted(&self.name, MAX_NAME))?,
        }
        if let Some(reference) = self.reference {
            write!(f, " {reference}")?;
        }
        self.states.iter().try_for_each(|state| write!(f, " {state}"))?;
        let parts = [
            ("icon", &self.icon, MAX_ICON),
            ("value", &self.value, MAX_NAME),
            ("error", &self.error, MAX_NAME),
        ];
        for (word, text, max) in parts {
            if let Some(text) = text {
                write!(f, " {word} {}", quoted(text, max))?;
            }
        }
        self.write_options(f)?;
        match self.rows {
            Some(RowCount { rendered, total }) if rendered == total => write!(f, " ({total} rows)")?,
            Some(RowCount { rendered, total }) => write!(f, " ({rendered} of {total} rows)")?,
            None => {}
        }
        if let Some(row) = &self.row {
            write!(f, " (in {})", quoted(row, MAX_ROW))?;
        }
        match self.bounds {
            Some(Bounds { x, y, width, height }) => write!(f, " [{x},{y} {width}x{height}]"),
            None => Ok(()),
        }
    }
}

impl Node {
    fn write_options(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = |option: &Node| option.name.chars().take(MAX_OPTION).count();
        let all_fit = self.options().take(MAX_OPTIONS).map(size).sum::<usize>() <= MAX_OPTIONS_CHARS;
        let (mut listed, mut chars) = (0, 0);
        for option in self.options().take(MAX_OPTIONS) {
            chars += size(option);
            if !all_fit && chars > MAX_OPTIONS_CHARS / 2 {
                break;
            }
            write!(f, "{} {}", if listed == 0 { " options" } else { "" }, quoted(&option.name, MAX_OPTION))?;
            listed += 1;
        }
        match self.options().count() - listed {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}
