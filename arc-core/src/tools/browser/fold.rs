//! Folding the parts of a page that are as on the page before, such as a header or a sidebar.

use std::collections::HashMap;

use crate::browser::{Line, Node, NodeState, Role, quoted};

/// Fewer lines cost little more than the remark that would stand for them.
const MIN_FOLDED: usize = 3;
/// How many places with the same line are tried as the start of a part.
const MAX_STARTS: usize = 8;
const LABEL_CHARS: usize = 20;

/// Lines that the agent has seen on the page before.
#[derive(Debug)]
pub(super) struct Fold {
    pub start: usize,
    pub len: usize,
    /// They are one node and what is in it, rather than several siblings.
    pub one_part: bool,
}

impl Fold {
    /// What stands for the lines.
    pub(super) fn line(&self, lines: &[Line]) -> String {
        let folded = &lines[self.start..self.start + self.len];
        if self.one_part && !folded[0].node.name.is_empty() {
            return format!("{} [as before]", folded[0]);
        }
        let named = || folded.iter().map(|line| &line.node.name).filter(|name| !name.is_empty());
        let label = |name: Option<&String>| label(name.map_or("", |name| name));
        let span = format!("{} to {}", label(named().next()), label(named().next_back()));
        if self.one_part {
            return format!("{} [as before: {span}]", folded[0]);
        }
        format!("{}[as before: {span}]", "  ".repeat(folded[0].depth))
    }
}

/// The first words of a name.
fn label(name: &str) -> String {
    let start: String = name.chars().take(LABEL_CHARS + 1).collect();
    let last_gap = start.rfind(' ').filter(|_| start.chars().count() > LABEL_CHARS);
    quoted(name, last_gap.map_or(LABEL_CHARS, |gap| start[..gap].chars().count()))
}

/// The depth and text of each line, without what changes from one page to the next by itself.
pub(super) fn as_seen(lines: &[Line]) -> Vec<(usize, String)> {
    let text = |node: &Node| {
        let mut node = node.clone();
        (node.reference, node.row) = (None, None);
        node.states.retain(|state| *state != NodeState::Focused);
        node.to_string()
    };
    lines.iter().map(|line| (line.depth, text(&line.node))).collect()
}

/// The runs of whole nodes that `earlier` has too, in order.
pub(super) fn find(lines: &[Line], earlier: &[(usize, String)]) -> Vec<Fold> {
    let now = as_seen(lines);
    let mut places: HashMap<_, Vec<_>> = HashMap::new();
    earlier.iter().enumerate().for_each(|(at, line)| places.entry(line).or_default().push(at));
    let (mut folds, mut start) = (Vec::new(), 0);
    while start < now.len() {
        // A message that comes a second time is news again.
        let is_message = |line: &Line| matches!(line.node.role, Role::Alert | Role::Status);
        let starts = places.get(&now[start]).into_iter().flatten().take(MAX_STARTS);
        let shared = |&at: &usize| {
            shared_nodes(&now[start..], &earlier[at..], |index| is_message(&lines[start + index]))
        };
        let len = starts.map(shared).max().unwrap_or_default();
        let inside = now[start + 1..].iter().take_while(|(depth, _)| *depth > now[start].0);
        // Which rows a search or a filter has left is the news, so only a header is folded without its table.
        let is_row = matches!(lines[start].node.role, Role::Row | Role::ListItem | Role::Article);
        start += if is_row {
            let own = 1 + inside.count();
            if len >= own && own >= MIN_FOLDED && is_header(&lines[..=start], lines.get(start + own)) {
                folds.push(Fold { start, len: own, one_part: true });
            }
            own
        } else if len >= MIN_FOLDED {
            folds.push(Fold { start, len, one_part: inside.take(len).count() == len - 1 });
            len
        } else {
            1
        };
    }
    folds
}

/// Whether the last of these lines is the first row of a table that has more.
fn is_header(lines: &[Line], next: Option<&Line>) -> bool {
    matches!(lines, [.., table, row] if matches!(table.node.role, Role::Table | Role::Grid)
        && table.depth < row.depth
        && next.is_some_and(|next| next.depth == row.depth))
}

/// How many lines both start with, counting only siblings that are the same to their last descendant.
fn shared_nodes(
    now: &[(usize, String)],
    earlier: &[(usize, String)],
    stops: impl Fn(usize) -> bool,
) -> usize {
    let depth = now[0].0;
    let same =
        now.iter().zip(earlier).enumerate().take_while(|(at, (a, b))| a == b && a.0 >= depth && !stops(*at));
    let ends_node = |lines: &[(usize, String)], len: usize| lines.get(len).is_none_or(|next| next.0 <= depth);
    (1..=same.count()).rfind(|&len| ends_node(now, len) && ends_node(earlier, len)).unwrap_or_default()
}
