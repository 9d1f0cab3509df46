//! The spine: tokens, the door, rooms, the operator's JSON and the registry.

mod bad_input;
mod calls;
mod clients;
mod custom_tools;
mod door;
mod examples;
mod manual;
mod moves;
mod operate;
mod reference;
mod registry;
mod replies;
mod rooms;
mod tokens;
