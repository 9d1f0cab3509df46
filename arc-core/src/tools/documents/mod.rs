//! The tools that read and search the work folder.

mod check_quotes;
mod compose;
mod context;
mod list_files;
mod list_links;
mod listing;
mod lookup;
mod match_rows;
mod mentions;
mod narrowing;
mod overview;
mod path_mark;
mod read_file;
mod search_documents;
mod search_text;
mod wording;

pub use check_quotes::{CheckQuotes, CheckedQuote, CheckedQuotes, Quote, QuoteStatus};
pub use compose::{ContextPart, ContextReason, Omission, StartingContext};
pub use context::Context;
pub use list_files::ListFiles;
pub use list_links::{LinkDirection, LinkList, ListLinks, ListedLink};
pub use listing::{FileList, Heading, ListedFile, SkippedFile};
#[cfg(feature = "git")]
pub(super) use lookup::{Lookup, did_you_mean};
pub use match_rows::TextMatch;
pub use narrowing::Sort;
pub use overview::Subfolder;
pub use read_file::{FileLines, ReadFile, Source};
pub use search_documents::{Hit, Hits, SearchDocuments, UnknownWord};
pub use search_text::{MatchingFile, SearchText, TextMatches};

use super::entry::Entry;

pub(super) const ENTRIES: &[Entry] = &[
    Entry::of::<ListFiles>(),
    Entry::of::<SearchDocuments>(),
    Entry::of::<SearchText>(),
    Entry::of::<ReadFile>(),
    Entry::of::<CheckQuotes>(),
    Entry::of::<ListLinks>(),
];
