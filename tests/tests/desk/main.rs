//! The desk of the built `arc`, over plain HTTP and in real Chromium.

mod aim;
mod chromium;
mod commands;
mod controls;
mod flows;
mod isolation;
mod long_lists;
mod looks;
mod outages;
mod sealed;
mod served;
mod server;
mod start;
mod typing;
