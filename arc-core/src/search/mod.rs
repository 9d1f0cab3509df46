//! Finding things in documents: sections by BM25, lines by their text, quotes, and near spellings.
//!
//! It sees only the snapshots that it is given, so it cannot know of a document that is out of scope.

mod analyzer;
mod index;
mod interner;
mod literal;
mod query;
mod quote;
mod rank;
mod segment;
mod snippet;
mod spelling;
mod words;

pub(crate) use index::Index;
pub(crate) use literal::Literal;
pub(crate) use query::Query;
pub(crate) use quote::Quotable;
pub(crate) use rank::Ranked;
pub(crate) use snippet::{elided, window};
pub(crate) use spelling::nearest_paths;
