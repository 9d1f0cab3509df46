//! What a sweep through a page's widths has found.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::contrast::Contrast;
use super::quote::{address, quoted};
use super::tree::Description;

const MAX_SELECTOR_CHARS: usize = 60;
const MAX_EXCERPT_CHARS: usize = 30;
const MAX_SHOWN_RANGES: usize = 3;

/// What [`Page::sweep`](super::Page::sweep) has found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct LayoutReport {
    /// One for each cause, the worst first.
    pub faults: Vec<LayoutFault>,
    /// The widths at which the page was judged, the narrowest first.
    pub widths: Vec<u32>,
    /// The page was too large or too slow to be judged whole at every width.
    pub partial: bool,
    /// The page's own scripts answered the resizing by changing its controls, and did not change them back.
    pub disturbed: bool,
}

/// What is wrong, in a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FaultKind {
    /// A text or a control is covered, or runs into another.
    Overlap,
    /// A text or a control is cut off where no scrolling shows the rest.
    Clipped,
    /// Something leaves its box, or makes the page scroll sideways.
    Overflow,
    /// A text has a contrast under 1.5.
    Unreadable,
}

/// Something that a person would see as broken. It displays as one line.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct LayoutFault {
    /// What is wrong.
    pub kind: FaultKind,
    /// What suffers from it most.
    pub element: FaultElement,
    /// What covers or cuts the element, the box that it leaves, or the box around it that is too wide for the screen.
    pub other: Option<FaultElement>,
    /// The widths at which it shows, the narrowest first. There is at least one range.
    pub widths: Vec<RangeInclusive<u32>>,
    /// The width at which its elements were named and its figures were measured.
    pub measured_at: u32,
    /// How many elements suffer from it at that width.
    pub count: usize,
    /// How far the element is cut off or sticks out.
    pub pixels: Option<u32>,
    /// Set if the element is unreadable.
    pub contrast: Option<Contrast>,
    pub(super) relation: Relation,
}

/// How the element and the other one stand to each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Relation {
    Covered,
    Collides,
    Cut,
    Leaves,
    Widens,
    /// The box around it is too wide, with nothing to read or use beyond the screen.
    Stretches,
    Blends,
}

/// An element that has a part in a fault. It displays as its description or, without one, as its selector and text.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct FaultElement {
    /// Matches it and nothing else at the fault's [width](LayoutFault::measured_at). `None` if it is not in the tree.
    pub description: Option<Description>,
    /// Its tag, with its id or first classes, by which it can be found in the source.
    pub selector: String,
    /// The start of its text.
    pub text: String,
}

impl LayoutFault {
    /// From the narrowest width at which it shows to the widest.
    pub fn span(&self) -> RangeInclusive<u32> {
        let from = self.widths.first().map_or(self.measured_at, |range| *range.start());
        from..=self.widths.last().map_or(self.measured_at, |range| *range.end())
    }
}

impl FaultElement {
    fn short_selector(&self) -> String {
        address(&self.selector, MAX_SELECTOR_CHARS)
    }
}

impl Relation {
    pub(super) fn kind(self) -> FaultKind {
        match self {
            Self::Covered | Self::Collides => FaultKind::Overlap,
            Self::Cut => FaultKind::Clipped,
            Self::Leaves | Self::Widens | Self::Stretches => FaultKind::Overflow,
            Self::Blends => FaultKind::Unreadable,
        }
    }
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Overlap => "overlap",
            Self::Clipped => "clipped",
            Self::Overflow => "overflow",
            Self::Unreadable => "unreadable",
        })
    }
}

impl fmt::Display for FaultElement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.description {
            Some(description) => description.fmt(f),
            None if self.text.is_empty() => f.write_str(&self.short_selector()),
            None => write!(f, "{} {}", self.short_selector(), quoted(&self.text, MAX_EXCERPT_CHARS)),
        }
    }
}

impl fmt::Display for LayoutFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}: {}", self.kind, listed(&self.widths), self.element)?;
        let pixels = self.pixels.unwrap_or_default();
        // A box that holds the element says no more with its text, and is changed by its selector.
        let outer = self.other.as_ref().map(FaultElement::short_selector);
        match (self.relation, &self.other, outer) {
            (Relation::Covered, Some(other), _) => write!(f, " is covered by {other}")?,
            (Relation::Collides, Some(other), _) => write!(f, " runs into {other}")?,
            (Relation::Cut, _, Some(outer)) => write!(f, " is cut off by {outer} ({pixels} px)")?,
            (Relation::Cut, _, None) => write!(f, " is cut off by the screen's edge ({pixels} px)")?,
            (Relation::Leaves, _, Some(outer)) => write!(f, " sticks out of {outer} ({pixels} px)")?,
            (Relation::Widens, _, Some(outer)) => write!(f, " in {outer} leaves the screen ({pixels} px)")?,
            (Relation::Widens, _, None) => write!(f, " leaves the screen ({pixels} px)")?,
            (Relation::Stretches, _, Some(outer)) => {
                write!(f, " is in {outer}, which leaves the screen ({pixels} px)")?
            }
            _ => {}
        }
        if let Some(contrast) = &self.contrast {
            // A bare tag tells no more than the role does.
            let selector = self.element.short_selector();
            if self.element.description.is_some() && selector.contains(['.', '#']) {
                write!(f, " in {selector}")?;
            }
            write!(f, " has contrast {contrast}")?;
        }
        if self.count > 1 { write!(f, ", with {} more", self.count - 1) } else { Ok(()) }
    }
}

fn listed(ranges: &[RangeInclusive<u32>]) -> String {
    let shown = |range: &RangeInclusive<u32>| match (range.start(), range.end()) {
        (from, to) if from == to => from.to_string(),
        (from, to) => format!("{from}-{to}"),
    };
    match ranges {
        [first, .., last] if ranges.len() > MAX_SHOWN_RANGES => {
            format!("parts of {}-{}", first.start(), last.end())
        }
        _ => ranges.iter().map(shown).collect::<Vec<_>>().join(", "),
    }
}
