//! What a merge itself added or dropped, as against what it took from its sides.
//!
//! A merge that nobody touched differs from its first parent just as the other side differs from the
//! merge base. So the lines holding the text are counted in both differences, and any line whose counts
//! disagree is the merge's own. Counting needs no diff, and does not care where a file has moved.

use foldhash::HashMap;

use super::change::{Change, Version};
use super::error::{Error, Result};
use super::filter::Filter;
use super::id::Node;
use super::needle::{ChangedLine, Needle, line_hash};
use super::reader::Reader;
use super::walk::{Difference, Step, Target};

/// By how many copies each line has grown, by its hash.
type Counts = HashMap<u64, i64>;

struct Merge<'a> {
    reader: &'a mut Reader,
    needle: &'a Needle,
    folder: &'a str,
    /// If one file is searched: what each commit that has it calls it.
    file: Option<Vec<(Node, Version)>>,
}

/// The changes, against one parent or another, that hold the merge's own lines, each with those lines.
pub(super) fn own_lines(
    reader: &mut Reader,
    needle: &Needle,
    filter: &Filter,
    target: &Target,
    step: &Step,
) -> Result<Vec<(Change, Vec<ChangedLine>)>> {
    let node = reader.node(step.commit)?;
    let parents = reader.parents(&node)?;
    let (folder, file) = match (target, &step.difference) {
        (Target::Folder(folder), _) => (folder.as_str(), None),
        (_, Difference::File(change)) => ("", Some(versions(reader, &node, &parents, change.latest())?)),
        (_, Difference::Kept(kept)) => ("", Some(versions(reader, &node, &parents, kept)?)),
        _ => return Ok(Vec::new()),
    };
    let mut merge = Merge { reader, needle, folder, file };
    let mut own = merge.own_counts(&node, &parents)?;

    let mut found = Vec::new();
    for parent in &parents {
        if own.is_empty() {
            break;
        }
        // A line that both sides added, or both removed, is counted twice, yet differs from neither.
        let grown = merge.counts(Some(parent), &node)?;
        let shown: Counts = own
            .extract_if(|line, count| grown.get(line).is_some_and(|n| n.signum() == count.signum()))
            .collect();
        if shown.is_empty() {
            continue;
        }
        let changes = merge.changes(Some(parent), &node)?;
        for change in merge.reader.pair(changes, None)? {
            let mut lines = needle.changed_lines(merge.reader, &change)?;
            lines.retain(|line| {
                shown.get(&line_hash(&line.text)).is_some_and(|&count| (count > 0) == line.added)
            });
            if !lines.is_empty() && filter.selects(&change) {
                found.push((change, lines));
            }
        }
    }
    Ok(found)
}

/// A file in a merge and in each of its parents, under the name that it has there.
fn versions(
    reader: &mut Reader,
    merge: &Node,
    parents: &[Node],
    file: &Version,
) -> Result<Vec<(Node, Version)>> {
    let merged = reader.version(merge.tree, &file.path)?;
    let mut found = Vec::from_iter(merged.clone().map(|version| (merge.clone(), version)));
    for parent in parents {
        let version = match (reader.version(parent.tree, &file.path)?, &merged) {
            (None, Some(merged)) => reader.predecessor(parent, merge, None, merged)?,
            (version, _) => version,
        };
        found.extend(version.map(|version| (parent.clone(), version)));
    }
    Ok(found)
}

impl Merge<'_> {
    /// How many more copies of each line the merge has than its sides account for.
    fn own_counts(&mut self, merge: &Node, parents: &[Node]) -> Result<Counts> {
        let Some((first, others)) = parents.split_first() else { return Ok(Counts::default()) };
        let mut own = self.counts(Some(first), merge)?;
        for other in others {
            let bases = self.reader.merge_bases(first, other)?;
            if bases.is_empty() && !self.reader.database.shallow.is_empty() {
                // The base is cut off, so only what differs from both sides is surely the merge's.
                own = agreed(own, &self.counts(Some(other), merge)?);
                continue;
            }
            let mut without = |base: Option<&Node>| {
                let mut rest = own.clone();
                for (line, count) in self.counts(base, other)? {
                    *rest.entry(line).or_default() -= count;
                }
                Ok::<_, Error>(rest)
            };
            let mut rest = without(bases.first())?;
            for base in bases.iter().skip(1) {
                rest = agreed(rest, &without(Some(base))?);
            }
            own = rest;
        }
        own.retain(|_, count| *count != 0);
        Ok(own)
    }

    fn counts(&mut self, old: Option<&Node>, new: &Node) -> Result<Counts> {
        let mut counts = Counts::default();
        for change in self.changes(old, new)? {
            for (version, sign) in [(change.after(), 1), (change.before(), -1)] {
                let Some(version) = version else { continue };
                for &line in &*self.needle.lines_in(self.reader, version)? {
                    *counts.entry(line).or_default() += sign;
                }
            }
        }
        // A version that could not be read would look as if it had no lines.
        if self.reader.gaps.missing { Err(Error::Missing) } else { Ok(counts) }
    }

    fn changes(&mut self, old: Option<&Node>, new: &Node) -> Result<Vec<Change>> {
        if self.file.is_none() {
            return self.reader.changes(old.map(|old| old.tree), new.tree, self.folder);
        }
        let old = old.map(|old| self.version(old)).transpose()?.flatten();
        Ok(Vec::from_iter(Change::between(old, self.version(new)?)))
    }

    /// A merge base is taken to have the file under a name that the merge or a parent gives it.
    fn version(&mut self, commit: &Node) -> Result<Option<Version>> {
        let known = self.file.as_deref().unwrap_or_default();
        if let Some((_, version)) = known.iter().find(|(node, _)| node.id == commit.id) {
            return Ok(Some(version.clone()));
        }
        let named = known.iter().rev().map(|(_, version)| self.reader.version(commit.tree, &version.path));
        named.filter_map(Result::transpose).next().transpose()
    }
}

/// The lines that have grown in both, or shrunk in both.
fn agreed(mut counts: Counts, other: &Counts) -> Counts {
    counts.retain(|line, count| other.get(line).is_some_and(|n| n.signum() == count.signum()));
    counts
}
