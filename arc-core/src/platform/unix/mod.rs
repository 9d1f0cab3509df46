//! What Linux and macOS do in the same way.
