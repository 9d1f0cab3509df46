//! The operator's side of a room's documents: editor buffers and the starting context.
