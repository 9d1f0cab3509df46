//! From a caller's words to a commit that HEAD descends from.
//!
//! Names of references are never looked up, so a branch that is spelled like a hash changes nothing.

use std::collections::BinaryHeap;

use foldhash::HashSet;
use gix::ObjectId;
use gix::hash::Prefix;
use gix::objs::{FindHeader, Kind};

use super::error::{Error, Result};
use super::id::CommitId;
use super::reader::Reader;

const MIN_DIGITS: usize = 7;

/// The commits that HEAD descends from, found only as far back as a question needs.
#[derive(Debug)]
pub(super) struct Ancestors {
    head: CommitId,
    seen: HashSet<ObjectId>,
    /// Each with the time of its child, newest first.
    queue: BinaryHeap<(i64, ObjectId)>,
}

impl Reader {
    /// The commit that `given` names: `HEAD`, `HEAD~n` or the start of a hash.
    pub(super) fn resolve(&mut self, given: &str, ancestors: &mut Option<Ancestors>) -> Result<CommitId> {
        let given = given.trim();
        let steps =
            given.strip_prefix("HEAD~").filter(|n| !n.is_empty() && n.bytes().all(|b| b.is_ascii_digit()));
        match steps {
            Some(steps) => self.go_back(given, steps.parse().unwrap_or(usize::MAX)),
            None if given == "HEAD" => self.go_back(given, 0),
            None if given.len() >= MIN_DIGITS && given.bytes().all(|b| b.is_ascii_hexdigit()) => {
                let shallow = !self.database.shallow.is_empty();
                self.ancestor(given, ancestors)?
                    .ok_or_else(|| Error::NotAnAncestor { given: given.into(), shallow })
            }
            None => Err(Error::NotARevision(given.into())),
        }
    }

    fn go_back(&mut self, given: &str, steps: usize) -> Result<CommitId> {
        let mut commit = self.database.head.ok_or(Error::NoCommits)?;
        for oldest in 0..steps {
            let node = self.node(commit)?;
            let too_far = || Error::BeforeTheRoot { given: given.into(), oldest, shallow: node.shallow };
            commit = *node.parents.first().ok_or_else(too_far)?;
        }
        Ok(commit)
    }

    /// Objects that are no ancestors count for nothing, so no answer tells whether one exists.
    fn ancestor(&mut self, digits: &str, ancestors: &mut Option<Ancestors>) -> Result<Option<CommitId>> {
        let head = self.database.head.ok_or(Error::NoCommits)?;
        let candidates = self.commits_starting_with(digits, head)?;
        ancestors.take_if(|ancestors| ancestors.head != head);
        let ancestors = ancestors.get_or_insert_with(|| Ancestors::of(head));
        let reached = candidates.into_iter().filter_map(|id| {
            ancestors.include(id, self).map(|found| found.then_some(CommitId(id))).transpose()
        });
        match reached.collect::<Result<Vec<_>>>()?.as_slice() {
            [_, _, ..] => Err(Error::Ambiguous(digits.into())),
            reached => Ok(reached.first().copied()),
        }
    }

    fn commits_starting_with(&self, digits: &str, head: CommitId) -> Result<Vec<ObjectId>> {
        let kind = head.0.kind();
        let padded = ObjectId::from_hex(format!("{digits:0<0$}", kind.len_in_hex()).as_bytes());
        let prefix = padded.ok().filter(|id| id.kind() == kind).map(|id| Prefix::new(&id, digits.len()));
        let Some(Ok(prefix)) = prefix else { return Ok(Vec::new()) };
        let mut found = std::collections::HashSet::new();
        self.objects.lookup_prefix(prefix, Some(&mut found)).map_err(Error::damaged)?;
        let kind_of = |id: &ObjectId| Some(self.objects.try_header(id).ok()??.kind);
        Ok(found.into_iter().filter(|id| kind_of(id) == Some(Kind::Commit)).collect())
    }
}

impl Ancestors {
    fn of(head: CommitId) -> Self {
        Self { head, seen: [head.0].into_iter().collect(), queue: [(0, head.0)].into() }
    }

    pub(super) fn len(&self) -> usize {
        self.seen.len()
    }

    /// Dates only steer the search. Clocks can be wrong, so a "no" takes the whole history.
    fn include(&mut self, wanted: ObjectId, reader: &mut Reader) -> Result<bool> {
        while !self.seen.contains(&wanted) {
            let Some(&(_, next)) = self.queue.peek() else { return Ok(false) };
            let node = reader.attempt(|reader| reader.node(CommitId(next)))?;
            self.queue.pop();
            let Some(node) = node else { continue };
            let unseen = node.parents.iter().filter(|parent| self.seen.insert(parent.0));
            self.queue.extend(unseen.map(|parent| (node.time, parent.0)));
        }
        Ok(true)
    }
}
