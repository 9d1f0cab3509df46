//! What happens in rooms, for the operator's interface to show.
//!
//! Listen with [`Host::events`](crate::Host::events) or [`Room::events`](crate::Room::events). The
//! events that are messages also stay in the room's [timeline](crate::Room::timeline).

mod bus;
mod call;
mod feed;
mod invocation;
mod kind;
mod ui;

pub(crate) use bus::Bus;
pub use bus::Events;
pub use call::{CallEvent, CallRecord};
pub(crate) use feed::Feed;
pub(crate) use invocation::Observer;
pub use invocation::{Invocation, Outcome};
pub use kind::*;
pub use ui::*;

use serde::Serialize;

/// Something that happened in a room. As JSON it is one flat object with a `type`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    #[serde(flatten)]
    pub kind: EventKind,
    /// Where it happened.
    pub room_id: String,
    /// When, in RFC 3339.
    pub at: String,
    /// Its entry in the timeline or, for a UI command, the entry that it points at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_id: Option<String>,
}

/// The time in RFC 3339, to the millisecond.
pub(crate) fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}
