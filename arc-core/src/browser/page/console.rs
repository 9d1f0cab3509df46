//! Reading the console whole, with its stack frames in the page's own sources.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use url::Url;

use super::requests::Recorded;
use super::state::Page;
use crate::blocking;
use crate::browser::devtools::commands::{CloseStream, LoadOptions, LoadResource, ReadStream};
use crate::browser::devtools::{MAX_BODY_BYTES, RESPONSE_TIMEOUT};
use crate::browser::diagnostics::{ConsoleEntry, ConsoleLog, Diagnostics};
use crate::browser::error::Result;
use crate::browser::network::Body;
use crate::browser::source_map::{self, Frame, SourceMap};

/// How long source maps may take to load: for the whole console, and for the messages of one action.
const CONSOLE_TIMEOUT: Duration = Duration::from_secs(20);
const DIAGNOSTICS_TIMEOUT: Duration = Duration::from_secs(3);
const MAX_MAP_BYTES: usize = 32 << 20;
/// How many of the latest scripts are searched for a module that was run by `eval`.
const MAX_BUNDLES: usize = 20;
const CHUNK_BYTES: usize = 1 << 20;

impl Page {
    /// The latest 1,000 console messages and uncaught exceptions of all the browser's tabs, across navigations.
    ///
    /// They are whole, and masked as [`requests`](Self::requests) are. A stack frame names its source's file and
    /// line, if its script has a source map.
    pub async fn console(&mut self) -> Result<ConsoleLog> {
        self.connection.sync().await?;
        let (messages, dropped) = {
            let log = &self.connection.state().recorder.console_log;
            (log.messages.clone(), log.dropped)
        };
        let (mut entries, deadline) = (Vec::new(), Instant::now() + CONSOLE_TIMEOUT);
        for logged in messages {
            let mut source = None;
            for caller in &logged.callers {
                let Some(frame) = Frame::parse(caller).filter(|frame| !is_library(frame.url)) else {
                    continue;
                };
                let place = self.locate_frame(&frame, logged.after_request, deadline).await;
                source = Some(place.unwrap_or_else(|| caller[frame.span].to_owned()))
                    .filter(|place| !is_library(place));
                if source.is_some() {
                    break;
                }
            }
            let text = self.with_sources(&logged.message.text, logged.after_request, deadline).await;
            let (level, count, earlier) =
                (logged.message.level, logged.message.count, logged.channel.is_none());
            entries.push(ConsoleEntry { id: logged.id, level, text, count, source, earlier });
        }
        self.mask_all(
            entries.iter_mut().flat_map(|entry| [&mut entry.text].into_iter().chain(&mut entry.source)),
        );
        Ok(ConsoleLog { entries, dropped })
    }

    /// Adds to diagnostics what has to be asked of the browser: the start of failed requests' bodies, and the
    /// sources of the current page's stack frames.
    pub async fn explain(&mut self, diagnostics: &mut Diagnostics) {
        let earlier = diagnostics.earlier.iter_mut().rev().flat_map(|page| &mut page.failed_requests);
        let failed: Vec<_> = diagnostics.failed_requests.iter_mut().chain(earlier).collect();
        self.add_excerpts(failed.into_iter()).await;
        let deadline = Instant::now() + DIAGNOSTICS_TIMEOUT;
        for message in &mut diagnostics.console {
            message.text = self.with_sources(&message.text, u64::MAX, deadline).await;
        }
    }

    async fn with_sources(&mut self, text: &str, after_request: u64, deadline: Instant) -> String {
        let mut mapped = String::with_capacity(text.len());
        for line in text.split_inclusive('\n') {
            let start = mapped.len();
            mapped.push_str(line);
            if let Some(frame) = Frame::parse(line)
                && let Some(place) = self.locate_frame(&frame, after_request, deadline).await
            {
                mapped.replace_range(start + frame.span.start..start + frame.span.end, &place);
            }
        }
        mapped
    }

    async fn locate_frame(
        &mut self,
        frame: &Frame<'_>,
        after_request: u64,
        deadline: Instant,
    ) -> Option<String> {
        let scripts: Vec<_> = {
            let log = &self.connection.state().request_log;
            let loaded = log.scripts(after_request);
            match frame.is_evaluated() {
                true if is_library(frame.url) => return None,
                true => {
                    loaded.filter(|(_, url)| !is_library(url)).take(MAX_BUNDLES).map(|(id, _)| id).collect()
                }
                false => loaded.filter(|(_, url)| *url == frame.url).take(1).map(|(id, _)| id).collect(),
            }
        };
        let latest = *scripts.first()?;
        if self.memory.source_maps.get(latest, frame.url).is_none() {
            let load = async {
                match frame.is_evaluated() {
                    true => self.load_evaluated_map(&scripts, frame.url).await,
                    false => self.load_map(&self.recorded(latest).ok()?).await,
                }
            };
            let map = timeout_at((Instant::now() < deadline).then_some(deadline)?, load).await.ok()?;
            self.memory.source_maps.insert(latest, frame.url, map);
        }
        self.memory.source_maps.get(latest, frame.url)??.locate(frame)
    }

    /// The map of a module that webpack runs by `eval`, from the newest of these bundles that has it.
    async fn load_evaluated_map(&self, bundles: &[u64], module: &str) -> Option<SourceMap> {
        for &id in bundles {
            let bundle = self.recorded(id).ok()?;
            let text = match self.response_body(&bundle, MAX_BODY_BYTES, RESPONSE_TIMEOUT).await.ok()? {
                Some(Body::Text(text)) => text,
                // An older bundle could have an older version of the module.
                Some(Body::Dropped) => return None,
                _ => continue,
            };
            if let Some(reference) = source_map::reference_of_evaluated(&text, module) {
                let (json, base) = (source_map::inline(reference)?, Url::parse(&bundle.request.url).ok()?);
                return blocking::run(move || Ok(SourceMap::parse(&json, base))).await.ok()?;
            }
        }
        None
    }

    /// The map of a script as the page loaded it. A map of the file as it is now could name a wrong line.
    async fn load_map(&self, script: &Recorded) -> Option<SourceMap> {
        let url = Url::parse(&script.request.url).ok()?;
        let (text, is_fresh) =
            match self.response_body(script, MAX_BODY_BYTES, RESPONSE_TIMEOUT).await.ok()? {
                Some(Body::Text(text)) => (text, false),
                _ => {
                    let now = self.load(&url).await.filter(|now| now.len() as u64 == script.request.bytes)?;
                    (String::from_utf8(now).ok()?, true)
                }
            };
        let header = ["sourcemap", "x-sourcemap"].iter().find_map(|name| script.response_headers.get(*name));
        let reference = header.map(String::as_str).or_else(|| source_map::reference(&text))?;
        let (json, base) = match source_map::inline(reference) {
            Some(json) => (json, url),
            None => {
                let address = url.join(reference).ok()?;
                let json = self.load(&address).await?;
                let is_unchanged = is_fresh || String::from_utf8_lossy(&self.load(&url).await?) == text;
                is_unchanged.then_some((json, address))?
            }
        };
        blocking::run(move || Ok(SourceMap::parse(&json, base))).await.ok()?
    }

    /// A file from the page's server. The browser fetches it, so its boundary also holds for redirects.
    async fn load(&self, url: &Url) -> Option<Vec<u8>> {
        let document = {
            let state = self.connection.state();
            state.document().filter(|_| state.reserved.lets_page_reach(url))?
        };
        let options = LoadOptions { disable_cache: true, include_credentials: true };
        let load = LoadResource { frame_id: document.frame.clone(), url: url.to_string(), options };
        let loaded =
            self.answer(self.connection.send(&document.route, load), CONSOLE_TIMEOUT).await.ok()??;
        let handle = loaded.resource.stream?;
        let mut bytes = Vec::new();
        let is_whole = loop {
            let read = ReadStream { handle: handle.clone(), size: CHUNK_BYTES };
            let Ok(chunk) = self.connection.call_browser(&document.route, read).await else { break false };
            bytes.extend(chunk.content.into_bytes().unwrap_or_default());
            if chunk.eof || bytes.len() > MAX_MAP_BYTES {
                break chunk.eof;
            }
        };
        self.connection.send(&document.route, CloseStream { handle });
        is_whole.then_some(bytes)
    }
}

fn is_library(place: &str) -> bool {
    place.contains("node_modules")
}
