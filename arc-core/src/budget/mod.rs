//! Token counting and paging. Knows nothing of what is being paged.

mod counter;
pub(crate) mod cursor;
#[cfg(feature = "tokenizer")]
mod o200k;
mod page;

pub(crate) use counter::Counter;
pub(crate) use page::{Page, Placed};

/// No reply's text, and no error, is longer than this.
pub(crate) const MAX_REPLY_TOKENS: usize = 6000;

/// Nor does it have more bytes than this. Some clients cut a result at 40 kB, and 6,000 tokens can be twice that.
pub(crate) const MAX_REPLY_BYTES: usize = 38_000;

/// With fewer tokens than this left in a turn, no reply would be of use.
pub(crate) const MIN_REPLY_TOKENS: usize = 200;
