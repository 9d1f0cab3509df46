use serde::{Deserialize, Serialize};

/// An image's size in pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Size {
    /// Across.
    pub width: u32,
    /// Down.
    pub height: u32,
}
