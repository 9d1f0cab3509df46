//! Finding, starting and ending a browser.

mod browser;
mod driver;
mod flags;
mod guard;
mod install;
mod lifecycle;
mod options;
mod proxy;
mod startup;

pub use browser::{Browser, BrowserBuilder};
pub use install::BrowserInstall;
pub(crate) use lifecycle::{BrowserHandle, Owner, Started};
