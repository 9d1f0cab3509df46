//! The browser tools, on real Chromium.

mod acting;
mod agreement;
mod boundary;
mod describing;
mod failing;
mod reading;
mod real_apps;
mod reporting;
mod screenshots;
mod seeing;
mod tabs;
mod waiting;
