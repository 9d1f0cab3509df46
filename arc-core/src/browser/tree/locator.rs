//! The two ways of saying which node is meant.

use std::fmt;
use std::str::FromStr;

use super::description::{Description, ParseError};
use super::node::Node;
use super::reference::Ref;
use crate::error::Remedy;

/// A ref such as `@e12`, or a description such as `button "Save"`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Locator {
    /// The node that was shown with this ref.
    Ref(Ref),
    /// The one node that matches at the moment of acting.
    Description(Description),
}

impl Locator {
    /// Reads a tool's argument.
    pub(crate) fn parse(argument: &str, given: &str) -> crate::Result<Self> {
        given.parse().map_err(|problem| {
            let example = r#"give a ref such as @e12, or a description such as button "Save" (in "Milk")"#;
            crate::Error::argument(argument, problem).with_remedy(Remedy::advice(example))
        })
    }
}

impl FromStr for Locator {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Ref::from_word(text.trim())
            .map_or_else(|| text.parse().map(Self::Description), |found| Ok(Self::Ref(found)))
    }
}

impl From<Ref> for Locator {
    fn from(reference: Ref) -> Self {
        Self::Ref(reference)
    }
}

impl From<Description> for Locator {
    fn from(description: Description) -> Self {
        Self::Description(description)
    }
}

impl TryFrom<&str> for Locator {
    type Error = ParseError;

    fn try_from(text: &str) -> Result<Self, ParseError> {
        text.parse()
    }
}

impl TryFrom<&Node> for Locator {
    type Error = ParseError;

    fn try_from(node: &Node) -> Result<Self, ParseError> {
        node.reference.map(Self::Ref).ok_or_else(|| ParseError("is a node that has no ref".into()))
    }
}

impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ref(reference) => reference.fmt(f),
            Self::Description(description) => description.fmt(f),
        }
    }
}
