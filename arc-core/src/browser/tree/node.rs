//! One node of a page's tree.

use super::reference::Ref;
use super::role::{NodeState, Role};

/// A control, a run of text, or a part of the page that holds others. Its strings are the page's own, uncut.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    /// What it is.
    pub role: Role,
    /// Its accessible name, or the text if it is one. Empty if it has none.
    pub name: String,
    /// What holds of it.
    pub states: Vec<NodeState>,
    /// What a field holds, unless that is nothing or a password.
    pub value: Option<String>,
    /// A hint at what a control with no name shows.
    pub icon: Option<String>,
    /// The validation message that the browser shows for a field.
    pub error: Option<String>,
    /// What its row says, if it is a control whose name is missing or repeats.
    pub row: Option<String>,
    /// Set for a table or a list that has more rows than are in the page.
    pub rows: Option<RowCount>,
    /// Its place and size, if those were asked for.
    pub bounds: Option<Bounds>,
    /// Set for controls and regions.
    pub reference: Option<Ref>,
    /// What lies in it. A `<select>` has its options here.
    pub children: Vec<Node>,
    pub(in crate::browser) source: Source,
}

/// The size of a table or a list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct RowCount {
    /// How many rows are in the page now.
    pub rendered: u64,
    /// How many it has in all.
    pub total: u64,
}

/// A box in CSS pixels, from the top left of the viewport.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Bounds {
    /// Its left edge.
    pub x: i64,
    /// Its top edge.
    pub y: i64,
    /// Its width.
    pub width: i64,
    /// Its height.
    pub height: i64,
}

/// Which DOM node of which document a [`Node`] was read from. It stays the same from one reading to the next.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(in crate::browser) struct NodeId {
    /// The reader of its document.
    pub world: u64,
    pub node: u64,
}

/// What the reader knows of a node beyond what its line says.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(in crate::browser) struct Source {
    pub id: NodeId,
    /// Names it to the reader, when its handle and row are asked for.
    pub key: u64,
    pub handle: Option<u64>,
    /// What its row says beside it, whether or not its line shows that.
    pub row_label: Option<String>,
    /// All that its row says.
    pub row_words: Option<String>,
    /// A heading's.
    pub level: Option<u8>,
    pub takes_ref: bool,
    pub control: bool,
    pub off_screen: bool,
    /// An option, which is listed on its parent's line.
    pub inline: bool,
    /// A list's item around one node, which has no line.
    pub wrapper: bool,
    /// A frame that needs a reader of its own.
    pub foreign: bool,
}

impl Node {
    pub(in crate::browser) fn new(role: Role, name: impl Into<String>) -> Self {
        Self {
            role,
            name: name.into(),
            states: Vec::new(),
            value: None,
            icon: None,
            error: None,
            row: None,
            rows: None,
            bounds: None,
            reference: None,
            children: Vec::new(),
            source: Source::default(),
        }
    }

    /// Whether it is something to operate, unlike a text or a region.
    pub fn is_control(&self) -> bool {
        self.source.control
    }

    /// Whether it is a control or a region, which get refs.
    pub fn takes_ref(&self) -> bool {
        self.source.takes_ref
    }

    /// Whether it has this state.
    pub fn is(&self, state: NodeState) -> bool {
        self.states.contains(&state)
    }

    /// Whether it lay in the viewport when it was read.
    pub fn in_viewport(&self) -> bool {
        !self.source.off_screen
    }

    /// Everything in it, in the order of the page.
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        preorder(&self.children)
    }

    /// A copy that has other children.
    pub(in crate::browser) fn with_children(&self, children: Vec<Node>) -> Self {
        Self {
            role: self.role,
            name: self.name.clone(),
            states: self.states.clone(),
            value: self.value.clone(),
            icon: self.icon.clone(),
            error: self.error.clone(),
            row: self.row.clone(),
            rows: self.rows,
            bounds: self.bounds,
            reference: self.reference,
            children,
            source: self.source.clone(),
        }
    }

    /// The options that are listed on its own line.
    pub(super) fn options(&self) -> impl Iterator<Item = &Node> {
        self.children.iter().take_while(|child| child.source.inline)
    }

    /// The children that have lines of their own.
    pub(super) fn below(&self) -> &[Node] {
        if self.options().next().is_some() { &[] } else { &self.children }
    }
}

pub(in crate::browser) fn preorder(nodes: &[Node]) -> impl Iterator<Item = &Node> {
    let mut stack = vec![nodes.iter()];
    std::iter::from_fn(move || {
        loop {
            if let Some(node) = stack.last_mut()?.next() {
                stack.push(node.children.iter());
                return Some(node);
            }
            stack.pop();
        }
    })
}

pub(in crate::browser) fn for_each_mut(nodes: &mut [Node], visit: &mut impl FnMut(&mut Node)) {
    for node in nodes {
        visit(node);
        for_each_mut(&mut node.children, visit);
    }
}
