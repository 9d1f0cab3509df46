//! Every call that depends on the operating system, the keeper aside.
//!
//! `unix` has what Linux and macOS share. `linux` and `macos` offer the same functions as each other,
//! so no other module needs a `cfg`.
