use serde::{Deserialize, Serialize};

/// The language whose stems and stop words a room's search uses.
///
/// Chinese, Japanese and Korean need no setting: they are searchable in every room.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is its own description")]
pub enum Language {
    Arabic,
    Danish,
    Dutch,
    #[default]
    English,
    French,
    German,
    Greek,
    Hungarian,
    Italian,
    Norwegian,
    Portuguese,
    Romanian,
    Russian,
    Spanish,
    Swedish,
    Tamil,
    Turkish,
}
