//! Pairing deleted documents with added ones, by Git's rules. It is given only documents in
//! scope, so a file that came from anywhere else stays `Added`.

use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use gix::objs::Kind;

use super::change::{Change, Version};
use super::error::Result;
use super::reader::Reader;
use super::words;
use crate::policy::DocPath;

/// Similarity is the share of the larger file that both have, in thousandths.
const SIMILAR: u64 = 500;
/// Files of the same name that are this similar are paired without looking for a better match.
const SIMILAR_BY_NAME: u64 = 750;
/// Documents made from one template share many words, so this asks for more than lines do.
const SIMILAR_BY_WORDS: u64 = 750;
const MAX_COMPARED_BY_WORDS: usize = 1000;
/// Beyond these, only files of the same content or name are paired.
const MAX_PAIRS: usize = 4_000_000;
const MAX_INDEXED_PIECES: usize = 4_000_000;
const CANDIDATES_PER_FILE: usize = 4;
const PIECE_BYTES: usize = 64;

/// The files not yet paired, and the pairs so far.
#[derive(Default)]
struct Pairing {
    deleted: Vec<Version>,
    added: Vec<Version>,
    paired: Vec<Change>,
}

/// A file as a bag of lines, with long ones in pieces: the hash of each, and its bytes in all.
struct Signature {
    pieces: HashMap<u64, u32>,
    bytes: u64,
}

impl Reader {
    /// The same changes in path order, with each rename as one. `followed` is a path whose partner
    /// is looked for even when there are too many files to compare them all.
    pub(super) fn pair(&mut self, changes: Vec<Change>, followed: Option<&DocPath>) -> Result<Vec<Change>> {
        let mut pairing = Pairing::default();
        for change in changes {
            match change {
                Change::Deleted(old) => pairing.deleted.push(old),
                Change::Added(new) => pairing.added.push(new),
                other => pairing.paired.push(other),
            }
        }
        pairing.pair_equal(|version| (version.blob, version.file_name().to_owned()));
        pairing.pair_equal(|version| version.blob);
        let by_name = self.similar_by_name(&pairing)?;
        pairing.accept(by_name);
        let by_content = self.similar_by_content(&pairing, followed)?;
        pairing.accept(by_content);

        let Pairing { deleted, added, mut paired } = pairing;
        paired.extend(deleted.into_iter().map(Change::Deleted).chain(added.into_iter().map(Change::Added)));
        paired.sort_by(|a, b| a.path().cmp(b.path()));
        Ok(paired)
    }

    /// Whether so little is left of `old` that `new` would not be taken for it under another name.
    pub(super) fn is_rewritten(&mut self, old: &Version, new: &Version) -> Result<bool> {
        Ok(self.similarity(old, new)?.is_some_and(|similarity| similarity < SIMILAR))
    }

    fn similar_by_name(&mut self, pairing: &Pairing) -> Result<Vec<(usize, usize)>> {
        let (deleted, mut pairs) = (unique_names(&pairing.deleted), Vec::new());
        for (name, new) in unique_names(&pairing.added) {
            if let (Some(&Some(old)), Some(new)) = (deleted.get(name), new)
                && self.similarity(&pairing.deleted[old], &pairing.added[new])? >= Some(SIMILAR_BY_NAME)
            {
                pairs.push((old, new));
            }
        }
        Ok(pairs)
    }

    /// Candidate pairs, best first. An index from each piece to the deleted files that have it
    /// makes the cost follow what the files share, rather than the number of pairs.
    fn similar_by_content(
        &mut self,
        pairing: &Pairing,
        followed: Option<&DocPath>,
    ) -> Result<Vec<(usize, usize)>> {
        let [deleted, added] = pairing.worth_comparing(followed);
        let mut holders = HashMap::<u64, Vec<(u32, u32)>>::default();
        let (mut sizes, mut indexed) = (Vec::new(), 0);
        for &old in &deleted {
            let Some(signature) = self.signature(&pairing.deleted[old])? else { continue };
            indexed += signature.pieces.len();
            if indexed > MAX_INDEXED_PIECES {
                break;
            }
            for (piece, bytes) in signature.pieces {
                holders.entry(piece).or_default().push((sizes.len() as u32, bytes));
            }
            sizes.push((old, signature.bytes));
        }

        let mut candidates = Vec::new();
        for new in added {
            let Some(signature) = self.signature(&pairing.added[new])? else { continue };
            let mut shared = vec![0; sizes.len()];
            for (piece, &bytes) in &signature.pieces {
                for &(holder, theirs) in holders.get(piece).into_iter().flatten() {
                    shared[holder as usize] += u64::from(bytes.min(theirs));
                }
            }
            let scored = sizes.iter().zip(shared).filter_map(|(&(old, bytes), shared)| {
                let similarity =
                    Some(share(shared, bytes, signature.bytes)).filter(|&share| share >= SIMILAR)?;
                let same_name = pairing.deleted[old].file_name() == pairing.added[new].file_name();
                Some((Reverse((similarity, same_name)), new, old))
            });
            let mut best: Vec<_> = scored.collect();
            best.sort_unstable();
            candidates.extend(best.into_iter().take(CANDIDATES_PER_FILE));
        }
        candidates.sort_unstable();
        Ok(candidates.into_iter().map(|(_, new, old)| (old, new)).collect())
    }

    fn similarity(&mut self, old: &Version, new: &Version) -> Result<Option<u64>> {
        let (Some(new), Some(old)) = (self.signature(new)?, self.signature(old)?) else {
            return Ok(None);
        };
        Ok(Some(new.similarity(&old)))
    }

    fn signature(&mut self, version: &Version) -> Result<Option<Signature>> {
        match &version.text {
            Some(text) => Ok(Some(Signature::of(text.as_bytes()))),
            None => self.attempt(|reader| reader.object(version.blob, Kind::Blob).map(Signature::of)),
        }
    }

    /// The deleted document that `new` is by its words, though few of their lines are the same.
    pub(super) fn reformatted_from(&mut self, changes: &[Change], new: &Version) -> Result<Option<Version>> {
        let deleted: Vec<_> =
            changes.iter().filter(|change| change.after().is_none()).map(Change::latest).collect();
        if !(1..=MAX_COMPARED_BY_WORDS).contains(&deleted.len()) {
            return Ok(None);
        }
        let mut by_words = |version: &Version| {
            let text = self.attempt(|reader| reader.text(version))?.flatten();
            Result::<_>::Ok(Signature::of_words(&text.unwrap_or_default()))
        };
        let (new, mut best) = (by_words(new)?, (SIMILAR_BY_WORDS, None));
        for old in deleted {
            let similarity = new.similarity(&by_words(old)?);
            if similarity > best.0 {
                best = (similarity, Some(old));
            }
        }
        Ok(best.1.cloned())
    }
}

impl Pairing {
    fn pair_equal<K: Hash + Eq>(&mut self, key: impl Fn(&Version) -> K) {
        if self.added.is_empty() {
            return;
        }
        let mut waiting = HashMap::<K, Vec<usize>>::default();
        for (old, version) in self.deleted.iter().enumerate().rev() {
            waiting.entry(key(version)).or_default().push(old);
        }
        let added = self.added.iter().enumerate();
        let pairs = added.filter_map(|(new, version)| Some((waiting.get_mut(&key(version))?.pop()?, new)));
        self.accept(pairs.collect());
    }

    /// Takes each pair in turn, unless one of its files is already taken.
    fn accept(&mut self, pairs: Vec<(usize, usize)>) {
        let [mut deleted, mut added] =
            [&mut self.deleted, &mut self.added].map(|side| side.drain(..).map(Some).collect::<Vec<_>>());
        for (old, new) in pairs {
            if deleted[old].is_some() && added[new].is_some() {
                self.paired.extend(Change::between(deleted[old].take(), added[new].take()));
            }
        }
        self.deleted.extend(deleted.into_iter().flatten());
        self.added.extend(added.into_iter().flatten());
    }

    /// The indices of the deleted and of the added files to compare with one another.
    fn worth_comparing(&self, followed: Option<&DocPath>) -> [Vec<usize>; 2] {
        let all = |side: &[Version]| (0..side.len()).collect();
        let only = |side: &[Version]| side.iter().position(|version| Some(&version.path) == followed);
        match (self.deleted.len() * self.added.len(), only(&self.deleted), only(&self.added)) {
            (1..=MAX_PAIRS, ..) => [all(&self.deleted), all(&self.added)],
            (1.., Some(old), _) => [vec![old], all(&self.added)],
            (1.., _, Some(new)) => [all(&self.deleted), vec![new]],
            _ => Default::default(),
        }
    }
}

impl Signature {
    fn of(content: &[u8]) -> Self {
        let hasher = foldhash::fast::FixedState::default();
        let mut signature = Self { pieces: HashMap::default(), bytes: 0 };
        for line in gix::bstr::ByteSlice::lines(content) {
            // Whichever way a line ends, the ending counts as one byte.
            let (whole, last) = line.as_chunks::<PIECE_BYTES>();
            let whole = whole.iter().map(|piece| (piece.as_slice(), PIECE_BYTES));
            for (piece, bytes) in whole.chain([(last, last.len() + 1)]) {
                *signature.pieces.entry(hasher.hash_one(piece)).or_default() += bytes as u32;
                signature.bytes += bytes as u64;
            }
        }
        signature
    }

    /// With each three words in a row as a piece.
    fn of_words(text: &str) -> Self {
        let mut signature = Self { pieces: HashMap::default(), bytes: 0 };
        for [a, b, c] in words::without_markup(text).array_windows() {
            *signature.pieces.entry(a.hash ^ b.hash.rotate_left(1) ^ c.hash.rotate_left(2)).or_default() += 1;
            signature.bytes += 1;
        }
        signature
    }

    fn similarity(&self, other: &Self) -> u64 {
        let shared =
            self.pieces.iter().filter_map(|(piece, bytes)| Some(*other.pieces.get(piece)?.min(bytes)));
        share(shared.map(u64::from).sum(), other.bytes, self.bytes)
    }
}

fn share(shared: u64, old_bytes: u64, new_bytes: u64) -> u64 {
    shared * 1000 / old_bytes.max(new_bytes).max(1)
}

/// Each file name with its index, or with `None` if several files have it.
fn unique_names(side: &[Version]) -> HashMap<&str, Option<usize>> {
    let mut names = HashMap::default();
    for (index, version) in side.iter().enumerate() {
        names.entry(version.file_name()).and_modify(|only| *only = None).or_insert(Some(index));
    }
    names
}
