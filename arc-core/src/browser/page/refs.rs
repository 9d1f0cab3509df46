//! Refs, and the snapshot for whose length they work.

use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::Ordering;

use super::state::Page;
use crate::browser::{Error, Result};
use crate::text;

/// A snapshot that has grown to this many refs ends, and the next tree starts another.
const MAX_REFS: usize = 200_000;

/// A name for one node, such as `@e12`, that lasts until the next action or navigation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ref(u64);

/// The page script's name for a node.
pub(super) type Handle = u64;

#[derive(Debug, Default)]
pub(super) struct RefTable {
    /// The tab's count of navigations when it began.
    navigations: u64,
    names: HashMap<Handle, Ref>,
    shown: HashMap<Ref, Handle>,
    /// A cursor into an earlier listing than this one is stale.
    pub first_listing: u64,
}

impl Ref {
    /// The `@` may be left out.
    pub(crate) fn parse(argument: &str, given: &str) -> crate::Result<Self> {
        let bare = given.trim();
        let digits = bare.strip_prefix('@').unwrap_or(bare).strip_prefix('e');
        digits.and_then(|digits| digits.parse().ok()).map(Self).ok_or_else(|| {
            crate::Error::argument(
                argument,
                format!("must look like @e12, not \"{}\"", text::inline(given, 60)),
            )
            .with_hint("take a ref from the newest snapshot")
        })
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@e{}", self.0)
    }
}

impl Page {
    /// The ref for a line's node. It works only once it has been [shown](Self::show).
    pub(crate) fn name(&mut self, handle: Handle) -> Ref {
        let issue = || Ref(self.ids.refs.fetch_add(1, Ordering::Relaxed) + 1);
        *self.refs.get_or_insert_default().names.entry(handle).or_insert_with(issue)
    }

    /// Notes that the agent has been given the ref of this node.
    pub(crate) fn show(&mut self, handle: Handle) {
        let name = self.name(handle);
        self.refs.get_or_insert_default().shown.insert(name, handle);
    }

    /// The current snapshot, unless an action or a navigation has ended it.
    pub(super) fn snapshot(&mut self) -> Option<&mut RefTable> {
        let navigations = self.connection.state().navigations();
        self.refs.take_if(|snapshot| snapshot.navigations != navigations || snapshot.names.len() > MAX_REFS);
        self.refs.as_mut()
    }

    /// Starts a snapshot with this listing, unless there is one for it to join.
    pub(super) fn join_snapshot(&mut self, first_listing: u64) {
        self.snapshot();
        let navigations = self.connection.state().navigations();
        self.refs.get_or_insert_with(|| RefTable { navigations, first_listing, ..RefTable::default() });
    }

    pub(super) fn resolve(&mut self, target: Ref) -> Result<Handle> {
        self.snapshot()
            .and_then(|snapshot| snapshot.shown.get(&target).copied())
            .ok_or(Error::StaleRef(target))
    }
}
