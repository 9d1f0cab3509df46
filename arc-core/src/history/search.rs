//! The commits that added or removed a line holding a text: `git log -G`, for a literal.

use std::sync::Arc;
use std::time::Duration;

use super::change::Change;
use super::commit::Commit;
use super::error::Result;
use super::filter::Filter;
use super::log::{Log, Pager};
use super::merge_search;
use super::needle::{ChangedLine, Needle};
use super::reader::Reader;
use super::repository::Repository;
use super::scan::{Bookmark, Query};
use super::walk::{Step, Target};

/// The commits that added or removed a line holding a text, newest first. [`Log::search`] makes one.
#[derive(Debug)]
#[must_use = "a search reads nothing until it is iterated"]
pub struct Search {
    pager: Pager,
    text: String,
    query: TextQuery,
}

/// A commit that a [`Search`] found.
///
/// Its lines are worked out when they are asked for, since a commit may change thousands of files.
#[derive(Debug)]
#[non_exhaustive]
pub struct Match {
    /// The commit. Its `changes` start at the first that has a line with the text. A merge's may be against
    /// any of its parents.
    pub commit: Commit,
    /// For each of the first changes, its lines. A merge has them all.
    known: Vec<Vec<ChangedLine>>,
    repository: Repository,
    needle: Arc<Needle>,
}

#[derive(Debug)]
struct TextQuery {
    filter: Filter,
    needle: Arc<Needle>,
}

impl Log {
    /// Looks in these commits for lines that hold `text`, exactly as it is spelled.
    ///
    /// An edited line is both removed and added, so `Release` finds every change to `Release: 3 May`.
    /// A merge is found only for what it added or dropped itself. A branch that a merge discarded is searched too.
    pub fn search(self, text: impl Into<String>) -> Search {
        let (Self { mut pager, filter }, text) = (self, text.into());
        pager.include_discarded();
        Search { pager, query: TextQuery { filter, needle: Needle::new(&text, false).into() }, text }
    }
}

impl Search {
    /// Whether to match in any letter case.
    pub fn ignore_case(mut self, ignore_case: bool) -> Self {
        self.query.needle = Needle::new(&self.text, ignore_case).into();
        self
    }

    /// Goes on from the [`bookmark`](Self::bookmark) of an earlier search of the same path. `None` starts at HEAD.
    pub fn resume(mut self, bookmark: impl Into<Option<Bookmark>>) -> Self {
        self.pager.resume(bookmark.into());
        self
    }

    /// As [`Log::time_limit`].
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.pager.time_limit(limit);
        self
    }

    /// As [`Log::bookmark`].
    pub fn bookmark(&self) -> Option<Bookmark> {
        self.pager.bookmark()
    }
}

impl Iterator for Search {
    type Item = Result<Match>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.pager.next(&self.query, false)?.map(|(commit, known)| Match {
            commit,
            known,
            repository: self.pager.repository.clone(),
            needle: Arc::clone(&self.query.needle),
        }))
    }
}

impl Match {
    /// The lines with the text, in the order of the commit's patch.
    pub fn lines(&self) -> impl Iterator<Item = Result<ChangedLine>> {
        (0..self.commit.changes.len()).flat_map(|index| match self.lines_of(index) {
            Ok(lines) => lines.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        })
    }

    /// Those of the change at this index of `commit.changes`.
    pub fn lines_of(&self, index: usize) -> Result<Vec<ChangedLine>> {
        match (self.known.get(index), self.commit.changes.get(index)) {
            (Some(lines), _) => Ok(lines.clone()),
            (None, Some(change)) => self.needle.changed_lines(&mut self.repository.reader.lock(), change),
            (None, None) => Ok(Vec::new()),
        }
    }

    /// Whether every one of the lines was only [`rewrapped`](ChangedLine::rewrapped).
    pub fn only_rewrapped(&self) -> Result<bool> {
        let other = self.lines().find(|line| !line.as_ref().is_ok_and(|line| line.rewrapped));
        Ok(other.transpose()?.is_none())
    }
}

impl Query for TextQuery {
    type Found = (Commit, Vec<Vec<ChangedLine>>);

    fn ask(&self, reader: &mut Reader, target: &Target, step: &Step) -> Result<Option<Self::Found>> {
        let (changes, lines) = match (self.filter.accepts(reader, step)?, step.merge) {
            (false, _) => return Ok(None),
            (true, true) => {
                merge_search::own_lines(reader, &self.needle, &self.filter, target, step)?.into_iter().unzip()
            }
            (true, false) => {
                let changes = step.changes(reader, target)?;
                self.first_match(reader, changes)?
            }
        };
        if changes.is_empty() { Ok(None) } else { Ok(Some((reader.commit(step.commit, changes)?, lines))) }
    }
}

impl TextQuery {
    /// The changes from the first that has a line with the text, and the lines of that one.
    fn first_match(
        &self,
        reader: &mut Reader,
        changes: Vec<Change>,
    ) -> Result<(Vec<Change>, Vec<Vec<ChangedLine>>)> {
        let mut holds_text = false;
        for change in changes.iter().filter(|change| self.filter.selects(change)) {
            holds_text = holds_text || self.needle.may_be_in(reader, change)?;
        }
        let mut changes = if holds_text { reader.pair(changes, None)? } else { Vec::new() };
        changes.retain(|change| self.filter.selects(change));
        for index in 0..changes.len() {
            let lines = self.needle.changed_lines(reader, &changes[index])?;
            if !lines.is_empty() {
                return Ok((changes.split_off(index), vec![lines]));
            }
        }
        Ok(Default::default())
    }
}
