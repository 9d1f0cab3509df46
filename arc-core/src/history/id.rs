//! Commits as the points of a graph.

use std::fmt;
use std::sync::Arc;

use gix::ObjectId;

/// Enough to tell apart the commits of any real history.
const SHORT_DIGITS: usize = 10;

/// HEAD, or a commit that it descends from. `Display` gives the first ten digits of its hash.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CommitId(pub(super) ObjectId);

/// What a walk needs of a commit.
#[derive(Debug, Clone)]
pub(super) struct Node {
    pub id: CommitId,
    pub tree: ObjectId,
    pub parents: Arc<[CommitId]>,
    /// When it was committed, which is what Git orders by.
    pub time: i64,
    /// Whether it has parents that this shallow clone lacks. They are not in `parents`.
    pub shallow: bool,
}

impl CommitId {
    /// The full hash, in hexadecimal.
    pub fn to_hex(self) -> String {
        self.0.to_string()
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_hex_with_len(SHORT_DIGITS).fmt(f)
    }
}
