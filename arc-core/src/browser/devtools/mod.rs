//! The DevTools protocol, carried by chromedriver in a way that never blocks.
//!
//! The driver runs one command at a time, and a command for a page that is frozen, has a dialog open
//! or waits for a slow server does not return. So the driver's own tab stays blank, and the other
//! tabs are reached from it: a command goes out through `Target.sendMessageToTarget`, which returns
//! at once, and responses and events come back through the driver's log.
//!
//! The [`Pump`] does that on the browser's thread and keeps the [`BrowserState`] current. Callers, on
//! any thread, use the [`Connection`].

mod connection;
mod console;
mod console_log;
mod credentials;
mod dispatch;
mod emulation;
mod json;
mod mocks;
mod on_conditions;
mod on_mocks;
mod on_network;
mod on_tab;
mod outbox;
mod protocol;
mod pump;
mod recorder;
mod request_log;
mod requests;
mod state;
mod tabs;

pub(super) use connection::{Connection, RESPONSE_TIMEOUT};
pub(super) use json::parse;
pub(super) use outbox::{Pending, Route};
pub(super) use protocol::{commands, remote, unproxied};
pub(super) use pump::{LOGGED_EVENTS, Pump};
pub(super) use request_log::{MAX_BODY_BYTES, Sent};
pub(super) use state::BrowserState;
pub(super) use tabs::Document;
