//! What the reader sends of a page, and how that becomes nodes.

use serde::{Deserialize, Serialize};

use super::memory::Mask;
use crate::browser::tree::node::{NodeId, Source};
use crate::browser::tree::{Bounds, Cover, Node, NodeState, Role, RowCount};

/// See `Request` in the reader's `reading.js`.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(super) struct Request {
    pub limit: Option<usize>,
    pub within: Option<u64>,
    pub compare: bool,
    pub remember: bool,
    pub again: bool,
    pub fresh: bool,
    pub kept: bool,
    pub aside: bool,
    pub wrappers: bool,
    pub boxes: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Reading {
    pub title: String,
    pub first_key: u64,
    pub nodes: Vec<NodeRecord>,
    pub outline: Vec<NodeRecord>,
    /// The baseline, if it can be compared.
    pub before: Option<Vec<NodeRecord>>,
    /// Both `nodes` and `before` lack the long stretches in which they agree.
    pub narrowed: bool,
    pub partial: bool,
    pub timed_out: bool,
    /// The whole page was read for the section under this heading.
    pub heading: Option<u64>,
    pub cover: Option<Cover>,
    pub aria_hidden: bool,
    /// The document is Chromium's error page.
    pub failed: bool,
    /// Some elements may have closed shadow roots.
    pub suspects: bool,
}

/// One node, without its children, which are the records after it with a greater depth.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct NodeRecord {
    depth: usize,
    id: u64,
    role: Role,
    name: String,
    flags: String,
    #[serde(default)]
    states: Vec<NodeState>,
    value: Option<String>,
    icon: Option<String>,
    error: Option<String>,
    rows: Option<(u64, u64)>,
    level: Option<f64>,
    #[serde(rename = "box")]
    bounds: Option<[f64; 4]>,
    handle: Option<u64>,
    row: Option<String>,
    #[serde(default)]
    shows_row: bool,
}

/// How much to work out of a node.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Need {
    /// What its line shows.
    Line,
    /// Also its row, whether or not that is shown.
    Row,
    /// Also a handle, even if it is a text.
    Target,
}

/// What takes too long to work out for every node of a long page.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Details {
    handle: Option<u64>,
    row: Option<String>,
    shows_row: bool,
    row_words: Option<String>,
}

impl Details {
    pub(super) fn add_to(self, node: &mut Node, mask: &Mask) {
        node.source.handle = self.handle;
        node.source.row_label = self.row.map(|row| mask.apply(row));
        node.source.row_words = self.row_words.map(|words| mask.apply(words));
        node.row = node.source.row_label.clone().filter(|_| self.shows_row);
    }
}

/// The nodes that a reader's records stand for. Their keys count from `first_key`.
pub(super) fn nodes(records: Vec<NodeRecord>, world: u64, first_key: u64, mask: &Mask) -> Vec<Node> {
    // The outermost nodes, and then the children so far of each node that is still open.
    let mut levels: Vec<Vec<Node>> = vec![Vec::new()];
    let close_to = |levels: &mut Vec<Vec<Node>>, depth: usize| {
        while let Some(children) = (levels.len() > depth + 1).then(|| levels.pop()).flatten() {
            if let Some(parent) = levels.last_mut().and_then(|level| level.last_mut()) {
                parent.children = children;
            }
        }
    };
    for (record, key) in records.into_iter().zip(first_key..) {
        close_to(&mut levels, record.depth);
        levels.resize_with(record.depth + 1, Vec::new);
        levels[record.depth].push(node(record, world, key, mask));
    }
    close_to(&mut levels, 0);
    levels.pop().unwrap_or_default()
}

fn node(record: NodeRecord, world: u64, key: u64, mask: &Mask) -> Node {
    let masked = |text: Option<String>| text.map(|text| mask.apply(text));
    let has = |flag| record.flags.contains(flag);
    let source = Source {
        id: NodeId { world, node: record.id },
        key,
        level: record.level.map(|level| level as u8),
        takes_ref: has('r'),
        control: has('c'),
        off_screen: has('o'),
        inline: has('i'),
        wrapper: has('w'),
        foreign: has('f'),
        ..Source::default()
    };
    let bounds = record.bounds.map(|sides| sides.map(|side| side as i64));
    let mut node = Node {
        states: record.states,
        value: masked(record.value),
        icon: masked(record.icon),
        error: masked(record.error),
        rows: record.rows.map(|(rendered, total)| RowCount { rendered, total }),
        bounds: bounds.map(|[x, y, width, height]| Bounds { x, y, width, height }),
        source,
        ..Node::new(record.role, mask.apply(record.name))
    };
    Details { handle: record.handle, row: record.row, shows_row: record.shows_row, row_words: None }
        .add_to(&mut node, mask);
    node
}
