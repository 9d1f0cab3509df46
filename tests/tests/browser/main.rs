//! The browser tools, on real Chromium.

mod acting;
mod agreement;
mod boundary;
mod conditions;
mod console;
mod describing;
mod elements;
mod engine;
mod expecting;
mod failing;
mod framed;
mod layout;
mod mocks;
mod pointing;
mod reading;
mod real_apps;
mod reporting;
mod requests;
mod screenshots;
#[cfg(target_os = "linux")]
mod sealed;
mod seeing;
mod steps;
mod tabs;
mod waiting;
mod widgets;
