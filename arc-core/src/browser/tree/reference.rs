//! Refs: short names for the nodes of one snapshot.

use std::fmt;

/// A node's name until the next action or navigation, such as `@e12`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ref(pub(in crate::browser) u64);

impl Ref {
    /// The `@` may be left out.
    pub(crate) fn from_word(word: &str) -> Option<Self> {
        let digits = word.strip_prefix('@').unwrap_or(word).strip_prefix('e')?;
        digits.parse().ok().map(Self)
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@e{}", self.0)
    }
}
