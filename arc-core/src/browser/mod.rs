//! A headless Chromium that can reach nothing but loopback.
//!
//! ```
//! use arc_core::FullAccess;
//! use arc_core::browser::{Area, Browser, Expectation};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # use std::io::{Read, Write};
//! # let server = std::net::TcpListener::bind("127.0.0.1:0")?;
//! # let url = format!("http://{}", server.local_addr()?);
//! # std::thread::spawn(move || for mut peer in server.incoming().flatten() {
//! #     let page = "<input aria-label=Name><button onclick=\"this.after('Saved')\">Save</button>";
//! #     let _ = peer.read(&mut [0; 4096]);
//! #     let _ = write!(peer, "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{page}");
//! # });
//! let permit = FullAccess::grant();
//! let mut page = Browser::launch(&permit).await?.open(&url).await?;
//!
//! page.type_text(r#"textbox "Name""#, "Ada").await?;
//! page.click(r#"button "Save""#).await?;
//! page.expect(&Expectation::new().text("Saved").clean()).await?;
//!
//! let tree = page.tree().await?;
//! assert_eq!(tree.controls().map(|node| &*node.name).collect::<Vec<_>>(), ["Name", "Save"]);
//! assert!(page.screenshot(Area::Viewport).await?.png.starts_with(b"\x89PNG"));
//! page.close().await;
//! # Ok(())
//! # }
//! ```
//!
//! Each [`Browser`] has a driver, a fresh profile and a thread of its own. It ends, with all its processes and
//! files, when it or its [`Page`] is dropped, when its permit is revoked, or when this process dies.

// `launch` finds and starts the programs. `devtools` carries commands to the tabs, and keeps track of what they
// report. `page` navigates, acts, waits, reads and captures. `script` is the code that runs inside pages.
// `tree` is what has been read, and the functions over it.
mod body;
mod conditions;
mod contrast;
mod devtools;
mod diagnostics;
mod error;
mod launch;
mod layout;
mod location;
mod network;
mod page;
mod quote;
mod refusal;
mod remedy;
mod script;
mod secrets;
mod source_map;
mod tree;
mod url_pattern;

pub use conditions::Overrides;
pub use contrast::Contrast;
pub(crate) use diagnostics::OFFLINE;
pub use diagnostics::{
    ConsoleEntry, ConsoleLog, ConsoleMessage, Diagnostics, EarlierPage, FailedRequest, Problems,
};
pub use error::{CloseReason, Error, Result};
pub use launch::{Browser, BrowserBuilder, BrowserInstall};
pub(crate) use launch::{BrowserHandle, Owner, Started};
pub use layout::{FaultElement, FaultKind, LayoutFault, LayoutReport};
pub use location::{Dialog, Location, Viewport};
pub use network::{Body, Exchange, Headers, Request, RequestLog};
pub use page::{
    Area, Button, Capture, Changes, Chord, ClickOptions, Destination, ElementReport, Expectation, FieldText,
    IntoLocator, Modifiers, Outcome, Page, Point, Position, Remark, Scroller, TreeQuery,
};
pub(crate) use quote::{address, block, quoted};
pub use refusal::Refusal;
pub use secrets::Secrets;
pub use tree::{
    Bounds, Change, Cover, Description, Line, LineId, Locator, Node, NodeState, ParseError, Ref, Role,
    RowCount, Tree,
};

pub use crate::conditions::{ColorScheme, Conditions, Mock};
