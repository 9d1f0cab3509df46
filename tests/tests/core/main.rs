//! The spine: tokens, the door, rooms, the operator's JSON and the catalog.

mod bad_input;
mod calls;
mod catalog;
mod clients;
mod custom_tools;
mod door;
mod moves;
mod operate;
mod reference;
mod rooms;
mod tokens;
