//! `arc mcp`, with the official clients and on the wire.

mod clients;
mod wire;
