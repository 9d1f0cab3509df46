//! From a ref to a description that means the same node in another browser.

use super::records::Need;
use super::state::Page;
use crate::browser::{Description, Node, Ref, Result, Role, Tree};

impl Page {
    /// A description that matches this ref's node and no other, as [`Tree::describe`](crate::browser::Tree::describe)
    /// gives it. `None` if there is no such description. It ends no refs.
    pub async fn describe(&mut self, reference: Ref) -> Result<Option<Description>> {
        let id = self.resolve(reference)?.id;
        let is_it = |node: &&Node| node.source.id == id && !node.source.wrapper;
        // Most refs are of a node with no twin in a page that was shown whole, which then need not be read again.
        if let Some(tree) = &self.memory.short_page
            && let Some(node) = tree.iter().find(is_it).filter(|node| is_unique(tree, node))
        {
            return Ok(tree.describe(node));
        }
        let mut tree = self.read_all().await?;
        let Some((role, name)) = tree.iter().find(is_it).map(|node| (node.role, node.name.clone())) else {
            return Ok(None);
        };
        // Rows are slow to work out, and only a node that is alike could be taken for this one.
        self.add_details(&mut tree.nodes, Need::Row, |node| node.role == role && node.name == name).await?;
        Ok(tree.iter().find(is_it).and_then(|node| tree.describe(node)))
    }
}

/// Whether a node's own line tells it from all others. A tree that is shown leaves out some list items, and has the
/// row of a node only if it has its handle.
fn is_unique(tree: &Tree, node: &Node) -> bool {
    let alike = tree.iter().filter(|other| other.role == node.role && other.name == node.name);
    node.role != Role::ListItem && node.source.handle.is_some() && alike.count() == 1
}
