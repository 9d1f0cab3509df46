//! Commits, read leniently: old repositories are full of odd dates, names and encodings.

use std::fmt;

use encoding_rs::{Encoding, UTF_8};
use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::objs::Kind;
use jiff::Timestamp;
use jiff::tz::Offset;

use super::reader::Reader;
use super::{HistoryError, Result};
use crate::text;

/// Enough to tell apart the commits of any real history.
const SHORT_DIGITS: usize = 10;

/// HEAD, or a commit that it descends from. Displayed in short.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct CommitId(pub(super) ObjectId);

/// What a walk needs of a commit.
#[derive(Debug, Clone)]
pub(super) struct Node {
    pub id: CommitId,
    pub tree: ObjectId,
    pub parents: Vec<CommitId>,
    /// When it was committed, which is what Git orders by.
    pub time: i64,
    /// Whether it has parents that this shallow clone lacks. They are not in `parents`.
    pub cut_off: bool,
}

/// What a person wants to know of a commit.
#[derive(Debug)]
pub(crate) struct Details {
    pub id: CommitId,
    pub author: String,
    pub email: String,
    /// The author's date and offset, as in RFC 3339.
    pub date: String,
    pub message: String,
    /// The first parent, if there are several.
    pub merged_into: Option<CommitId>,
    pub cut_off: bool,
}

impl Reader {
    pub(super) fn node(&mut self, id: CommitId) -> Result<Node> {
        self.cancel.check()?;
        let mut node = match self.node_in_graph(id) {
            Some(node) => node,
            None => parse_node(id, self.object(id.0, Kind::Commit)?).ok_or(HistoryError::Damaged)?,
        };
        if self.repository.shallow.binary_search(&id.0).is_ok() {
            node.cut_off = !std::mem::take(&mut node.parents).is_empty();
        }
        Ok(node)
    }

    fn node_in_graph(&self, id: CommitId) -> Option<Node> {
        let graph = self.repository.graph.as_ref()?;
        let commit = graph.commit_by_id(id.0)?;
        let (tree, time) = (commit.root_tree_id().to_owned(), commit.committer_timestamp().try_into().ok()?);
        let parents = commit.iter_parents().map(|position| {
            let position = position.ok().filter(|position| position.0 < graph.num_commits())?;
            Some(CommitId(graph.id_at(position).to_owned()))
        });
        Some(Node { id, tree, parents: parents.collect::<Option<_>>()?, time, cut_off: false })
    }

    /// The parents that can be read.
    pub(super) fn parents(&mut self, node: &Node) -> Result<Vec<Node>> {
        node.parents.iter().filter_map(|&id| self.attempt(|reader| reader.node(id)).transpose()).collect()
    }

    pub(super) fn details(&mut self, id: CommitId) -> Result<Details> {
        let Node { parents, cut_off, .. } = self.node(id)?;
        let (headers, message) = split(self.object(id.0, Kind::Commit)?);
        let encoding = values(headers, "encoding").next().and_then(Encoding::for_label);
        let author = values(headers, "author").next().unwrap_or_default();
        let (name, rest) = author.split_once_str("<").unwrap_or((author, b""));
        let email = rest.split_once_str(">").map_or(rest, |(email, _)| email);
        Ok(Details {
            id,
            author: decode(name, encoding).trim().to_owned(),
            email: decode(email, encoding),
            date: date(author),
            message: decode(message, encoding).trim_start_matches('\n').trim_end().to_owned(),
            merged_into: parents.first().copied().filter(|_| parents.len() > 1),
            cut_off,
        })
    }
}

impl Details {
    /// The message's first paragraph on one line, as Git makes it.
    pub(crate) fn subject(&self) -> String {
        let lines = text::lines(&self.message).map(str::trim_end).skip_while(|line| line.is_empty());
        lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

impl CommitId {
    pub(crate) fn in_full(self) -> String {
        self.0.to_string()
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_hex_with_len(SHORT_DIGITS).fmt(f)
    }
}

fn parse_node(id: CommitId, commit: &[u8]) -> Option<Node> {
    let (headers, _) = split(commit);
    let hash = |hex: &[u8]| ObjectId::from_hex(hex).ok().filter(|found| found.kind() == id.0.kind());
    // Git takes as parents only the lines that directly follow the tree's.
    let mut lines = headers.lines();
    let tree = hash(lines.next()?.strip_prefix(b"tree ")?)?;
    let parents = lines.map_while(|line| line.strip_prefix(b"parent ")).map(|hex| hash(hex).map(CommitId));
    let time = values(headers, "committer").next().and_then(|who| moment(who).next()?.parse().ok());
    Some(Node { id, tree, parents: parents.collect::<Option<_>>()?, time: time.unwrap_or(0), cut_off: false })
}

/// The headers and the message.
fn split(commit: &[u8]) -> (&[u8], &[u8]) {
    commit.split_once_str("\n\n").unwrap_or((commit, b""))
}

fn values<'a>(headers: &'a [u8], name: &'a str) -> impl Iterator<Item = &'a [u8]> {
    headers.lines().filter_map(move |line| line.strip_prefix(name.as_bytes())?.strip_prefix(b" "))
}

/// The seconds and the zone that follow a name and an address.
fn moment(signature: &[u8]) -> impl Iterator<Item = &str> {
    let after = signature.rsplit_once_str(">").and_then(|(_, after)| after.to_str().ok());
    after.unwrap_or_default().split_ascii_whitespace()
}

fn date(signature: &[u8]) -> String {
    let mut fields = moment(signature);
    let seconds = fields.next().and_then(|seconds| Timestamp::from_second(seconds.parse().ok()?).ok());
    let zone =
        fields.next().and_then(|zone| zone.parse::<i32>().ok()).filter(|zone| (-2359..=2359).contains(zone));
    let offset = zone.and_then(|zone| Offset::from_seconds(zone / 100 * 3600 + zone % 100 * 60).ok());
    let time = seconds.unwrap_or(Timestamp::UNIX_EPOCH);
    match offset.filter(|&offset| offset != Offset::UTC) {
        Some(offset) => time.display_with_offset(offset).to_string(),
        None => time.to_string(),
    }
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
            assert_eq!(date(signature.as_bytes()), expected);
        }
    }
}
