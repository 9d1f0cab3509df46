//! What the listings of requests and messages share.

use crate::browser::block;
use crate::budget::{MAX_REPLY_BYTES, Page, Placed};
use crate::error::Result;
use crate::text::fold_case;
use crate::tools::Note;
use crate::tools::browser::reply::sought;

/// Stands for the notes while a page is filled.
const LONGEST_NOTES: &str = "[2000 more requests; more with cursor WzE4NDQ2NzQ0MDczNzA5NTUxNjE1LDgzODg2MDgsNDI5NDk2NzI5NV0] \
                             [1000000 older messages were dropped, since only the latest are kept]";

/// A `find` argument.
pub(super) struct Filter(Option<String>);

impl Filter {
    pub(super) fn new(find: Option<&String>) -> Result<Self> {
        Ok(Self(find.map(|text| sought("find", text.clone())).transpose()?.map(|text| fold_case(&text))))
    }

    pub(super) fn keeps(&self, text: &str) -> bool {
        self.0.as_ref().is_none_or(|wanted| fold_case(text).contains(wanted))
    }
}

/// Keeps room for the notes that paging adds, and for this one.
pub(super) fn reserve(page: &mut Page, staged: Option<&Note>) {
    page.reserve(&format!("{LONGEST_NOTES}{}", staged.map(Note::to_string).unwrap_or_default()));
}

/// Puts a label and as much of a page's text as fits, and returns how many of its bytes that was.
pub(super) fn place(page: &mut Page, label: &str, text: &str) -> Option<usize> {
    let start = &text[..text.floor_char_boundary(2 * MAX_REPLY_BYTES)];
    let shown: String = block(start).map(|(_, piece)| piece).collect();
    match page.place(&format!("{label}\n| "), &shown) {
        Placed::Whole => Some(start.len()),
        Placed::Nothing => None,
        Placed::Part(mut left) => {
            let overruns = |(_, piece): &(usize, std::borrow::Cow<str>)| {
                left.checked_sub(piece.len()).map(|rest| left = rest).is_none()
            };
            Some(block(start).find(overruns).map_or(start.len(), |(at, _)| at))
        }
    }
}
