//! The few DevTools messages that Arc uses, with only the fields that it reads or writes.

pub(in crate::browser) mod commands;
pub(super) mod events;
pub(in crate::browser) mod remote;
