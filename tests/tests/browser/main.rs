//! The browser tools, on real Chromium.

mod acting;
mod agreement;
mod boundary;
mod describing;
mod engine;
mod expecting;
mod failing;
mod framed;
mod pointing;
mod reading;
mod real_apps;
mod reporting;
mod screenshots;
mod seeing;
mod steps;
mod tabs;
mod waiting;
mod widgets;
