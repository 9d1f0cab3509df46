//! Which nodes a description means, and which description means a node.

use std::num::NonZeroUsize;

use super::description::{Description, Parts};
use super::line::{MAX_NAME, pieces};
use super::node::{Node, preorder};
use super::role::{NodeState, Role};
use crate::text::nfc;

/// Arc cuts no text to fewer characters, so an ellipsis after fewer is the page's own.
const MIN_CUT_CHARS: usize = 60;
const COMPARED_CHARS: usize = 60;
/// How alike a name must be to the one that was given to count as near it.
const NEAR_FROM: f64 = 0.75;

/// A node, and the nodes around it from the outermost.
#[derive(Debug, Clone)]
pub(in crate::browser) struct Placed<'a> {
    pub node: &'a Node,
    pub ancestors: Vec<&'a Node>,
}

impl Description {
    /// Whether a node has all that this says of the node itself, which is all but its row and position.
    pub fn fits(&self, node: &Node) -> bool {
        let Parts { role, name, states, icon, value, error, options, .. } = &*self.0;
        let holds = |given: &Option<String>, own: &Option<String>| {
            given.as_ref().is_none_or(|given| is_text(given, own.as_deref().unwrap_or_default()))
        };
        // What has no line, or cannot be seen, is never taken for something that shows.
        let has_line = !node.source.inline && !node.source.wrapper;
        role.map_or(has_line, |role| role == node.role)
            && (!node.is(NodeState::Transparent) || states.contains(&NodeState::Transparent))
            && states.iter().all(|state| node.is(*state))
            && name
                .as_ref()
                .is_none_or(|name| is_text(name, &node.name) || (role.is_none() && is_in_value(name, node)))
            && holds(value, &node.value)
            && (value.is_none() || !node.is(NodeState::Password))
            && holds(error, &node.error)
            && icon.as_ref().is_none_or(|part| node.icon.as_ref().is_some_and(|icon| is_in_icon(part, icon)))
            && options.iter().all(|given| node.options().any(|option| is_text(given, &option.name)))
    }

    /// Whether matching needs to know the nodes' rows.
    pub(in crate::browser) fn names_a_row(&self) -> bool {
        !self.0.within.is_empty()
    }

    fn lies_within(&self, node: &Node, ancestors: &[&Node]) -> bool {
        self.0.within.iter().all(|given| {
            let row = [&node.row, &node.source.row_label, &node.source.row_words];
            let around = |outer: &&Node| outer.role != Role::Row && is_text(given, &outer.name);
            row.into_iter().flatten().any(|row| has_words(row, given) || is_text(given, row))
                || ancestors.iter().any(around)
        })
    }
}

/// The nodes that a description means, in the order of the page.
pub(in crate::browser) fn matching<'a>(nodes: &'a [Node], description: &Description) -> Vec<Placed<'a>> {
    let mut found = innermost(nodes, &|node, ancestors| {
        description.fits(node) && description.lies_within(node, ancestors)
    });
    match description.0.position {
        Some(position) => found.drain(..).skip(position.get() - 1).take(1).collect(),
        None => found,
    }
}

fn innermost<'a>(nodes: &'a [Node], test: &dyn Fn(&Node, &[&Node]) -> bool) -> Vec<Placed<'a>> {
    fn search<'a>(
        nodes: &'a [Node],
        test: &dyn Fn(&Node, &[&Node]) -> bool,
        ancestors: &mut Vec<&'a Node>,
        found: &mut Vec<Placed<'a>>,
    ) {
        for node in nodes {
            let before = found.len();
            ancestors.push(node);
            search(&node.children, test, ancestors, found);
            ancestors.pop();
            if found.len() == before && test(node, ancestors) {
                found.push(Placed { node, ancestors: ancestors.clone() });
            }
        }
    }
    let mut found = Vec::new();
    search(nodes, test, &mut Vec::new(), &mut found);
    found
}

/// The nodes that come closest to a description that matches none, the closest first.
pub(in crate::browser) fn nearest<'a>(
    nodes: &'a [Node],
    description: &Description,
    count: usize,
) -> Vec<&'a Node> {
    let Parts { role, name, icon, value, states, within, .. } = &*description.0;
    let start =
        |text: &str| text.chars().take(COMPARED_CHARS).flat_map(char::to_lowercase).collect::<String>();
    let sought = name
        .as_ref()
        .or(icon.as_ref())
        .or(value.as_ref())
        .map(|text| start(text))
        .filter(|text| !text.is_empty());
    let likeness = |sought: &str, text: &str| match text.to_lowercase() {
        text if text == sought => 1.2,
        text if text.contains(sought) => 1.0,
        text => Some(strsim::jaro_winkler(sought, &start(&text)))
            .filter(|alike| *alike >= NEAR_FROM)
            .unwrap_or(0.0),
    };
    let score = |node: &Node| {
        let texts = [Some(&node.name), node.icon.as_ref(), node.value.as_ref()].into_iter().flatten();
        let named = sought
            .as_ref()
            .map_or(0.0, |sought| texts.map(|text| likeness(sought, text)).fold(0.0, f64::max));
        let row = node.source.row_label.as_deref().unwrap_or_default();
        let placed: f64 = within.iter().map(|given| likeness(&start(given), row)).sum();
        let held = states.iter().filter(|state| node.is(**state)).count();
        2.0 * named + placed + f64::from(u8::from(*role == Some(node.role))) + 0.1 * held as f64
    };
    let has_line =
        |node: &&Node| !node.source.wrapper && (!node.source.inline || *role == Some(Role::Option));
    let mut scored: Vec<_> = preorder(nodes)
        .filter(has_line)
        .map(|node| (score(node), node))
        .filter(|(score, _)| *score > 0.0)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(count).map(|(_, node)| node).collect()
}

/// The description with the fewest passing details that means this node and no other.
pub(super) fn describe(nodes: &[Node], node: &Node) -> Option<Description> {
    let is_it = |other: &Node| (other.source.id, other.role) == (node.source.id, node.role);
    let Placed { node, ancestors } = innermost(nodes, &|other, _| is_it(other)).pop()?;
    let plain = Parts {
        role: Some(node.role),
        name: (!node.name.is_empty() || (node.is_control() && node.icon.is_none()))
            .then(|| node.name.clone()),
        icon: node.icon.clone(),
        states: node.states.iter().copied().filter(|state| *state == NodeState::Transparent).collect(),
        ..Parts::default()
    };
    // A row that the line shows is kept even if the node is alone now, since it was not always.
    let shown: Vec<_> = node.row.iter().cloned().collect();
    let row: Vec<_> = node.source.row_label.iter().cloned().collect();
    let parts = ancestors.iter().rev().filter(|outer| outer.role != Role::Row && !outer.name.is_empty());
    let in_parts = parts.flat_map(|outer| {
        [&shown, &row].map(|row| [row.as_slice(), std::slice::from_ref(&outer.name)].concat())
    });
    let mut narrowest: Option<(Description, usize, usize)> = None;
    for within in [shown.clone(), row.clone()].into_iter().chain(in_parts) {
        let description = Description(Box::new(Parts { within, ..plain.clone() }));
        let found = matching(nodes, &description);
        let Some(index) = found.iter().position(|other| is_it(other.node)) else { continue };
        if found.len() == 1 {
            return Some(description);
        }
        if narrowest.as_ref().is_none_or(|(_, _, count)| found.len() < *count) {
            narrowest = Some((description, index, found.len()));
        }
    }
    let (mut description, index, _) = narrowest?;
    description.0.position = NonZeroUsize::new(index + 1);
    Some(description)
}

/// Whether `given` is the whole of a text, or what a line shows of a long one.
fn is_text(given: &str, text: &str) -> bool {
    let same = |text: &str| nfc(given).split_whitespace().eq(nfc(text).split_whitespace());
    same(text) || is_cut_from(given, text) || (text.len() > MAX_NAME && pieces(text).any(same))
}

fn is_cut_from(given: &str, text: &str) -> bool {
    let (start, end) = (given.strip_prefix('…'), given.strip_suffix('…'));
    let long = |kept: &&str| kept.chars().count() >= MIN_CUT_CHARS && kept.len() < text.len();
    end.filter(long).is_some_and(|kept| text.starts_with(kept))
        || start.filter(long).is_some_and(|kept| text.ends_with(kept))
        || start.and_then(|rest| rest.strip_suffix('…')).filter(long).is_some_and(|kept| text.contains(kept))
}

/// A long value is shown as text under its field.
fn is_in_value(given: &str, node: &Node) -> bool {
    node.value.as_ref().is_some_and(|value| value.chars().nth(MAX_NAME).is_some() && is_text(given, value))
}

fn is_in_icon(part: &str, icon: &str) -> bool {
    icon.to_lowercase().contains(&part.to_lowercase()) || is_cut_from(part, icon)
}

/// Whether a row has these words in this order. Only white space divides words, so that `ada` is
/// not taken for `ada@example.invalid`, nor `3` for `3.5` or `-3`.
fn has_words(row: &str, given: &str) -> bool {
    fn words(text: &str) -> Vec<&str> {
        let bare = text.split_whitespace().map(|word| {
            let opened = word.trim_start_matches(['(', '[', '"', '\'', '“', '‘', '«']);
            let bare =
                opened.trim_end_matches([')', ']', '"', '\'', '”', '’', '»', '.', ',', ':', ';', '!', '?']);
            if bare.is_empty() { word } else { bare }
        });
        // The bars of a row's line stand between its cells, and are not in the page.
        bare.filter(|word| *word != "|").collect()
    }
    let (row, given) = (nfc(row), nfc(given));
    let (row, given) = (words(&row), words(&given));
    !given.is_empty() && row.windows(given.len()).any(|window| window == given)
}
