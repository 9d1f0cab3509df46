//! The desk of the built `arc`, over plain HTTP and in real Chromium.

mod chromium;
mod commands;
mod controls;
mod isolation;
mod looks;
mod served;
mod server;
