//! The lines that were added and removed between two readings of a page.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use gix_imara_diff::{Algorithm, Diff, InternedInput};

use super::line::{Change, Line, push_lines, push_own_lines};
use super::node::{Node, NodeId, preorder};
use super::role::{NodeState, Role};

/// How many of the nodes that have come are tried as the successor of one that has gone.
const PAIRING_REACH: usize = 16;
const MAX_PLACE_CHARS: usize = 60;

/// A node, with hashes by which it is compared.
struct Hashed<'a> {
    node: &'a Node,
    /// Of its own line.
    line: u64,
    /// Of its line and of all that is in it.
    whole: u64,
    children: Vec<Hashed<'a>>,
}

/// The changes, under the ancestors that place them. `expected` nodes may gain the focus unremarked.
pub(in crate::browser) fn changes(before: &[Node], after: &[Node], expected: &[NodeId]) -> Vec<Line> {
    // A row is what the nodes beside a control say, and they show their own changes.
    let rows: HashMap<_, _> = preorder(after).map(|node| (node.source.id, &node.row)).collect();
    let focused: HashSet<_> =
        preorder(before).filter(|node| node.is(NodeState::Focused)).map(|node| node.source.id).collect();
    let old = hashed(before, &|node| (rows.get(&node.source.id).copied().unwrap_or(&node.row), false));
    let gains_focus = |node: &Node| {
        node.is(NodeState::Focused)
            && !focused.contains(&node.source.id)
            && !expected.contains(&node.source.id)
    };
    let new = hashed(after, &|node| (&node.row, gains_focus(node)));
    let mut lines = Vec::new();
    compare(&old, &new, 0, &mut lines);
    lines
}

/// `context` gives the row by which a node is compared, and whether it has just gained the focus.
fn hashed<'a>(
    nodes: &'a [Node],
    context: &dyn Fn(&'a Node) -> (&'a Option<String>, bool),
) -> Vec<Hashed<'a>> {
    let hash = |node: &'a Node| {
        let mut hasher = DefaultHasher::new();
        (node.role, &node.name, &node.value, &node.icon, &node.error, node.rows, context(node))
            .hash(&mut hasher);
        node.states
            .iter()
            .filter(|state| **state != NodeState::Focused)
            .for_each(|state| state.hash(&mut hasher));
        node.options().for_each(|option| option.name.hash(&mut hasher));
        let (line, children) = (hasher.finish(), hashed(node.below(), context));
        children.iter().for_each(|child| child.whole.hash(&mut hasher));
        Hashed { node, line, whole: hasher.finish(), children }
    };
    nodes.iter().map(hash).collect()
}

fn compare(old: &[Hashed], new: &[Hashed], depth: usize, lines: &mut Vec<Line>) {
    let mut input = InternedInput::default();
    input.update_before(old.iter().map(|node| node.whole));
    input.update_after(new.iter().map(|node| node.whole));
    for hunk in Diff::compute(Algorithm::Myers, &input).hunks() {
        let gone = &old[hunk.before.start as usize..hunk.before.end as usize];
        let come = &new[hunk.after.start as usize..hunk.after.end as usize];
        replace(gone, come, depth, lines);
    }
}

/// Lists a run of nodes that another has replaced, looking into those that have only changed.
fn replace(gone: &[Hashed], mut come: &[Hashed], depth: usize, lines: &mut Vec<Line>) {
    let push = |node: &Hashed, change, lines: &mut Vec<Line>| {
        push_lines(std::slice::from_ref(node.node), depth, Some(change), lines);
    };
    for (index, old) in gone.iter().enumerate() {
        let rivals = &gone[index + 1..gone.len().min(index + PAIRING_REACH)];
        let is_best = |new: &Hashed| {
            let own = kinship(old, new);
            own > 0 && rivals.iter().all(|rival| kinship(rival, new) <= own)
        };
        let Some(at) = come.iter().take(PAIRING_REACH).position(is_best) else {
            push(old, Change::Removed, lines);
            continue;
        };
        come[..at].iter().for_each(|new| push(new, Change::Added, lines));
        update(old, &come[at], depth, lines);
        come = &come[at + 1..];
    }
    come.iter().for_each(|new| push(new, Change::Added, lines));
}

/// How much speaks for one node being what has become of another. Zero if nothing does.
fn kinship(old: &Hashed, new: &Hashed) -> usize {
    if old.node.role != new.node.role {
        return 0;
    }
    if old.node.source.id == new.node.source.id {
        return usize::MAX;
    }
    let own: HashSet<_> = old.children.iter().map(|child| child.whole).collect();
    let shared = new.children.iter().filter(|child| own.contains(&child.whole)).count();
    let named_alike = !old.node.name.is_empty() && old.node.name == new.node.name;
    if old.line == new.line || named_alike { shared + usize::from(named_alike) } else { 0 }
}

fn update(old: &Hashed, new: &Hashed, depth: usize, lines: &mut Vec<Line>) {
    if new.node.source.wrapper {
        return compare(&old.children, &new.children, depth, lines);
    }
    if new.node.role == Role::Row && is_rewritten(old, new) {
        push_lines(std::slice::from_ref(old.node), depth, Some(Change::Removed), lines);
        return push_lines(std::slice::from_ref(new.node), depth, Some(Change::Added), lines);
    }
    if old.line != new.line {
        let mut gone = Vec::new();
        push_own_lines(old.node, depth, Some(Change::Removed), &mut gone);
        let only_focus = new.node.is(NodeState::Focused) && is_same_but_for_focus(old.node, new.node);
        lines.extend(gone.into_iter().filter(|_| !only_focus));
        push_own_lines(new.node, depth, Some(Change::Added), lines);
        return compare(&old.children, &new.children, depth + 1, lines);
    }
    let start = lines.len();
    lines.push(ancestor(old, new, depth));
    compare(&old.children, &new.children, depth + 1, lines);
    if lines.len() == start + 1 {
        lines.pop();
    }
}

/// Whether several of a row's cells say something else. Only the whole row then shows which column each is in.
fn is_rewritten(old: &Hashed, new: &Hashed) -> bool {
    old.children.iter().zip(&new.children).filter(|(was, is)| was.node.name != is.node.name).count() > 1
}

fn is_same_but_for_focus(old: &Node, new: &Node) -> bool {
    let states = |node: &Node| {
        node.states.iter().copied().filter(|state| *state != NodeState::Focused).collect::<Vec<_>>()
    };
    (&old.name, &old.value, &old.icon, &old.error) == (&new.name, &new.value, &new.icon, &new.error)
        && states(old) == states(new)
}

/// A row has no name to place a change by, so it is given the first of its texts that has stayed.
fn ancestor(old: &Hashed, new: &Hashed, depth: usize) -> Line {
    let mut node = Node::new(new.node.role, &new.node.name);
    node.source.id = new.node.source.id;
    if node.name.is_empty() && matches!(node.role, Role::Row | Role::ListItem | Role::Article) {
        let stayed =
            new.children.iter().filter(|child| old.children.iter().any(|was| was.line == child.line));
        let mut texts =
            stayed.map(|child| child.node).filter(|child| !child.name.is_empty() && child.row.is_none());
        node.row = texts.next().map(|child| first_words(&child.name));
    }
    Line::new(&node, depth, Some(Change::Ancestor))
}

fn first_words(text: &str) -> String {
    let mut chars = 0;
    let fits = |word: &&str| {
        let first = chars == 0;
        chars += word.chars().count() + 1;
        first || chars <= MAX_PLACE_CHARS
    };
    text.split_whitespace().take_while(fits).collect::<Vec<_>>().join(" ")
}
