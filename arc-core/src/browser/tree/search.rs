//! Looking for a text in a tree, and taking a part of one.

use std::collections::BTreeMap;

use super::node::{Node, NodeId, preorder};
use super::role::{NodeState, Role};
use crate::text::nfc;

/// A row with no more nodes than this is kept whole when one of them matches.
const MAX_ROW_NODES: usize = 12;
/// How many characters are kept on each side of a match in a text.
const MATCH_CONTEXT: usize = 80;
/// How many siblings a match may run across.
const MAX_SPAN: usize = 5;
/// How many siblings before and after a match may be controls of its row.
const ROW_REACH: (usize, usize) = (4, 6);
/// The reader leaves these out between two links, and puts the first between a row's cells.
const SEPARATORS: [&str; 6] = ["|", "/", "·", "•", "›", "»"];

/// A text without its letter case and white space, which differs between the markup and the screen.
fn bare(text: &str) -> String {
    nfc(text).chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}

fn folded(text: &str) -> String {
    nfc(text).split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Whether the text can be seen, even across a link or a line.
pub(super) fn shows(nodes: &[Node], text: &str, with_values: bool) -> bool {
    let seen = preorder(nodes).filter(|node| !node.source.inline && !node.is(NodeState::Transparent));
    let texts = seen.flat_map(|node| {
        [Some(&node.name), node.value.as_ref().filter(|_| with_values), node.error.as_ref()]
    });
    match run_together([text]) {
        marks if marks.is_empty() => {
            preorder(nodes).any(|node| node.role != Role::Row && node.name.contains(text.trim()))
        }
        sought => run_together(texts.flatten().map(String::as_str)).contains(&sought),
    }
}

/// Texts without their letter case, white space and lone separators, in which the tree differs from the screen.
/// Numbers stay apart, so that 5 beside 0 is not 50.
fn run_together<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    let mut joined = String::new();
    for text in texts {
        for word in nfc(text).split_whitespace().filter(|word| !SEPARATORS.contains(word)) {
            if joined.ends_with(char::is_numeric) && word.starts_with(char::is_numeric) {
                joined.push(' ');
            }
            joined.extend(word.chars().flat_map(char::to_lowercase));
        }
    }
    joined
}

/// One search for the nodes that hold a text.
pub(in crate::browser) struct Search {
    folded: String,
    bare: String,
    pub matches: usize,
    /// The keys of the controls that are near a match, and would be kept if their row held it.
    pub neighbours: Vec<(NodeId, u64)>,
}

impl Search {
    pub(in crate::browser) fn new(text: &str) -> Self {
        Self { folded: folded(text), bare: bare(text), matches: 0, neighbours: Vec::new() }
    }

    /// The nodes that hold the text, with their ancestors and the rest of their rows.
    pub(in crate::browser) fn among(&mut self, siblings: &[Node]) -> Vec<Node> {
        let mut kept = BTreeMap::new();
        for (index, node) in siblings.iter().enumerate() {
            let children = self.among(&node.children);
            let holds = self.is_in(node);
            let span = if holds { 1 } else { self.span(&siblings[index..]) };
            self.matches += usize::from(span > 0);
            if span == 0 && children.is_empty() {
                continue;
            }
            let small_row = matches!(node.role, Role::ListItem | Role::Row)
                && node.descendants().nth(MAX_ROW_NODES).is_none();
            kept.insert(index, if small_row { node.clone() } else { self.excerpt(node, children) });
            kept.extend((index + 1..index + span).map(|next| (next, siblings[next].clone())));
            let reach = if holds { index.saturating_sub(ROW_REACH.0)..index + ROW_REACH.1 + 1 } else { 0..0 };
            for (at, near) in reach.filter_map(|at| Some((at, siblings.get(at)?))) {
                if near.is_control()
                    && (near.role != Role::Link || node.role == Role::Text)
                    && self.is_in_row(near)
                {
                    kept.entry(at).or_insert_with(|| near.clone());
                }
            }
        }
        kept.into_values().collect()
    }

    fn is_in(&self, node: &Node) -> bool {
        let name_holds = match node.role {
            Role::Text => folded(&node.name).contains(&self.folded),
            _ => bare(&node.name).contains(&self.bare),
        };
        let others = [&node.value, &node.icon, &node.error];
        name_holds || others.into_iter().flatten().any(|text| folded(text).contains(&self.folded))
    }

    fn is_in_row(&mut self, control: &Node) -> bool {
        self.neighbours.push((control.source.id, control.source.key));
        control.row.is_some()
            && control.source.row_words.as_ref().is_some_and(|row| bare(row).contains(&self.bare))
    }

    /// How many siblings a match covers that starts in the first and runs on, across a link for example.
    fn span(&self, siblings: &[Node]) -> usize {
        let [first, _, ..] = siblings else { return 0 };
        if self.bare == self.folded {
            return 0;
        }
        let own = bare(&first.name);
        let mut joined =
            own[own.ceil_char_boundary(own.len().saturating_sub(self.bare.len() - 1))..].to_owned();
        let tail = joined.len();
        for (count, next) in siblings.iter().enumerate().take(MAX_SPAN).skip(1) {
            joined += &bare(&next.name);
            if let Some(at) = joined.find(&self.bare) {
                return if at < tail { count + 1 } else { 0 };
            }
        }
        0
    }

    /// The node with only the children that were kept and, if it is a text, the words around the match.
    fn excerpt(&self, node: &Node, children: Vec<Node>) -> Node {
        let mut node = node.with_children(children);
        node.source.inline = false;
        if node.role != Role::Text {
            return node;
        }
        let chars: Vec<char> = node.name.chars().collect();
        // One character for each, so that places agree.
        let lower = |c: char| if c.is_whitespace() { ' ' } else { c.to_lowercase().next().unwrap_or(c) };
        let text: String = chars.iter().copied().map(lower).collect();
        let Some(at) = text.find(&self.folded).map(|at| text[..at].chars().count()) else { return node };
        let last = text.rfind(&self.folded).map_or(at, |last| text[..last].chars().count());
        let start = at.saturating_sub(MATCH_CONTEXT);
        let end = chars.len().min(last + self.folded.chars().count() + MATCH_CONTEXT);
        let mark = |cut: bool| cut.then_some('…');
        node.name = mark(start > 0)
            .into_iter()
            .chain(chars[start..end].iter().copied())
            .chain(mark(end < chars.len()))
            .collect();
        node
    }
}

/// A heading, and what follows it as far as the next of its rank.
pub(in crate::browser) fn section(nodes: Vec<Node>, heading: NodeId) -> Vec<Node> {
    struct Cut {
        heading: NodeId,
        /// Set once the heading has been passed.
        level: Option<u8>,
        ended: bool,
    }
    fn take(nodes: Vec<Node>, cut: &mut Cut) -> Vec<Node> {
        let mut kept = Vec::new();
        for mut node in nodes {
            match (cut.level, node.source.level) {
                (None, Some(level)) if node.source.id == cut.heading => cut.level = Some(level),
                (Some(own), Some(level)) if level <= own => cut.ended = true,
                _ => {}
            }
            if cut.ended {
                break;
            }
            let inside = cut.level.is_some();
            let children = take(std::mem::take(&mut node.children), cut);
            if inside { kept.push(Node { children, ..node }) } else { kept.extend(children) }
        }
        kept
    }
    take(nodes, &mut Cut { heading, level: None, ended: false })
}
