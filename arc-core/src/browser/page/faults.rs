//! Naming the elements of layout faults as the tree does.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::memory::World;
use super::records::{Need, Request};
use super::state::Page;
use crate::browser::Result;
use crate::browser::contrast::Contrast;
use crate::browser::layout::{FaultElement, LayoutFault, Relation};
use crate::browser::tree::{Node, Tree};

/// So many letters of a text must be in a node's name for the node to stand for it.
const COMPARED_LETTERS: usize = 12;

/// See `recordOf` in the script's `records.js`.
#[derive(Debug, Deserialize)]
pub(super) struct FaultRecord {
    rank: usize,
    relation: Relation,
    element: ElementRecord,
    other: Option<ElementRecord>,
    ranges: Vec<(u32, u32)>,
    count: usize,
    pixels: Option<u32>,
    contrast: Option<Contrast>,
}

#[derive(Debug, Deserialize)]
struct ElementRecord {
    /// The nodes whose line it may be a part of, the likeliest first.
    ids: Vec<u64>,
    selector: String,
    text: String,
    /// It is a text, so a node stands for it only if that says the same or is a control.
    #[serde(rename = "isText")]
    is_text: bool,
}

impl Page {
    /// The faults with their ranks. The page is at `width`, since some elements are in no tree at other widths.
    pub(super) async fn name_faults(
        &mut self,
        world: &World,
        mut records: Vec<FaultRecord>,
        width: u32,
    ) -> Result<Vec<(usize, LayoutFault)>> {
        if records.is_empty() {
            return Ok(Vec::new());
        }
        for element in records.iter_mut().flat_map(|fault| fault.other.iter_mut().chain([&mut fault.element]))
        {
            element.text = self.memory.mask.apply(std::mem::take(&mut element.text));
            element.selector = self.memory.mask.apply(std::mem::take(&mut element.selector));
        }
        let request = Request { wrappers: true, aside: true, ..Request::default() };
        let mut tree = self.read_page(request, None).await?.tree;
        // A description needs the rows of a node's namesakes.
        let namesakes: HashSet<_> = {
            let nodes = by_id(&tree, world);
            let elements = records.iter().flat_map(|fault| fault.other.iter().chain([&fault.element]));
            elements
                .filter_map(|element| element.among(&nodes))
                .map(|node| (node.role, node.name.clone()))
                .collect()
        };
        self.add_details(&mut tree.nodes, Need::Row, |node| {
            namesakes.contains(&(node.role, node.name.clone()))
        })
        .await?;

        let nodes = by_id(&tree, world);
        let named = |element: ElementRecord| FaultElement {
            description: element.among(&nodes).and_then(|node| tree.describe_briefly(node)),
            selector: element.selector,
            text: crate::text::shorten(&element.text, 80),
        };
        let fault = |FaultRecord { rank, relation, element, other, ranges, count, pixels, contrast }| {
            let fault = LayoutFault {
                kind: relation.kind(),
                element: named(element),
                other: other.map(named),
                widths: ranges.into_iter().map(|(from, to)| from..=to).collect(),
                measured_at: width,
                count,
                pixels,
                contrast,
                relation,
            };
            (rank, fault)
        };
        Ok(records.into_iter().map(fault).collect())
    }
}

fn by_id<'a>(tree: &'a Tree, world: &World) -> HashMap<u64, &'a Node> {
    let own = tree.iter().filter(|node| node.source.id.world == world.id && !node.source.wrapper);
    own.map(|node| (node.source.id.node, node)).collect()
}

impl ElementRecord {
    fn among<'a>(&self, nodes: &HashMap<u64, &'a Node>) -> Option<&'a Node> {
        let start: String = letters(&self.text).take(COMPARED_LETTERS).collect();
        let says_it = |node: &Node| letters(&node.name).collect::<String>().contains(&start);
        let mut candidates = self.ids.iter().filter_map(|id| nodes.get(id).copied());
        candidates.find(|node| !self.is_text || node.is_control() || says_it(node))
    }
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}
