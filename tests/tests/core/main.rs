//! The spine: tokens, the door, rooms, the operator's JSON and the catalog.

mod bad_input;
mod catalog;
mod door;
mod operate;
mod reference;
mod rooms;
mod tokens;
