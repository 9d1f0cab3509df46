//! A page as a tree of typed nodes. Its text, descriptions, searches and changes are functions over those nodes.

mod brief;
pub(super) mod changes;
mod description;
mod line;
mod locator;
pub(super) mod matching;
pub(super) mod node;
mod page_tree;
#[cfg(test)]
mod properties;
mod reference;
mod role;
pub(super) mod search;

pub use description::{Description, ParseError};
pub use line::{Change, Line, LineId};
pub use locator::Locator;
pub use node::{Bounds, Node, RowCount};
pub use page_tree::{Cover, Tree};
pub use reference::Ref;
pub use role::{NodeState, Role};
