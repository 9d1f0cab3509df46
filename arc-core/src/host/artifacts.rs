//! The operator's side of a room's evidence.
