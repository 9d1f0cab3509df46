//! What a page remembers of its readers, and of what they have shown.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use serde::{Serialize, Serializer};

use crate::browser::devtools::{Document, Route};
use crate::browser::secrets::Secrets;
use crate::browser::source_map::SourceMaps;
use crate::browser::tree::node::NodeId;
use crate::browser::tree::{Node, Ref, Tree};

/// A reader: the script in an isolated world of one document.
#[derive(Debug, Clone)]
pub(super) struct World {
    /// No two readers of a page have the same, since each numbers its nodes from the start.
    pub id: u64,
    /// The tab's document, which is its own unless it is a frame's.
    pub document: Document,
    pub route: Route,
    pub context: u64,
    /// The reader's `entry` object.
    pub entry: String,
    /// The element of its frame, if it reads a frame of another origin.
    pub owner: Option<NodeId>,
}

/// A node as its reader holds it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Handle {
    pub id: NodeId,
    pub number: u64,
}

/// A node that has been located. It serialises as its reader's name for it.
#[derive(Debug, Clone)]
pub(super) struct Element {
    pub handle: Handle,
    /// The ref or the description by which it was asked for.
    pub label: String,
}

impl Serialize for Element {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.handle.number.serialize(serializer)
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.label)
    }
}

/// The refs of one snapshot.
#[derive(Debug)]
pub(super) struct RefTable {
    pub snapshot: u64,
    /// The tab's count of navigations when it began.
    pub navigations: u64,
    pub refs: HashMap<Handle, Ref>,
    pub handles: HashMap<Ref, Handle>,
}

pub(super) type MaskFn = dyn for<'a> Fn(&'a str) -> Cow<'a, str> + Send + Sync;

#[derive(Default)]
pub(super) struct Mask(pub Option<Box<MaskFn>>);

impl Mask {
    pub(super) fn apply(&self, text: String) -> String {
        match self.0.as_ref().map(|mask| mask(&text)) {
            Some(Cow::Owned(masked)) => masked,
            Some(Cow::Borrowed(part)) if part.len() != text.len() => part.to_owned(),
            _ => text,
        }
    }
}

impl fmt::Debug for Mask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mask").finish_non_exhaustive()
    }
}

#[derive(Debug, Default)]
pub(super) struct Memory {
    /// The reader of the tab's document, and after it those of frames.
    pub worlds: Vec<World>,
    pub worlds_made: u64,
    pub mask: Mask,
    pub passwords: Passwords,
    pub source_maps: SourceMaps,
    /// The tab's count of navigations when the reader last took a baseline for changes.
    pub baseline: Option<u64>,
    /// What the frames of other origins held then.
    pub frames: HashMap<NodeId, Vec<Node>>,
    /// The nodes that have been acted on since.
    pub located: Vec<NodeId>,
    /// The latest reading, if that was all of a short page.
    pub short_page: Option<Tree>,
}

#[derive(Debug, Default)]
pub(super) struct Passwords {
    pub secrets: Secrets,
    /// Which fields of the last typing or filling were for passwords.
    pub entered: Vec<usize>,
}
