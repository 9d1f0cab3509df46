//! The few DevTools messages that Arc uses, with only the fields that it reads or writes.

pub(in crate::browser) mod commands;
pub(super) mod events;
pub(in crate::browser) mod remote;

/// Why a request failed. A seal's proxy stands for loopback itself, so its refusal is the port's.
pub(in crate::browser) fn unproxied(cause: &str) -> String {
    cause.replace("ERR_SOCKS_CONNECTION_FAILED", "ERR_CONNECTION_REFUSED")
}

fn failure<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    <String as serde::Deserialize>::deserialize(deserializer).map(|cause| unproxied(&cause))
}
