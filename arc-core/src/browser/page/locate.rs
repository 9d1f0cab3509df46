//! Finding the one node that a ref or a description means.

use std::collections::HashSet;
use std::time::Duration;

use tokio::time::Instant;

use super::memory::{Element, Handle};
use super::records::{Need, Request};
use super::refs::key_of;
use super::state::Page;
use crate::browser::tree::matching::{Placed, matching, nearest};
use crate::browser::tree::{Description, Locator, Node, Role, Tree};
use crate::browser::{Error, Result};
use crate::text;

/// How long a description waits for a node to match it.
const LOCATE_TIMEOUT: Duration = Duration::from_secs(2);
const LOCATE_POLL: Duration = Duration::from_millis(50);
const MAX_LISTED: usize = 20;
const MAX_NEAREST: usize = 5;
const MAX_LISTED_CHARS: usize = 300;
const MAX_LOCATED: usize = 200;

/// The nodes that a locator matches at one moment.
#[derive(Debug, Default)]
pub(super) struct Matches {
    pub count: usize,
    /// The lines of the first of them or, if there is none, the nearest lines.
    pub lines: Vec<String>,
}

impl Page {
    /// The element to act on. A ref gives it at once, and a description waits for it. It ends no refs.
    pub(super) async fn locate(&mut self, locator: &Locator) -> Result<Element> {
        let element = self.find_element(locator).await?;
        if self.memory.located.len() < MAX_LOCATED {
            self.memory.located.push(element.handle.id);
        }
        Ok(element)
    }

    /// The same, for looking at it.
    pub(super) async fn find_element(&mut self, locator: &Locator) -> Result<Element> {
        let handle = match locator {
            Locator::Ref(reference) => self.resolve(*reference)?,
            Locator::Description(description) => self.wait_for_one(description).await?,
        };
        Ok(Element { handle, label: text::inline(&locator.to_string(), MAX_LISTED_CHARS) })
    }

    /// One look at what a locator matches, with no wait.
    pub(super) async fn count(&mut self, locator: &Locator) -> Result<Matches> {
        let description = match locator {
            Locator::Description(description) => description,
            Locator::Ref(reference) => {
                let id = self.resolve(*reference)?.id;
                let tree = self.read_all().await?;
                let lines: Vec<_> =
                    tree.iter().filter(|node| node.source.id == id).take(1).map(listed).collect();
                return Ok(Matches { count: lines.len(), lines });
            }
        };
        let mut tree = self.read_for(description, description.names_a_row().then_some(Need::Row)).await?;
        let found = matching(&tree.nodes, description);
        if found.is_empty() {
            return Ok(Matches { count: 0, lines: self.nearest_lines(&mut tree, description).await });
        }
        let lines = found.iter().take(MAX_LISTED).map(|found| listed(&placed(found))).collect();
        Ok(Matches { count: found.len(), lines })
    }

    /// Whether the page shows a text now.
    pub(super) async fn shows(&mut self, text: &str, with_values: bool) -> Result<bool> {
        let tree = self.read_page(Request::default(), None).await?.tree;
        let found = if with_values { tree.contains(text) } else { tree.shows(text) };
        // What was not read may hold it.
        if !found && tree.timed_out { Err(Error::PageTooLarge) } else { Ok(found) }
    }

    async fn wait_for_one(&mut self, description: &Description) -> Result<Handle> {
        let deadline = Instant::now() + LOCATE_TIMEOUT;
        loop {
            let began = Instant::now();
            let mut tree = self.read_for(description, Some(Need::Target)).await?;
            match matching(&tree.nodes, description).as_slice() {
                [] => {}
                [Placed { node, .. }] => {
                    let number = node.source.handle.ok_or(Error::Interrupted)?;
                    return Ok(Handle { id: node.source.id, number });
                }
                // Waiting for all but one to go would be to choose by chance.
                several => return Err(self.ambiguous(description, several)),
            }
            if began >= deadline || Instant::now() >= deadline + LOCATE_TIMEOUT {
                let nearest = self.nearest_lines(&mut tree, description).await;
                return Err(Error::NoMatch { description: description.clone(), nearest });
            }
            // A large page is left at least half of the time for its own work.
            let next = deadline.min(Instant::now() + LOCATE_POLL.max(began.elapsed()));
            self.connection.wait_until(next, |state| state.dialog()).await?;
        }
    }

    /// The whole page, with as much as is needed of the nodes that might match.
    async fn read_for(&mut self, description: &Description, need: Option<Need>) -> Result<Tree> {
        let mut tries = 0..3;
        loop {
            let mut tree = self.read_all().await?;
            let Some(need) = need else { return Ok(tree) };
            match self.add_details(&mut tree.nodes, need, |node| description.fits(node)).await {
                Err(Error::Interrupted | Error::Rejected(_)) if tries.next().is_some() => {}
                outcome => return outcome.map(|()| tree),
            }
        }
    }

    pub(super) async fn read_all(&mut self) -> Result<Tree> {
        let tree = self.read_page(Request { wrappers: true, ..Request::default() }, None).await?.tree;
        // What was not read may hold another match.
        if tree.timed_out { Err(Error::PageTooLarge) } else { Ok(tree) }
    }

    async fn nearest_lines(&mut self, tree: &mut Tree, description: &Description) -> Vec<String> {
        let near: HashSet<_> =
            nearest(&tree.nodes, description, MAX_NEAREST).into_iter().map(key_of).collect();
        // The lines are worth giving even if their rows can no longer be had.
        let _ = self.add_details(&mut tree.nodes, Need::Row, |node| near.contains(&key_of(node))).await;
        let line = |node: &Node| {
            let row = node
                .row
                .clone()
                .or_else(|| node.source.row_label.clone().filter(|_| description.names_a_row()));
            listed(&Node { row, ..node.with_children(Vec::new()) })
        };
        nearest(&tree.nodes, description, MAX_NEAREST).into_iter().map(line).collect()
    }

    fn ambiguous(&mut self, description: &Description, found: &[Placed]) -> Error {
        self.join_snapshot();
        let line = |found| {
            let mut node = placed(found);
            self.force_ref(&mut node);
            listed(&node)
        };
        let lines = found.iter().take(MAX_LISTED).map(line).collect();
        Error::Ambiguous { description: description.clone(), count: found.len(), lines }
    }
}

/// A node with what tells it from others like it: its row, or else the name of what is around it.
fn placed(Placed { node, ancestors }: &Placed) -> Node {
    let around = ancestors.iter().rev().find(|outer| outer.role != Role::Row && !outer.name.is_empty());
    let row = node.source.row_label.clone().or_else(|| around.map(|outer| outer.name.clone()));
    Node { row, ..node.with_children(Vec::new()) }
}

fn listed(node: &Node) -> String {
    text::inline(&node.to_string(), 2 * MAX_LISTED_CHARS)
}
