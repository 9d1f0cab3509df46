//! The spine: tokens, the door, rooms and the catalog.

mod tokens;
