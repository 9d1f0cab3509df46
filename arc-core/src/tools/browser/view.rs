//! How much of the page a reply shows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a reply shows of the page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum View {
    /// Its tree.
    Tree,
    /// The lines that were added and removed since the agent last saw it.
    Changes,
    /// Only its address, its title and what it has reported.
    None,
    /// Its changes, without refs. It costs least, and suits an agent that names nodes by description.
    Brief,
}
