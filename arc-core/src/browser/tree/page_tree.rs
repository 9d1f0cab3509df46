//! One reading of a page.

use std::fmt;

use serde::Deserialize;

use super::description::Description;
use super::line::{Line, push_lines};
use super::node::{Node, preorder};
use super::{changes, matching, search};

/// A page as it was at one moment: its controls, its text, and the structure around them.
///
/// `Display` gives a line for each node, indented under its parent.
///
/// ```no_run
/// # use arc_core::browser::{NodeState, Page};
/// # async fn example(page: &mut Page) -> Result<(), Box<dyn std::error::Error>> {
/// let tree = page.tree().await?;
/// for node in tree.controls().filter(|node| !node.is(NodeState::Disabled)) {
///     println!("{} {:?}", node.role, node.name);
/// }
/// let done = tree.matching(&"checkbox checked".parse()?);
/// println!("{} done, of this:\n{tree}", done.len());
/// # Ok(()) }
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tree {
    pub(in crate::browser) nodes: Vec<Node>,
    pub(in crate::browser) outline: Vec<Node>,
    pub(in crate::browser) partial: bool,
    pub(in crate::browser) timed_out: bool,
    pub(in crate::browser) cover: Option<Cover>,
    pub(in crate::browser) aria_hidden: bool,
    pub(in crate::browser) matches: Option<usize>,
    /// The snapshot that its refs belong to.
    pub(in crate::browser) snapshot: u64,
}

/// What lies over a page, so that the tree leaves out what is behind it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Cover {
    /// A modal dialog.
    Modal,
    /// A menu or another popup, for which the page has marked the rest `aria-hidden`.
    Popup,
}

impl Tree {
    /// The outermost nodes.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Every node, in the order of the page.
    pub fn iter(&self) -> impl Iterator<Item = &Node> {
        preorder(&self.nodes)
    }

    /// Every node that can be operated, in the order of the page.
    pub fn controls(&self) -> impl Iterator<Item = &Node> {
        self.iter().filter(|node| node.is_control())
    }

    /// The nodes that a description matches. Where a node and its ancestor both do, only the inner one counts.
    pub fn matching(&self, description: &Description) -> Vec<&Node> {
        matching::matching(&self.nodes, description).into_iter().map(|found| found.node).collect()
    }

    /// A description that matches this node of the tree and no other. It says nothing of states or values,
    /// and has a position only if nothing else will do. `None` if one inside the node would always be taken for it.
    pub fn describe(&self, node: &Node) -> Option<Description> {
        matching::describe(&self.nodes, node)
    }

    /// Whether a text can be seen, in any letter case, even across a link or a line. What fields hold does not count.
    pub fn shows(&self, text: &str) -> bool {
        search::shows(&self.nodes, text, false)
    }

    /// Whether a text can be seen, or a field holds it.
    pub fn contains(&self, text: &str) -> bool {
        search::shows(&self.nodes, text, true)
    }

    /// The lines that were added and removed since an earlier tree, under the ancestors that place them.
    pub fn changes_since(&self, earlier: &Self) -> Vec<Line> {
        changes::changes(&earlier.nodes, &self.nodes, &[])
    }

    /// Its text, line by line.
    pub fn lines(&self) -> Vec<Line> {
        Line::of(&self.nodes, 0)
    }

    /// The main headings and the long tables outside the viewport, if it was read with a limit.
    pub fn outline(&self) -> &[Node] {
        &self.outline
    }

    /// Whether parts were skipped, because of a limit or for lack of time.
    pub fn is_partial(&self) -> bool {
        self.partial
    }

    /// Whether the page was too large to read to its end in 4 seconds.
    pub fn timed_out(&self) -> bool {
        self.timed_out
    }

    /// What lies over the rest of the page, which is then not in the tree.
    pub fn cover(&self) -> Option<Cover> {
        self.cover
    }

    /// Whether the page hides from screen readers a large part that can be used. That part is in the tree.
    pub fn is_aria_hidden(&self) -> bool {
        self.aria_hidden
    }

    /// How many nodes hold the text, if one was [looked for](crate::browser::TreeQuery::find).
    pub fn matches(&self) -> Option<usize> {
        self.matches
    }
}

impl Line {
    /// The lines of these nodes and of all that is in them, with the outermost at this depth.
    pub fn of(nodes: &[Node], depth: usize) -> Vec<Self> {
        let mut lines = Vec::new();
        push_lines(nodes, depth, None, &mut lines);
        lines
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines().iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}
