//! Commits, read leniently: old repositories are full of odd dates, names and encodings.

use encoding_rs::{Encoding, UTF_8};
use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::objs::Kind;
use jiff::Timestamp;
use jiff::tz::Offset;

use super::change::Change;
use super::date::Date;
use super::error::{Error, Result};
use super::id::{CommitId, Node};
use super::reader::Reader;
use crate::text;

/// A commit that changed documents in scope.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Commit {
    /// Its hash.
    pub id: CommitId,
    /// One for most commits, several for a merge, and none where the history starts.
    pub parents: Vec<CommitId>,
    /// The author's name, after `.mailmap`.
    pub author: String,
    /// The author's e-mail address, after `.mailmap`.
    pub email: String,
    /// When the author made it, in the author's time zone, as in RFC 3339.
    pub date: String,
    /// The same moment, in seconds since 1970.
    pub timestamp: i64,
    /// The whole message.
    pub message: String,
    /// Whether a shallow clone starts here. What the commit seems to add may then be older.
    pub shallow: bool,
    /// What it changed against its first parent, among the documents that were asked about, in path order.
    pub changes: Vec<Change>,
}

impl Commit {
    /// The message's first paragraph on one line, as Git makes it.
    pub fn subject(&self) -> String {
        let lines = text::lines(&self.message).map(str::trim_end).skip_while(|line| line.is_empty());
        lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }

    /// Whether it has several parents.
    pub fn is_merge(&self) -> bool {
        self.parents.len() > 1
    }
}

impl Reader {
    pub(super) fn node(&mut self, id: CommitId) -> Result<Node> {
        if let Some(node) = self.visited.get(id) {
            return Ok(node.clone());
        }
        self.cancel.check()?;
        let mut node = match self.node_in_graph(id) {
            Some(node) => node,
            None => parse_node(id, self.object(id.0, Kind::Commit)?).ok_or(Error::Damaged(None))?,
        };
        if self.database.shallow.binary_search(&id.0).is_ok() {
            node.shallow = !std::mem::take(&mut node.parents).is_empty();
        }
        Ok(node)
    }

    fn node_in_graph(&self, id: CommitId) -> Option<Node> {
        let graph = self.database.graph.as_ref()?;
        let commit = graph.commit_by_id(id.0)?;
        let (tree, time) = (commit.root_tree_id().to_owned(), commit.committer_timestamp().try_into().ok()?);
        let parents = commit.iter_parents().map(|position| {
            let position = position.ok().filter(|position| position.0 < graph.num_commits())?;
            Some(CommitId(graph.id_at(position).to_owned()))
        });
        Some(Node { id, tree, parents: parents.collect::<Option<_>>()?, time, shallow: false })
    }

    /// The parents that can be read.
    pub(super) fn parents(&mut self, node: &Node) -> Result<Vec<Node>> {
        node.parents.iter().filter_map(|&id| self.attempt(|reader| reader.node(id)).transpose()).collect()
    }

    pub(super) fn author_date(&mut self, id: CommitId) -> Result<Date> {
        let (headers, _) = split(self.object(id.0, Kind::Commit)?);
        Ok(date(values(headers, "author").next().unwrap_or_default()))
    }

    pub(super) fn commit(&mut self, id: CommitId, changes: Vec<Change>) -> Result<Commit> {
        let Node { parents, shallow, .. } = self.node(id)?;
        let (headers, message) = split(self.object(id.0, Kind::Commit)?);
        let encoding = values(headers, "encoding").next().and_then(Encoding::for_label);
        let signature = values(headers, "author").next().unwrap_or_default();
        let (name, rest) = signature.split_once_str("<").unwrap_or((signature, b""));
        let email = rest.split_once_str(">").map_or(rest, |(email, _)| email);
        let (author, email) = (decode(name, encoding).trim().to_owned(), decode(email, encoding));
        let message = decode(message, encoding).trim_start_matches('\n').trim_end().to_owned();
        let date = date(signature);
        let (author, email) = self.database.canonical_author(author, email);
        let (parents, timestamp, date) = (parents.to_vec(), date.time.as_second(), date.to_string());
        Ok(Commit { id, parents, author, email, date, timestamp, message, shallow, changes })
    }
}

fn parse_node(id: CommitId, commit: &[u8]) -> Option<Node> {
    let (headers, _) = split(commit);
    let hash = |hex: &[u8]| ObjectId::from_hex(hex).ok().filter(|found| found.kind() == id.0.kind());
    // Git takes as parents only the lines that directly follow the tree's.
    let mut lines = headers.lines();
    let tree = hash(lines.next()?.strip_prefix(b"tree ")?)?;
    let parents = lines.map_while(|line| line.strip_prefix(b"parent ")).map(|hex| hash(hex).map(CommitId));
    let time = values(headers, "committer").next().and_then(|who| time_fields(who).next()?.parse().ok());
    Some(Node { id, tree, parents: parents.collect::<Option<_>>()?, time: time.unwrap_or(0), shallow: false })
}

/// The headers and the message.
fn split(commit: &[u8]) -> (&[u8], &[u8]) {
    commit.split_once_str("\n\n").unwrap_or((commit, b""))
}

fn values<'a>(headers: &'a [u8], name: &'a str) -> impl Iterator<Item = &'a [u8]> {
    headers.lines().filter_map(move |line| line.strip_prefix(name.as_bytes())?.strip_prefix(b" "))
}

/// The seconds and the zone that follow a name and an address.
fn time_fields(signature: &[u8]) -> impl Iterator<Item = &str> {
    let after = signature.rsplit_once_str(">").and_then(|(_, after)| after.to_str().ok());
    after.unwrap_or_default().split_ascii_whitespace()
}

fn date(signature: &[u8]) -> Date {
    let mut fields = time_fields(signature);
    let seconds = fields.next().and_then(|seconds| Timestamp::from_second(seconds.parse().ok()?).ok());
    let zone =
        fields.next().and_then(|zone| zone.parse::<i32>().ok()).filter(|zone| (-2359..=2359).contains(zone));
    let offset = zone.and_then(|zone| Offset::from_seconds(zone / 100 * 3600 + zone % 100 * 60).ok());
    Date { time: seconds.unwrap_or(Timestamp::UNIX_EPOCH), offset: offset.unwrap_or(Offset::UTC) }
}

/// By the commit's `encoding` header, or else as a document would be decoded.
fn decode(bytes: &[u8], declared: Option<&'static Encoding>) -> String {
    match declared.filter(|&encoding| encoding != UTF_8 && encoding.output_encoding() == encoding) {
        Some(encoding) => text::normalize(encoding.decode_without_bom_handling(bytes).0.into_owned()),
        None => text::decode(bytes.replace(b"\0", b"")).map(|decoded| decoded.text).unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_dates_still_give_rfc_3339() {
        for (signature, expected) in [
            ("A <a> 1700000000 -0330", "2023-11-14T18:43:20-03:30"),
            ("A <a> 1700000000 +0000", "2023-11-14T22:13:20Z"),
            ("A <a<b>> 1700000000 +051800", "2023-11-14T22:13:20Z"),
            ("A <a> 99999999999999999999 +0100", "1970-01-01T01:00:00+01:00"),
            ("nobody", "1970-01-01T00:00:00Z"),
        ] {
            assert_eq!(date(signature.as_bytes()).to_string(), expected);
        }
    }
}
