//! The public way to start a browser.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use super::install::{BrowserInstall, Programs};
use super::lifecycle::{BrowserHandle, Launch, Owner, Started};
use super::options::Options;
use crate::browser::devtools::Connection;
use crate::browser::error::Result;
use crate::browser::page::{Ids, Page};
use crate::environment::Environment;
use crate::policy::{FullAccess, ReservedPorts};
use crate::seal::Seal;

/// A running browser that shows no page yet. Dropping it ends its processes and removes its profile.
#[derive(Debug)]
pub struct Browser {
    page: Page,
    is_private: bool,
}

impl Browser {
    /// Finds Chromium and chromedriver, and starts them.
    pub async fn launch(permit: &FullAccess) -> Result<Self> {
        Self::builder().launch(permit).await
    }

    /// For choosing the programs or their environment.
    pub fn builder() -> BrowserBuilder {
        BrowserBuilder::default()
    }

    /// Loads an `http` or `https` URL on `127.0.0.1`, `localhost` or `[::1]`, and waits for the page to settle.
    ///
    /// The [`Page`] then owns the browser. [`Page::goto`] loads another URL in it.
    pub async fn open(self, url: impl AsRef<str>) -> Result<Page> {
        let mut page = self.page;
        page.goto(url).await?;
        Ok(page)
    }

    /// Whether only this process can command the browser.
    ///
    /// Otherwise any user of this machine can, through its driver's port. That is so on macOS, and where the driver
    /// cannot load a library from its temporary folder, as in a snap.
    pub fn is_private(&self) -> bool {
        self.is_private
    }

    /// The blank page, for setting its conditions first or for keeping the browser when a URL fails to load.
    ///
    /// ```no_run
    /// # async fn example(browser: arc_core::browser::Browser) -> Result<(), arc_core::browser::Error> {
    /// let mut page = browser.into_page();
    /// if page.goto("localhost:5173").await.is_err() {
    ///     page.goto("localhost:3000").await?;
    /// }
    /// # Ok(()) }
    /// ```
    pub fn into_page(self) -> Page {
        self.page
    }
}

/// How to start a [`Browser`]. It can start any number of them, and no two of those give out the same ref.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct BrowserBuilder {
    options: Options,
    ids: Arc<Ids>,
}

impl BrowserBuilder {
    /// The browser's program. By default it is `ARC_CHROME`, or is looked for.
    pub fn chrome(mut self, program: impl Into<PathBuf>) -> Self {
        self.options.chrome = Some(program.into());
        self
    }

    /// The driver's program. By default it is `ARC_CHROMEDRIVER`, or is looked for.
    pub fn chromedriver(mut self, program: impl Into<PathBuf>) -> Self {
        self.options.chromedriver = Some(program.into());
        self
    }

    /// The variables with which the programs are found and run, in place of this process's.
    pub fn environment(
        self,
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value.into()));
        self.environment_of(&Environment::Given(variables.collect()))
    }

    /// Whether requests and their bodies are kept for [`Page::requests`], as they are by default.
    ///
    /// Without them, failed requests are still reported but have no body, and no stack frame is mapped to its source.
    pub fn record_requests(mut self, record: bool) -> Self {
        self.options.keeps_no_requests = !record;
        self
    }

    /// Lets pages reach only what the seal's servers do: one another, and the ports in its `reach`.
    ///
    /// To a page every other port is closed. The browser's own processes are not confined.
    pub fn seal(mut self, seal: &Seal) -> Self {
        self.options.seal = Some(seal.clone());
        self
    }

    /// Starts a browser, and returns when it is ready.
    pub async fn launch(&self, permit: &FullAccess) -> Result<Browser> {
        let (page, _, started) = self.start(permit, ())?;
        started.wait().await.map(|is_private| Browser { page, is_private })
    }

    /// Finds the programs, and checks that their versions belong together. It starts no browser.
    pub async fn check(&self) -> Result<BrowserInstall> {
        Programs::find(&self.options).await?.check(&self.options).await
    }

    pub(crate) fn environment_of(mut self, environment: &Environment) -> Self {
        self.options.environment = environment.clone();
        self
    }

    pub(crate) fn reserved_ports(mut self, ports: ReservedPorts) -> Self {
        self.options.reserved = ports;
        self
    }

    /// Returns at once. The page can be used when the browser has started.
    pub(crate) fn start(
        &self,
        permit: &FullAccess,
        owner: impl Owner,
    ) -> Result<(Page, BrowserHandle, Started)> {
        let connection = Arc::new(Connection::new(self.options.reserved.clone()));
        connection.state().request_log.is_off = self.options.keeps_no_requests;
        let page = Page::new(Arc::clone(&connection), Arc::clone(&self.ids));
        let launch = Launch { connection, options: self.options.clone(), permit: permit.clone() };
        launch.spawn(owner).map(|(handle, started)| (page, handle, started))
    }
}
