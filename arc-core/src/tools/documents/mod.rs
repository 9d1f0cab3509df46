//! The tools that read and search the work folder.

mod bookmark;
mod check_quotes;
mod compose;
mod context;
mod list_files;
mod lookup;
mod mentions;
mod overview;
mod read_file;
mod search_documents;
mod search_text;

pub use check_quotes::{CheckQuotes, CheckedQuote, CheckedQuotes, Quote, QuoteStatus};
pub use context::{Context, ContextPart, ContextReason, Omission, StartingContext};
pub use list_files::{FileList, Heading, ListFiles, ListedFile, SkippedFile};
pub use overview::Subfolder;
pub use read_file::{FileLines, ReadFile, Source};
pub use search_documents::{Hit, Hits, SearchDocuments, UnknownWord};
pub use search_text::{SearchText, TextMatch, TextMatches};

use super::registry::Entry;

pub(super) const ENTRIES: &[Entry] = &[
    Entry::of::<ListFiles>(),
    Entry::of::<SearchDocuments>(),
    Entry::of::<SearchText>(),
    Entry::of::<ReadFile>(),
    Entry::of::<CheckQuotes>(),
];
