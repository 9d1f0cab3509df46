use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::paging::{self, Filter};
use crate::browser::{Request, RequestLog, address, quoted};
use crate::budget::cursor;
use crate::error::{Remedy, Result};
use crate::text::counted;
use crate::tools::browser::reply::overrides_note;
use crate::tools::{Call, Note, Reply, Spec, Tool, setters};

const SHOWN_URL_CHARS: usize = 200;

/// `arc_browser_inspect` `requests`: lists the session's latest requests, across navigations.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListRequests {
    /// Only those with this text.
    find: Option<String>,
    cursor: Option<String>,
}

impl ListRequests {
    /// Lists them all, oldest first.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// Keeps those whose method, URL, status or kind has this text, in any letter case. `failed` and `mocked` work too.
        find: impl Into<String>,
        /// Goes on from a reply's `next_cursor`.
        cursor: impl Into<String>,
    }
}

/// The reply to [`ListRequests`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RequestList {
    /// Oldest first.
    pub requests: Vec<Request>,
    /// How many older ones are no longer kept.
    pub dropped: u64,
    /// Set when there are more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

impl Tool for ListRequests {
    type Output = RequestList;

    const SPEC: Spec = super::spec("requests");

    async fn run(self, call: Call) -> Result<Reply<RequestList>> {
        let (filter, key) = (Filter::new(self.find.as_ref())?, ("requests", &self.find));
        let first: u64 = cursor::decode_optional(&key, self.cursor.as_deref())?.unwrap_or(0);
        let tab = call.room.sessions.page(call.agent()).await?;
        let RequestLog { mut requests, dropped } = tab.requests().await?;
        let (location, staged, kept) = (tab.location(), overrides_note(&tab), requests.len());
        requests.retain(|request| {
            let Request { id, method, url, kind, .. } = request;
            *id >= first && filter.keeps(&format!("{method} {url} {} {kind}", outcome(request)))
        });

        let mut page = call.page();
        paging::reserve(&mut page, staged.as_ref());
        let origin = location.origin();
        page.push(&match (requests.len(), kept) {
            (_, 0) => "no requests yet".to_owned(),
            (0, _) => format!("no match in {}", counted(kept, "request")),
            _ => format!("requests by id, with paths on {}:", address(&origin, 100)),
        });
        let shown =
            requests.iter().take_while(|request| page.push(&line(request, &origin, SHOWN_URL_CHARS))).count();
        let rest = requests.split_off(shown);
        let next_cursor = rest.first().map(|next| cursor::encode(&key, &next.id));
        let notes = [
            staged,
            (dropped > 0).then(|| {
                Note::new(format!("{dropped} older requests were dropped, since only the latest are kept"))
            }),
            next_cursor.as_ref().map(|next| {
                let more = Note::more(counted(rest.len(), "more request"), next);
                if self.find.is_some() {
                    more
                } else {
                    more.with_remedy(Remedy::repeat("or narrow them", "find", ()))
                }
            }),
        ];
        let list = RequestList { requests, dropped, next_cursor };
        Ok(Reply::new(page.finish(), list).with_notes(notes.into_iter().flatten()))
    }
}

/// An address on `origin` is shown as its path.
pub(super) fn line(request: &Request, origin: &str, max_url_chars: usize) -> String {
    let Request { id, method, url, kind, ms, bytes, .. } = request;
    let path = url.strip_prefix(origin).filter(|path| path.starts_with('/')).unwrap_or(url);
    let (method, path, outcome) = (address(method, 20), address(path, max_url_chars), outcome(request));
    format!("{id} {method} {path} {outcome} {kind} {ms} ms {bytes} B")
}

fn outcome(Request { status, error, mocked, delayed, .. }: &Request) -> String {
    let error = error.as_deref();
    let words = [
        status.map(|status| status.to_string()),
        (status.is_none() && error.is_none()).then(|| "pending".to_owned()),
        (status.is_some_and(|status| status >= 400) || error.is_some_and(|error| error != "cancelled"))
            .then(|| "failed".to_owned()),
        error.map(|error| quoted(error, 200)),
        delayed.then(|| "delayed".to_owned()),
        mocked.then(|| "mocked".to_owned()),
    ];
    words.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
