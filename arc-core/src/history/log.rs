//! The commits that changed documents, as an iterator.

use std::fmt;
use std::time::{Duration, Instant};

use super::commit::Commit;
use super::date::DateBound;
use super::error::Result;
use super::filter::{Filter, fold, fold_words};
use super::reader::Reader;
use super::repository::Repository;
use super::scan::{Bookmark, Next, Query, Scan};
use super::walk::Plan;
use crate::policy::Glob;

/// The commits that changed documents, newest first. It reads only as far as it is iterated.
///
/// As in Git, a merge that equals one of its parents is left out, with the branch that it did not take.
/// After an error it ends.
///
/// ```
/// use arc_core::history::{Bookmark, Repository, Result};
///
/// /// Prints a page of March's commits, and returns where the next page starts.
/// fn page(repository: &Repository, from: Option<Bookmark>) -> Result<Option<Bookmark>> {
///     let mut log = repository.log().since("2024-03".parse()?).until("2024-03".parse()?).resume(from);
///     for commit in log.by_ref().take(20) {
///         println!("{}", commit?.subject());
///     }
///     Ok(log.bookmark())
/// }
/// ```
#[derive(Debug)]
#[must_use = "a log reads nothing until it is iterated"]
pub struct Log {
    pub(super) pager: Pager,
    pub(super) filter: Filter,
}

/// Where a log or a search has got to.
pub(super) struct Pager {
    pub repository: Repository,
    path: String,
    with_discarded: bool,
    bookmark: Option<Bookmark>,
    /// Starts to run at the next step.
    time_limit: Option<Duration>,
    scan: Option<Scan>,
    /// Whether a commit has shown that the path is no typing error.
    path_is_known: bool,
    ended: bool,
}

impl Repository {
    /// The commits that changed any document. Narrow it with its methods, and then iterate.
    pub fn log(&self) -> Log {
        let pager = Pager {
            repository: self.clone(),
            path: String::new(),
            with_discarded: false,
            bookmark: None,
            time_limit: None,
            scan: None,
            path_is_known: false,
            ended: false,
        };
        Log { pager, filter: Filter::default() }
    }
}

impl Log {
    /// Only a folder, or one file under all the names that it has had, even if it has been deleted.
    ///
    /// A path that no commit has gives [`Error::UnknownPath`](super::Error::UnknownPath).
    pub fn path(mut self, path: impl Into<String>) -> Self {
        (self.pager.path, self.pager.scan) = (path.into(), None);
        self
    }

    /// Only the documents that the patterns choose.
    pub fn glob(mut self, glob: Glob) -> Self {
        self.filter.glob = glob;
        self
    }

    /// Only commits whose [`date`](Commit::date) is at or after this.
    pub fn since(mut self, bound: DateBound) -> Self {
        self.filter.since = Some(bound);
        self
    }

    /// Only commits whose [`date`](Commit::date) is at or before this.
    pub fn until(mut self, bound: DateBound) -> Self {
        self.filter.until = Some(bound);
        self
    }

    /// Only commits with this in their author's name or address, in any letter case.
    pub fn author(mut self, part: &str) -> Self {
        self.filter.author = Some(fold(part));
        self
    }

    /// Only commits with this in their message, in any letter case and however that is wrapped.
    pub fn message(mut self, part: &str) -> Self {
        self.filter.message = Some(fold_words(part));
        self
    }

    /// Goes on from the [`bookmark`](Self::bookmark) of an earlier log of the same path. `None` starts at HEAD.
    pub fn resume(mut self, bookmark: impl Into<Option<Bookmark>>) -> Self {
        self.pager.resume(bookmark.into());
        self
    }

    /// Pauses after this long: `next` then gives `None`, and [`bookmark`](Self::bookmark) says where.
    /// Setting it again lets the log go on.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.pager.time_limit(limit);
        self
    }

    /// The place after what has been read. `None` before the first commit, and once the history has ended.
    pub fn bookmark(&self) -> Option<Bookmark> {
        self.pager.bookmark()
    }
}

impl Iterator for Log {
    type Item = Result<Commit>;

    fn next(&mut self) -> Option<Self::Item> {
        self.pager.next(&self.filter, self.filter.is_empty())
    }
}

impl Pager {
    pub(super) fn resume(&mut self, bookmark: Option<Bookmark>) {
        (self.path_is_known, self.ended) = (bookmark.is_some(), false);
        (self.bookmark, self.scan) = (bookmark, None);
    }

    pub(super) fn include_discarded(&mut self) {
        (self.with_discarded, self.scan) = (true, None);
    }

    pub(super) fn time_limit(&mut self, limit: Duration) {
        self.time_limit = Some(limit);
    }

    pub(super) fn bookmark(&self) -> Option<Bookmark> {
        self.bookmark.clone()
    }

    /// `unfiltered` says that the query finds every commit that changed the path.
    pub(super) fn next<Q: Query>(&mut self, query: &Q, unfiltered: bool) -> Option<Result<Q::Found>> {
        if self.ended {
            return None;
        }
        let next = self.advance(query, unfiltered);
        if next.is_err() {
            (self.ended, self.scan) = (true, None);
        }
        next.transpose()
    }

    fn advance<Q: Query>(&mut self, query: &Q, unfiltered: bool) -> Result<Option<Q::Found>> {
        let repository = self.repository.clone();
        let reader = &mut *repository.reader.lock();
        if self.scan.is_none() {
            let plan = Plan { target: reader.target(&self.path)?, with_discarded: self.with_discarded };
            self.scan = Scan::start(reader, &repository.cache, plan, self.bookmark.as_ref())?;
        }
        let Some(scan) = &mut self.scan else { return Ok(None) };
        if let Some(limit) = self.time_limit.take() {
            scan.pause_at(Instant::now().checked_add(limit));
        }
        match scan.next(reader, query)? {
            Next::Found(found, after) => {
                (self.bookmark, self.path_is_known) = (Some(after), true);
                return Ok(Some(found));
            }
            Next::Paused(at) => self.bookmark = Some(at),
            Next::End => {
                let plan = Plan { target: scan.target().clone(), with_discarded: self.with_discarded };
                // Dropping the scan puts its walk in the cache, where the check finds it.
                (self.bookmark, self.scan, self.ended) = (None, None, true);
                if !self.path_is_known && (unfiltered || !self.has_commits(reader, plan)?) {
                    reader.refuse_unknown(&self.path)?;
                }
            }
        }
        Ok(None)
    }

    fn has_commits(&self, reader: &mut Reader, plan: Plan) -> Result<bool> {
        let Some(mut scan) = Scan::start(reader, &self.repository.cache, plan, None)? else {
            return Ok(false);
        };
        Ok(matches!(scan.next(reader, &Filter::default())?, Next::Found(..)))
    }
}

impl fmt::Debug for Pager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pager")
            .field("path", &self.path)
            .field("bookmark", &self.bookmark)
            .finish_non_exhaustive()
    }
}
