//! Resolving the links between documents.
//!
//! A target is only ever looked for among documents in scope. So a link to a hidden or denied file
//! is exactly like a link to no file.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use percent_encoding::percent_decode_str;

use super::anchors;
use super::document::Document;
use super::documents::Documents;
use super::error::{Error, Result};
use super::handle::Workspace;
use super::parallel;
use super::paths::split;
use super::references::Written;
use crate::policy::Scope;
use crate::text;

/// What a Markdown link may leave off a document's path.
const ENDINGS: [&str; 7] =
    [".md", ".mdx", ".markdown", "/README.md", "/index.md", "/index.mdx", "/_index.md"];
/// From this many documents of one name, as in a site with an `index.md` in each folder, a choice is remembered.
const MANY_NAMESAKES: usize = 8;

/// The links between a workspace's documents, at one moment.
///
/// Inline links, reference links, `<a href>`, wiki links and embeds all count, unless they are in code.
/// Links to URLs and to files of other types are left out.
///
/// ```
/// use arc_core::Scope;
/// use arc_core::workspace::{LinkStatus, Links, Workspace};
///
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("plan.md"), "# Dates\n")?;
/// std::fs::write(folder.path().join("log.md"), "See [[Plan#Dates]] and [costs](plan.md#costs).\n")?;
///
/// let links = Links::build(&Workspace::open(Scope::new(&folder)?)?)?;
/// let found: Vec<_> = links.incoming("plan.md").map(|link| link.status).collect();
/// assert_eq!(found, [LinkStatus::Found, LinkStatus::MissingAnchor]);
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct Links {
    workspace: Workspace,
    documents: Documents,
    /// Indexes of documents, by their folded file names without the ending, alone and after their folder's name.
    by_name: HashMap<String, Vec<usize>>,
    /// The same by their folded aliases.
    by_alias: HashMap<String, Vec<usize>>,
    /// Which of many namesakes a name means, by the folder of the link, the name, and whether it may be partial.
    chosen: Mutex<HashMap<(String, String, bool), Option<usize>>>,
    /// What was found at paths that are not listed, such as those that .gitignore ignores.
    unlisted: Mutex<HashMap<String, Option<Document>>>,
    /// The keys of each document's anchors, by its id.
    anchors: Mutex<HashMap<usize, Arc<HashSet<String>>>>,
}

/// A link from one document to another, or to a place in itself.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    /// The document that holds it.
    pub path: String,
    /// The line on which it starts.
    pub line: usize,
    /// Where it points, as it is written, with its anchor.
    pub target: String,
    /// The path of the document that it names.
    pub resolved: Option<String>,
    /// Whether it leads anywhere.
    pub status: LinkStatus,
}

/// Whether a [`Link`] leads anywhere.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkStatus {
    /// The document exists, and so does the anchor if there is one.
    Found,
    /// The document exists, and has no such heading, id or block.
    MissingAnchor,
    /// No document in scope has that path or name.
    MissingDocument,
    /// It leads out of the work folder, or may name a folder or a page of a site. Arc cannot tell.
    Unchecked,
}

impl Link {
    /// Whether its document or its anchor is missing.
    pub fn is_broken(&self) -> bool {
        matches!(self.status, LinkStatus::MissingAnchor | LinkStatus::MissingDocument)
    }
}

/// What the part of a target before its anchor names.
enum Destination {
    Document(Document),
    Missing,
    Unchecked,
    OtherFile,
}

impl Links {
    /// Parses the links of every document that has changed since it was last parsed.
    pub fn build(workspace: &Workspace) -> Result<Self> {
        let documents = workspace.documents()?;
        let parse = |(): &mut (), document: &Document| _ = (document.references(), document.aliases());
        workspace
            .job(|job| {
                parallel::map_batched(&documents, 64, job.cancel, || (), parse).count();
                job.cancel.check()
            })
            .map_err(Error::Interrupted)?;
        let (mut by_name, mut by_alias) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (index, document) in documents.iter().enumerate() {
            let path = text::fold_case(stem(document.path()));
            by_name.entry(split(&path).1.to_owned()).or_default().push(index);
            if path.contains('/') {
                by_name.entry(last_two_names(&path).to_owned()).or_default().push(index);
            }
            document
                .aliases()
                .for_each(|alias| by_alias.entry(text::fold_case(alias)).or_default().push(index));
        }
        let (workspace, unlisted, anchors) = (workspace.clone(), Mutex::default(), Mutex::default());
        Ok(Self { workspace, documents, by_name, by_alias, chosen: Mutex::default(), unlisted, anchors })
    }

    /// The documents whose links these are.
    pub fn documents(&self) -> &Documents {
        &self.documents
    }

    /// The links in a document, in order.
    pub fn outgoing<'a>(&'a self, document: &'a Document) -> impl Iterator<Item = Link> {
        written(document)
            .filter_map(|link| self.describe(document, link, self.destination(document, link, true)))
    }

    /// The links to the document at a relative path, or to any in the folder there, in order of path
    /// and line. A document's links to itself are left out.
    pub fn incoming<'a>(&'a self, path: &'a str) -> impl Iterator<Item = Link> {
        let wanted = text::nfc(path).into_owned();
        let is_wanted = move |document: &Document| {
            let path = text::nfc(document.path());
            wanted.is_empty()
                || path.strip_prefix(&wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        // Asking the disk about every broken link is slow, and needless unless the document is ignored.
        let is_unlisted = Scope::has_document_name(path) && self.listed(path).is_none();
        let all =
            self.documents.iter().flat_map(|document| written(document).map(move |link| (document, link)));
        all.filter_map(move |(document, link)| match self.destination(document, link, is_unlisted) {
            Destination::Document(found) if is_wanted(&found) && found.path() != document.path() => {
                self.describe(document, link, Destination::Document(found))
            }
            _ => None,
        })
    }

    /// The links whose document or anchor is missing, in order of path and line.
    pub fn broken(&self) -> impl Iterator<Item = Link> {
        self.documents.iter().flat_map(|document| self.outgoing(document)).filter(Link::is_broken)
    }

    fn describe(&self, from: &Document, link: Written, destination: Destination) -> Option<Link> {
        let (resolved, status) = match destination {
            Destination::Document(found) => {
                let anchor = link.target.split_once('#').map_or("", |(_, anchor)| anchor);
                let status = if self.has_anchor(&found, anchor) {
                    LinkStatus::Found
                } else {
                    LinkStatus::MissingAnchor
                };
                (Some(found.path().to_owned()), status)
            }
            Destination::Missing => (None, LinkStatus::MissingDocument),
            Destination::Unchecked => (None, LinkStatus::Unchecked),
            Destination::OtherFile => return None,
        };
        Some(Link {
            path: from.path().to_owned(),
            line: link.line,
            target: link.target.to_owned(),
            resolved,
            status,
        })
    }

    fn destination(&self, from: &Document, link: Written, ask_disk: bool) -> Destination {
        let place = link.target.split_once('#').map_or(link.target, |(place, _)| place);
        let place = match link.is_wiki {
            true => Cow::Borrowed(place.trim()),
            false => percent_decode_str(place.split('?').next().unwrap_or(place)).decode_utf8_lossy(),
        };
        if place.is_empty() {
            return Destination::Document(from.clone());
        }
        let Some(path) = relative_to(from.path(), &place) else {
            return if is_other_file(&place) { Destination::OtherFile } else { Destination::Unchecked };
        };
        let is_document = Scope::has_document_name(&path);
        let found = if link.is_wiki {
            let with_ending = |path: &str| if is_document { path.to_owned() } else { format!("{path}.md") };
            let name = if place.starts_with(['.', '/']) { &*path } else { &*place };
            let unlisted = || [&*path, name].into_iter().find_map(|path| self.unlisted(&with_ending(path)));
            (self.listed(&with_ending(&path)).or_else(|| self.named(from, name, name == place)))
                .or_else(|| ask_disk.then(unlisted).flatten())
        } else if is_document {
            self.listed(&path).or_else(|| ask_disk.then(|| self.unlisted(&path)).flatten())
        } else {
            // Site generators link to the page that a document becomes.
            let page = path.strip_suffix(".html").unwrap_or(&path);
            ENDINGS.iter().find_map(|ending| self.listed([page, ending].concat().trim_start_matches('/')))
        };
        match found {
            Some(document) => Destination::Document(document),
            None if is_other_file(&path) => Destination::OtherFile,
            None if is_document || link.is_wiki => Destination::Missing,
            None => Destination::Unchecked,
        }
    }

    /// The document at exactly that path, in any normal form.
    fn listed(&self, path: &str) -> Option<Document> {
        let exact = self.documents.binary_search_by(|other| other.path().cmp(path)).ok();
        let equivalent = || {
            let namesakes = self.by_name.get(&text::fold_case(stem(split(path).1)))?;
            namesakes
                .iter()
                .copied()
                .find(|&index| text::nfc(self.documents[index].path()) == text::nfc(path))
        };
        exact
            .or_else(|| (!path.is_ascii()).then(equivalent).flatten())
            .map(|index| self.documents[index].clone())
    }

    /// The document whose path ends in `name`, in any letter case, or else one with that alias.
    /// Of several, the one with that whole path wins, and then the nearest to `from`.
    fn named(&self, from: &Document, name: &str, may_be_partial: bool) -> Option<Document> {
        let wanted = text::fold_case(stem(name));
        let rank = |index: &usize| {
            let path = self.documents[*index].path();
            let shared =
                path.split('/').zip(split(from.path()).0.split('/')).take_while(|(a, b)| a == b).count();
            (std::cmp::Reverse(shared), path.matches('/').count(), *index)
        };
        let [namesakes, aliased] = [self.by_name.get(last_two_names(&wanted)), self.by_alias.get(&wanted)]
            .map(|found| found.map_or(&[][..], Vec::as_slice));
        let by_path = namesakes.iter().filter_map(|index| {
            let path = text::fold_case(stem(self.documents[*index].path()));
            let before = path.strip_suffix(&wanted)?;
            let is_beside = split(self.documents[*index].path()).0 == split(from.path()).0;
            (before.is_empty() || (may_be_partial && before.ends_with('/')))
                .then(|| (!is_beside, !before.is_empty(), rank(index)))
        });
        let choose =
            || Some(by_path.min().map(|(.., rank)| rank).or_else(|| aliased.iter().map(rank).min())?.2);
        let index = if namesakes.len() + aliased.len() < MANY_NAMESAKES {
            choose()
        } else {
            let key = (split(from.path()).0.to_owned(), wanted.clone(), may_be_partial);
            *self.chosen.lock().entry(key).or_insert_with(choose)
        }?;
        Some(self.documents[index].clone())
    }

    fn unlisted(&self, path: &str) -> Option<Document> {
        self.unlisted.lock().entry(path.to_owned()).or_insert_with(|| self.workspace.read(path).ok()).clone()
    }

    fn has_anchor(&self, document: &Document, anchor: &str) -> bool {
        let anchor = percent_decode_str(anchor).decode_utf8_lossy();
        // GitHub puts a prefix before each id, and a browser takes `:~:` for the start of a text to find.
        let anchor = anchor.split(":~:").next().unwrap_or_default().trim_start_matches("user-content-");
        let is_lines = anchor.starts_with('L') && anchor[1..].starts_with(|c: char| c.is_ascii_digit());
        if anchor.is_empty() || anchor == "top" || is_lines {
            return true;
        }
        let collect = || {
            let texts = document.headings().map(|heading| heading.text);
            let slugs = anchors::slugs(texts.clone()).map(|slug| anchors::key(&slug));
            let names = texts.map(anchors::plain).chain(document.references().ids(document.text()));
            Arc::new(slugs.chain(names.map(anchors::key)).collect())
        };
        let keys = Arc::clone(self.anchors.lock().entry(document.id()).or_insert_with(collect));
        // A wiki link may name a heading under another, as `Setup#Linux`.
        keys.contains(&anchors::key(anchor))
            || anchor.split('#').all(|step| keys.contains(&anchors::key(step)))
    }
}

fn written(document: &Document) -> impl Iterator<Item = Written<'_>> {
    document.references().links(document.text())
}

/// A path or a name without a document's ending.
fn stem(path: &str) -> &str {
    path.rsplit_once('.').filter(|_| Scope::has_document_name(path)).map_or(path, |(stem, _)| stem)
}

fn last_two_names(path: &str) -> &str {
    path.rmatch_indices('/').nth(1).map_or(path, |(at, _)| &path[at + 1..])
}

/// Whether it ends as `.png` or `.mp3` does, and not as `v1.2` or `Dr. No`.
fn is_other_file(path: &str) -> bool {
    let is_ending = |(_, ending): (&str, &str)| {
        ending.len() <= 10
            && ending.chars().all(|c| c.is_ascii_alphanumeric())
            && ending.contains(char::is_alphabetic)
    };
    !Scope::has_document_name(path) && path.rsplit_once('.').is_some_and(is_ending)
}

/// Where a link in the document at `from` leads, unless that is outside the work folder.
fn relative_to(from: &str, target: &str) -> Option<String> {
    let folder = if target.starts_with('/') { "" } else { split(from).0 };
    let mut names: Vec<_> = folder.split_terminator('/').collect();
    for name in target.split('/') {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            name => names.push(name),
        }
    }
    Some(names.join("/"))
}
