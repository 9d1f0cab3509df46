//! How an action is told where to act.

use serde::{Deserialize, Serialize};

use crate::browser::error::{Error, Result};
use crate::browser::tree::{Description, Locator, Node, Ref};

/// What names an element: a [`Node`], a [`Ref`], a [`Description`], or either of those two as text.
pub trait IntoLocator: Send {
    /// Fails if a text is neither a ref nor a description, or a node has no ref.
    fn into_locator(self) -> Result<Locator>;
}

impl IntoLocator for &str {
    fn into_locator(self) -> Result<Locator> {
        Ok(Locator::parse("on", self)?)
    }
}

impl IntoLocator for &String {
    fn into_locator(self) -> Result<Locator> {
        self.as_str().into_locator()
    }
}

impl IntoLocator for String {
    fn into_locator(self) -> Result<Locator> {
        self.as_str().into_locator()
    }
}

impl IntoLocator for &Node {
    fn into_locator(self) -> Result<Locator> {
        self.try_into().map_err(|error| Error::argument("on", error))
    }
}

macro_rules! infallible {
    ($($type:ty),*) => {$(
        impl IntoLocator for $type {
            fn into_locator(self) -> Result<Locator> {
                Ok(self.to_owned().into())
            }
        }
    )*};
}
infallible!(Locator, &Locator, Ref, Description, &Description);

/// A place or a distance in CSS pixels, to the right and down.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Point {
    #[expect(missing_docs, reason = "it would become part of a tool's schema")]
    pub x: f64,
    #[expect(missing_docs, reason = "it would become part of a tool's schema")]
    pub y: f64,
}

/// No page is this large, and the browser refuses what is not a number.
const MAX_PIXELS: f64 = 1e6;

impl Point {
    /// `x` to the right and `y` down.
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }

    pub(super) fn checked(self) -> Result<Self> {
        if self.x.abs() <= MAX_PIXELS && self.y.abs() <= MAX_PIXELS {
            return Ok(self);
        }
        Err(Error::argument(
            "x",
            format!("and `y` must be within {MAX_PIXELS} pixels, not {} and {}", self.x, self.y),
        ))
    }
}

/// Where the pointer is to go.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Position {
    /// A point at which the element takes the pointer: its middle, unless something covers that.
    On(Locator),
    /// This far from the element's top left.
    Within(Locator, Point),
    /// This far from the viewport's top left.
    Viewport(Point),
}
