//! Reading the page as a tree, and as changes to one.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::json;

use super::memory::Element;
use super::reader::MAX_TRIES;
use super::records::{self, Need, Request};
use super::refs::key_of;
use super::state::Page;
use crate::browser::tree::changes::changes;
use crate::browser::tree::node::{NodeId, for_each_mut, preorder};
use crate::browser::tree::search::{Search, section};
use crate::browser::tree::{Line, Locator, Node, Tree};
use crate::browser::{Error, Result};

/// The rows of no more controls than this are looked at for a text.
const MAX_NEIGHBOURS: usize = 2000;

/// Which part of a page [`Page::read`] gives.
#[derive(Debug, Clone, Default)]
pub struct TreeQuery {
    limit: Option<usize>,
    find: Option<String>,
    within: Option<Locator>,
    boxes: bool,
    keep_baseline: bool,
}

impl TreeQuery {
    /// The whole page.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only the viewport and about this many words from the top, which on a long page is much quicker.
    /// It does not apply to a search or to a part.
    #[must_use]
    pub fn limit(self, words: usize) -> Self {
        Self { limit: Some(words), ..self }
    }

    /// Only the nodes that hold this text, in any letter case, with their ancestors and the rest of their rows.
    #[must_use]
    pub fn find(self, text: impl Into<String>) -> Self {
        Self { find: Some(text.into()), ..self }
    }

    /// Only what lies in this node or, if it is a heading, under it.
    #[must_use]
    pub fn within(self, node: Locator) -> Self {
        Self { within: Some(node), ..self }
    }

    /// Also each node's [`bounds`](Node::bounds), and the shapes of drawings.
    #[must_use]
    pub fn boxes(self, boxes: bool) -> Self {
        Self { boxes, ..self }
    }

    /// Leaves the baseline as it is, so the next [`Page::changes`] does not count from this reading.
    #[must_use]
    pub fn keep_baseline(self) -> Self {
        Self { keep_baseline: true, ..self }
    }
}

/// What [`Page::changes`] has found. At least one of the two is set.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// The lines that were added and removed. `None` after a navigation, or when a modal has opened or closed.
    pub lines: Option<Vec<Line>>,
    /// The page as it is now. `None` if it is long, and only what has changed in it was read.
    pub tree: Option<Tree>,
}

/// A tree, and what the reader has compared it with.
pub(super) struct Compared {
    pub tree: Tree,
    before: Option<Vec<Node>>,
    narrowed: bool,
}

impl Page {
    /// Reads the whole page. Its controls and regions have refs, which work until the next action or navigation.
    pub async fn tree(&mut self) -> Result<Tree> {
        self.refresh().await?;
        let request = Request { remember: true, wrappers: true, ..self.snapshot_request() };
        let mut tree = self.read_page(request, None).await?.tree;
        self.add_details(&mut tree.nodes, Need::Row, |node| !node.source.inline).await?;
        tree.snapshot = self.join_snapshot();
        for_each_mut(&mut tree.nodes, &mut |node| self.assign_ref(node));
        Ok(tree)
    }

    /// Reads a part of the page, or all of it without refs and rows, which take the longest. For the lines that
    /// need them, call [`prepare`](Self::prepare) and then [`assign_ref`](Self::assign_ref).
    pub async fn read(&mut self, query: TreeQuery) -> Result<Tree> {
        let TreeQuery { limit, find, within, boxes, keep_baseline } = query;
        let part = match &within {
            Some(locator) => Some(self.find_element(locator).await?),
            None => None,
        };
        let whole_page = find.is_none() && part.is_none();
        let mut request = Request { boxes, ..self.snapshot_request() };
        request.fresh &= part.is_none();
        request.limit = limit.filter(|_| whole_page);
        request.remember = whole_page && !boxes && !keep_baseline;
        let mut tree = self.read_page(request, part).await?.tree;
        if let Some(text) = find {
            self.keep_matches(&mut tree, &text).await?;
        } else if let (Some(_), [list]) = (within, tree.nodes.as_mut_slice()) {
            // Asking for a list is the way to see all of its options.
            list.children.iter_mut().for_each(|option| option.source.inline = false);
        }
        tree.snapshot = self.join_snapshot();
        Ok(tree)
    }

    /// What has changed since the whole page was last read, or since this was last called. `limit` is as for
    /// [`TreeQuery::limit`]. The lines have no refs until they are [prepared](Self::prepare).
    pub async fn changes(&mut self, limit: usize) -> Result<Changes> {
        self.document().await?;
        let compare = self.memory.baseline == Some(self.connection.state().navigations());
        let expected = self.memory.located.clone();
        let request = Request { limit: Some(limit), compare, remember: true, ..self.snapshot_request() };
        let Compared { mut tree, before, narrowed } = self.read_page(request, None).await?;
        tree.snapshot = self.join_snapshot();
        let lines = before.filter(|_| !tree.timed_out).map(|before| changes(&before, &tree.nodes, &expected));
        Ok(Changes { tree: (!narrowed || lines.is_none()).then_some(tree), lines })
    }

    /// The alerts, status messages and toasts since this was last called, oldest first, even if they have gone.
    pub fn take_announced(&mut self) -> Vec<String> {
        let announced = std::mem::take(&mut self.connection.state().recorder.announced);
        announced.into_iter().map(|text| self.memory.mask.apply(text)).collect()
    }

    /// Passes all the text of trees and announcements through `mask`, before it is cut, searched or matched.
    pub fn set_mask(&mut self, mask: impl for<'a> Fn(&'a str) -> Cow<'a, str> + Send + Sync + 'static) {
        self.memory.mask.0 = Some(Box::new(mask));
    }

    /// Learns what has happened since the last call, and fails if the page has tried something that it was denied.
    pub async fn refresh(&mut self) -> Result<()> {
        self.begin_call().await?;
        self.check_denied().await
    }

    /// Brings the title up to date, for a reply that has no tree.
    pub(crate) async fn read_title(&mut self) -> Result<()> {
        match self.call_reader::<String>("title", json!([]), &[]).await {
            Ok(title) => self.connection.state().set_title(&title),
            Err(error) if !error.is_halt() => return Err(error),
            Err(_) => {}
        }
        Ok(())
    }

    /// For a reading whose nodes may get refs.
    fn snapshot_request(&mut self) -> Request {
        Request { fresh: self.ref_table().is_none(), kept: true, ..Request::default() }
    }

    /// Reads the document, or one element of it, with the frames in that.
    pub(super) async fn read_page(&mut self, request: Request, part: Option<Element>) -> Result<Compared> {
        for _ in 0..MAX_TRIES {
            match self.try_read_page(request, part.as_ref()).await {
                Err(Error::Interrupted) => {}
                Err(Error::Rejected(_)) => self.forget_world(part.as_ref()).await?,
                outcome => return outcome,
            }
        }
        Err(Error::Interrupted)
    }

    async fn try_read_page(&mut self, request: Request, part: Option<&Element>) -> Result<Compared> {
        self.memory.short_page = None;
        let document = self.document().await?;
        // An error with an empty body, for which Chromium shows a page of its own.
        if self.location().failure.is_some() {
            return Ok(Compared { tree: Tree::default(), before: None, narrowed: false });
        }
        let world = self.world_for(&document, part).await?;
        let navigations = self.connection.state().navigations();
        let request = Request { within: part.map(|part| part.handle.number), ..request };
        let reading = self.read_document(&world, request, part.cloned().as_slice()).await?;
        if world.owner.is_none() {
            self.connection.state().set_title(&reading.title);
        }
        let outline_key = reading.first_key + reading.nodes.len() as u64;
        let decode = |records, first_key| records::nodes(records, world.id, first_key, &self.memory.mask);
        let mut tree = Tree {
            nodes: decode(reading.nodes, reading.first_key),
            outline: decode(reading.outline, outline_key),
            partial: reading.partial,
            timed_out: reading.timed_out,
            cover: reading.cover,
            aria_hidden: reading.aria_hidden,
            ..Tree::default()
        };
        let mut before = reading.before.map(|records| decode(records, 0));
        if let Some(node) = reading.heading {
            tree.nodes = section(tree.nodes, NodeId { world: world.id, node });
        }
        self.read_frames(&mut tree.nodes, request).await?;
        if request.remember {
            self.renew_baseline(navigations, &tree.nodes, before.as_deref_mut().unwrap_or_default());
            let is_short = request.limit.is_some() && !tree.partial && !reading.narrowed;
            self.memory.short_page = is_short.then(|| tree.clone());
        }
        Ok(Compared { tree, before, narrowed: reading.narrowed })
    }

    /// The reader keeps the baseline of its own document, and that of other origins' frames is kept here.
    fn renew_baseline(&mut self, navigations: u64, now: &[Node], before: &mut [Node]) {
        for_each_mut(before, &mut |frame| {
            if let Some(content) = self.memory.frames.remove(&frame.source.id) {
                frame.children = content;
            }
            if frame.source.foreign && frame.children.is_empty() {
                let same = preorder(now).find(|node| node.source.id == frame.source.id);
                frame.states = same.map(|node| node.states.clone()).unwrap_or_default();
            }
        });
        let frames = preorder(now).filter(|node| node.source.foreign);
        self.memory.frames = frames.map(|frame| (frame.source.id, frame.children.clone())).collect();
        self.memory.baseline = Some(navigations);
        self.memory.located.clear();
    }

    async fn keep_matches(&mut self, tree: &mut Tree, text: &str) -> Result<()> {
        // Which controls share a row with a match is known only once their rows have been worked out.
        let mut first = Search::new(text);
        first.among(&tree.nodes);
        let near: HashSet<_> =
            first.neighbours.iter().take(MAX_NEIGHBOURS).map(|(id, key)| (id.world, *key)).collect();
        self.add_details(&mut tree.nodes, Need::Row, |node| near.contains(&key_of(node))).await?;
        let mut search = Search::new(text);
        tree.nodes = search.among(&tree.nodes);
        tree.matches = Some(search.matches);
        Ok(())
    }
}
