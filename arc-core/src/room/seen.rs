//! What an agent has been shown of its page, so that the next reply can go on from there.

use std::collections::VecDeque;

use crate::browser::{Line, Tree};

/// The page's reader keeps as many.
const MAX_LISTINGS: usize = 8;

/// The lines that replies take from, in the order in which they do.
#[derive(Debug)]
pub(crate) struct Listing {
    pub id: u64,
    /// The reading that they came from.
    pub tree: Tree,
    pub lines: Vec<Line>,
    pub boxes: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Seen {
    /// Those that did not fit one reply.
    listings: VecDeque<Listing>,
    /// The depth and text of each line of the page as the agent knows it, without refs.
    pub page: Vec<(usize, String)>,
    /// That of the address in the last reply.
    pub origin: String,
}

impl Seen {
    pub(crate) fn keep(&mut self, listing: Listing) {
        self.listings.truncate(MAX_LISTINGS - 1);
        self.listings.push_front(listing);
    }

    pub(crate) fn take(&mut self, id: u64) -> Option<Listing> {
        self.listings.remove(self.listings.iter().position(|listing| listing.id == id)?)
    }

    pub(crate) fn retain(&mut self, mut current: impl FnMut(&Tree) -> bool) {
        self.listings.retain(|listing| current(&listing.tree));
    }
}
