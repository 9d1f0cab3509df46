use std::ops::Deref;
use std::time::Duration;

use arc_core::tools::{Click, OpenPage, Reply, Snapshot, Tool, Wait, WebPage};
use arc_core::{Error, Host, HostBuilder};

use super::Site;
use crate::{Fixture, Folder, eventually, tokens};

/// An agent with Full Access, and a site that serves its folder.
#[derive(Debug)]
pub struct Tab {
    pub fixture: Fixture,
    pub site: Site,
}

impl Tab {
    pub async fn new() -> Self {
        Self::on(Host::builder(), Folder::empty()).await
    }

    pub async fn on(host: HostBuilder, folder: Folder) -> Self {
        let site = Site::serve(folder.path()).await;
        Self { fixture: Fixture::on(host.build().unwrap(), folder).full().await, site }
    }

    /// Saves a page with this body, and returns its address.
    pub fn publish(&self, path: &str, body: &str) -> String {
        self.folder.write(path, format!("<!doctype html><title>{path}</title><body>{body}"));
        self.site.url(path)
    }

    /// Opens a page with this body.
    pub async fn show(&self, body: &str) -> Reply<WebPage> {
        self.ok(OpenPage::new(self.publish("page.html", body))).await
    }

    pub async fn open(&self, path: &str) -> Reply<WebPage> {
        self.ok(OpenPage::new(self.site.url(path))).await
    }

    /// Opens a real app, and waits for as long as the reply says that something is pending. On a busy
    /// machine an app can take longer to load than one reply waits.
    pub async fn load(&self, url: &str) -> Reply<WebPage> {
        let mut page = self.ok(OpenPage::new(url)).await;
        eventually("the app had loaded", async || {
            if !page.pending.is_empty() {
                page = self.ok(Wait::new(Duration::from_millis(500))).await;
            }
            page.pending.is_empty()
        })
        .await;
        page
    }

    pub async fn look(&self) -> Reply<WebPage> {
        self.ok(Snapshot::new()).await
    }

    /// Clicks the first node of the page whose line holds `text`.
    pub async fn click(&self, page: &WebPage, text: &str) -> Reply<WebPage> {
        self.ok(Click::new(ref_of(page, text))).await
    }

    /// The page's reply and all that its cursor leads to.
    pub async fn read_on(&self, first: Reply<WebPage>) -> Vec<Reply<WebPage>> {
        let mut pages = vec![first];
        while let Some(cursor) = pages.last().unwrap().next_cursor.clone() {
            pages.push(self.ok(Snapshot::new().cursor(cursor)).await);
        }
        pages
    }

    pub async fn ok<T: Tool>(&self, request: T) -> Reply<T::Output> {
        let outcome = self.agent.call(request).await;
        let reply = outcome.unwrap_or_else(|error| panic!("got {}: {error}", error.code()));
        assert!(reply.text.len() <= 6000 || tokens(&reply.text) <= 6000, "{} tokens", tokens(&reply.text));
        reply
    }

    pub async fn refused<T: Tool>(&self, request: T) -> Error {
        match self.agent.call(request).await {
            Ok(reply) => panic!("not refused: {:.1000}", reply.text),
            Err(error) => error,
        }
    }

    /// A reply's text without the site's own address.
    pub fn masked(&self, text: &str) -> String {
        text.replace(&self.site.url(""), "/")
    }
}

impl Deref for Tab {
    type Target = Fixture;

    fn deref(&self) -> &Fixture {
        &self.fixture
    }
}

#[track_caller]
pub fn ref_of(page: &WebPage, text: &str) -> String {
    page.find_ref(text).unwrap_or_else(|| panic!("no ref for {text} in\n{}", tree(page))).to_owned()
}

#[track_caller]
pub fn tree(page: &WebPage) -> &str {
    page.snapshot.as_deref().expect("the reply has a tree")
}
