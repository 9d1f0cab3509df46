//! `arc_browser_inspect`. Each value of `what` is a request in a file of its own, and one entry in the list below.

mod console;
mod element;
mod layout;
mod paging;
mod request;
mod requests;

pub use console::{ConsoleMessages, ListConsole};
pub use element::{InspectElement, InspectedElement};
pub use layout::{InspectLayout, LayoutFaults, ListedFault};
pub use request::{InspectRequest, InspectedRequest};
pub use requests::{ListRequests, RequestList};

use crate::tools::entry::Entry;
use crate::tools::{Effect, Spec};

pub(in crate::tools) const INSPECTIONS: &[Entry] = &[
    Entry::of::<ListRequests>(),
    Entry::of::<InspectRequest>(),
    Entry::of::<ListConsole>(),
    Entry::of::<InspectElement>(),
    Entry::of::<InspectLayout>(),
];

const fn spec(what: &'static str) -> Spec {
    Spec::new(
        "arc_browser_inspect",
        "See why, without acting. requests: list them. request: headers and bodies of id. console: whole messages. \
         element: box, contrast and styles of on. layout: overlaps, cut-off and unreadable text, at phone to desktop \
         widths.",
    )
    .selector("what")
    .action(what)
    .starts_processes()
    .effect(Effect::ReadOnly)
}
