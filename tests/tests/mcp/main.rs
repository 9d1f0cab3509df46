//! `arc mcp`, with the official clients and on the wire.

mod clients;
mod images;
mod session;
mod set_up;
mod wire;
