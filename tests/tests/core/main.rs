//! The spine: tokens, the door, rooms, the operator's JSON and the catalog.

mod bad_input;
mod calls;
mod catalog;
mod clients;
mod custom_tools;
mod door;
mod examples;
mod moves;
mod operate;
mod reference;
mod replies;
mod rooms;
mod tokens;
