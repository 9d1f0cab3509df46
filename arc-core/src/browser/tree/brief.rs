//! Descriptions that are short enough for a report.

use std::num::NonZeroUsize;

use super::description::Description;
use super::node::Node;
use super::page_tree::Tree;

/// The least that a description must keep of a text that it cuts.
const KEPT_CHARS: usize = 60;

impl Tree {
    /// As [`describe`](Self::describe), with a long name cut short.
    pub(in crate::browser) fn describe_briefly(&self, node: &Node) -> Option<Description> {
        let whole = self.describe(node)?;
        let mut brief = whole.clone();
        brief.0.name = brief.0.name.map(|name| crate::text::shorten(&name, KEPT_CHARS));
        brief.0.position = None;
        let found = self.matching(&brief);
        let Some(index) = found.iter().position(|other| other.source.id == node.source.id) else {
            return Some(whole);
        };
        brief.0.position = NonZeroUsize::new(index + 1).filter(|_| found.len() > 1);
        Some(brief)
    }
}
