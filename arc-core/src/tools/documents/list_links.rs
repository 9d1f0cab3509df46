use std::hash::{DefaultHasher, Hash, Hasher};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lookup::Lookup;
use super::wording::{self, shown};
use crate::budget::cursor;
use crate::error::Result;
use crate::policy::Scope;
use crate::text;
use crate::tools::{Call, Effect, Needs, Note, Reply, Spec, Tool, setters};
use crate::workspace::{Document, Filter, Link, LinkStatus, Links};

/// The lines of one document that link to the same one share a row, up to this many.
const MAX_LINES_IN_ROW: usize = 20;

/// `list_links`: the links to a document, from it, or that lead nowhere.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ListLinks {
    direction: LinkDirection,
    path: Option<String>,
    cursor: Option<String>,
}

/// Which links [`ListLinks`] gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LinkDirection {
    /// Those in other documents that lead to the path.
    In,
    /// Those that the path holds.
    Out,
    /// Those that the path holds, and whose document or anchor is missing.
    Broken,
}

impl ListLinks {
    /// Lists those links for the whole work folder.
    pub fn new(direction: LinkDirection) -> Self {
        Self { direction, path: None, cursor: None }
    }

    setters! {
        /// The document or the folder that the links lead to or from.
        path: impl Into<String>,
        /// Goes on from an earlier reply's `next_cursor`.
        cursor: impl Into<String>,
    }
}

/// The reply to [`ListLinks`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LinkList {
    /// The links on this page, in order of path and line.
    pub links: Vec<ListedLink>,
    /// How many there are on all pages.
    pub total: usize,
    /// Set when more remain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// A link in a [`LinkList`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ListedLink {
    /// The document that holds it.
    pub path: String,
    /// The line on which it starts.
    pub line: usize,
    /// Where it points, as it is written.
    pub target: String,
    /// The document that it names, if one is in scope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolved: Option<String>,
    /// Whether its document or its anchor is missing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub broken: bool,
}

impl Tool for ListLinks {
    type Output = LinkList;

    const SPEC: Spec = Spec::new("list_links", "List links to a file, from it, or broken ones.")
        .needs(Needs::Folder)
        .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<LinkList>> {
        call.blocking(move |call| {
            let lookup = Lookup::new(call)?;
            let path = lookup
                .locate(self.path.as_deref().unwrap_or_default())
                .map_err(|error| lookup.refusal(error))?;
            let links = Links::build(lookup.workspace()?)?;
            if self.direction == LinkDirection::In {
                return self.page(call, &path, links.incoming(&path));
            }
            // A document that is named is read even if .gitignore ignores it.
            let filter = Filter::new().path(&path);
            let mut holders: Vec<Document> =
                links.documents().iter().filter(|d| filter.matches(d)).cloned().collect();
            if holders.is_empty() && Scope::has_document_name(&path) {
                holders.push(lookup.document(&path)?);
            }
            let found =
                holders.iter().flat_map(|d| links.outgoing(d)).take_while(|_| call.cancel.check().is_ok());
            self.page(
                call,
                &path,
                found.filter(|link| self.direction == LinkDirection::Out || link.is_broken()),
            )
        })
        .await
    }
}

impl ListLinks {
    fn page(&self, call: &Call, path: &str, links: impl Iterator<Item = Link>) -> Result<Reply<LinkList>> {
        // A position is how many links were shown, and a hash of those.
        let key = (Self::SPEC.name, self.direction, path);
        let from: Option<(usize, u32)> = cursor::decode_optional(&key, self.cursor.as_deref())?;
        let (mut links, mut hasher, earlier) =
            (links.peekable(), DefaultHasher::new(), from.unwrap_or_default().0);
        let mark =
            |hasher: &mut DefaultHasher, link: &Link| (&link.path, link.line, &link.target).hash(hasher);
        links.by_ref().take(earlier).for_each(|link| mark(&mut hasher, &link));
        if from.is_some_and(|(_, seen)| seen != hasher.finish() as u32) {
            call.cancel.check()?;
            return Err(cursor::stale("the links have changed"));
        }

        let (mut page, mut list, mut unshown) = (call.page(), LinkList::default(), 0);
        let sample = cursor::encode(&key, &(999_999, u32::MAX));
        wording::reserve(&mut page, &[], &Note::more("links 99999-99999 of 99999", &sample));
        let is_plain = |link: &Link| {
            self.direction == LinkDirection::In && link.resolved.as_deref() == Some(path) && !link.is_broken()
        };
        while let Some(first) = links.next() {
            let mut row = vec![first];
            while row.len() < MAX_LINES_IN_ROW
                && let Some(next) =
                    links.next_if(|next| is_plain(&row[0]) && is_plain(next) && next.path == row[0].path)
            {
                row.push(next);
            }
            if !page.push(&if is_plain(&row[0]) { places(&row) } else { describe(&row[0], path) }) {
                unshown = row.len();
                break;
            }
            row.iter().for_each(|link| mark(&mut hasher, link));
            list.links.extend(row.into_iter().map(ListedLink::from));
        }
        let done = earlier + list.links.len();
        list.total = done + unshown + links.count();
        call.cancel.check()?;

        list.next_cursor = (done < list.total).then(|| cursor::encode(&key, &(done, hasher.finish() as u32)));
        let summary = match list.total {
            0 => self.nothing(path),
            total if total == list.links.len() || list.links.is_empty() => text::counted(total, "link"),
            total => format!("links {}-{done} of {total}", earlier + 1),
        };
        let note =
            list.next_cursor.as_ref().map_or_else(|| Note::new(&summary), |next| Note::more(&summary, next));
        Ok(Reply::new(page.finish(), list).with_note(note))
    }

    fn nothing(&self, path: &str) -> String {
        let place = if path.is_empty() { "the work folder".to_owned() } else { shown(path) };
        match self.direction {
            LinkDirection::In => {
                format!("no other document links to {place}; files that .gitignore ignores were not searched")
            }
            LinkDirection::Out => {
                format!("no links to documents in {place}; links to URLs and other files are not listed")
            }
            LinkDirection::Broken => {
                format!("no broken links in {place}; links to URLs and other files are not checked")
            }
        }
    }
}

/// `plan.md:3,17`, for links that are all in one document.
fn places(links: &[Link]) -> String {
    let mut lines: Vec<_> = links.iter().map(|link| link.line.to_string()).collect();
    lines.dedup();
    format!("{}:{}", shown(&links[0].path), lines.join(","))
}

fn describe(link: &Link, asked: &str) -> String {
    let holder = if link.path == asked { String::new() } else { shown(&link.path) + ":" };
    let resolved = link.resolved.as_ref().filter(|path| !link.target.starts_with(*path) && *path != asked);
    let resolved = resolved.map(|path| format!(" -> {}", shown(path))).unwrap_or_default();
    let problem = match link.status {
        LinkStatus::Found => "",
        LinkStatus::MissingAnchor => " (no such anchor)",
        LinkStatus::MissingDocument => " (no such document)",
        LinkStatus::Unchecked => " (not checked)",
    };
    format!("{holder}{}: {}{resolved}{problem}", link.line, text::inline(&link.target, 300))
}

impl From<Link> for ListedLink {
    fn from(link: Link) -> Self {
        Self {
            broken: link.is_broken(),
            path: link.path,
            line: link.line,
            target: link.target,
            resolved: link.resolved,
        }
    }
}
