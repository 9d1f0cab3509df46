//! What the host and a launcher say to each other. Both are compiled from this file, with only `std`.
//!
//! A short message is one byte, with or without a descriptor. The only long one is the [`Plan`].

#![allow(dead_code, reason = "each side uses one half")]

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

/// The argument that makes the helper program hold a seal's network.
pub(crate) const HOLD_NETWORK: &str = "seal-network";
/// The argument that makes it run one command in a seal.
pub(crate) const RUN_COMMAND: &str = "seal-command";

/// A reply: the step has succeeded. Any byte but this and the next is the `errno` of the command's `exec`.
pub(crate) const DONE: u8 = 0;
/// A reply: the rest of the stream says what went wrong.
pub(crate) const FAILED: u8 = u8::MAX;

/// Requests to the network's holder, which answers each with a new socket.
pub(crate) const TCP_V4: u8 = 4;
pub(crate) const TCP_V6: u8 = 6;
pub(crate) const SOCKET_LIST: u8 = 16;

/// The folder of the store that holds the copy of the work folder.
pub(crate) const COPY: &str = "copy";

/// The size of the store, which holds that copy and all that a command writes.
pub(crate) const MAX_BYTES: u64 = 2 << 30;
pub(crate) const MAX_FILES: u64 = 500_000;
/// Threads count too.
pub(crate) const MAX_PROCESSES: u32 = 2048;

/// What a sealed command sees, and what it is.
#[derive(Default)]
pub(crate) struct Plan {
    /// Outermost first.
    pub mounts: Vec<Mount>,
    /// Whether `pid_max` belongs to each pid namespace. On an older kernel it is the whole machine's.
    pub has_own_pid_max: bool,
    /// Empty for a trial, which runs nothing.
    pub argv: Vec<OsString>,
    pub cwd: PathBuf,
    pub environment: Vec<(OsString, OsString)>,
}

#[derive(Debug)]
pub(crate) struct Mount {
    pub kind: MountKind,
    pub at: PathBuf,
    /// The real path, with no link in it. For a link, where it leads.
    pub from: PathBuf,
    /// Paths below `from`, relative to it, that are left out.
    pub hidden: Vec<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MountKind {
    /// An empty folder to write in.
    Scratch,
    /// The copy of the work folder.
    Copy,
    /// A real folder, read-only.
    Folder,
    /// A real folder in the work folder, whose changes go to the same place in the copy.
    Layer,
    /// A real file, read-only.
    File,
    Link,
}

const KINDS: [MountKind; 6] = {
    use MountKind::{Copy, File, Folder, Layer, Link, Scratch};
    [Scratch, Copy, Folder, Layer, File, Link]
};

impl Plan {
    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut bytes = vec![self.has_own_pid_max.into()];
        put_words(&mut bytes, self.argv.iter());
        put_word(&mut bytes, &self.cwd);
        put_words(&mut bytes, self.environment.iter().map(|(name, _)| name));
        put_words(&mut bytes, self.environment.iter().map(|(_, value)| value));
        bytes.extend(self.mounts.len().to_ne_bytes());
        for mount in &self.mounts {
            bytes.push(mount.kind as u8);
            put_word(&mut bytes, &mount.at);
            put_word(&mut bytes, &mount.from);
            put_words(&mut bytes, mount.hidden.iter());
        }
        bytes
    }

    pub(crate) fn read(from: &mut impl Read) -> io::Result<Self> {
        let has_own_pid_max = take(from)? == [1];
        let (argv, cwd) = (take_words(from)?, take_word(from)?);
        let environment = take_words(from)?.into_iter().zip(take_words(from)?).collect();
        let mount = |from: &mut _| {
            let [kind] = take(from)?;
            let kind = *KINDS.get(usize::from(kind)).ok_or(io::ErrorKind::InvalidData)?;
            Ok(Mount { kind, at: take_word(from)?, from: take_word(from)?, hidden: take_words(from)? })
        };
        let mounts =
            (0..usize::from_ne_bytes(take(from)?)).map(|_| mount(from)).collect::<io::Result<_>>()?;
        Ok(Self { mounts, has_own_pid_max, argv, cwd, environment })
    }
}

fn put_word(bytes: &mut Vec<u8>, word: impl AsRef<OsStr>) {
    bytes.extend(word.as_ref().len().to_ne_bytes());
    bytes.extend(word.as_ref().as_bytes());
}

fn put_words(bytes: &mut Vec<u8>, words: impl ExactSizeIterator<Item: AsRef<OsStr>>) {
    bytes.extend(words.len().to_ne_bytes());
    words.for_each(|word| put_word(bytes, word));
}

fn take<const N: usize>(from: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    from.read_exact(&mut bytes).map(|()| bytes)
}

fn take_word<T: From<OsString>>(from: &mut impl Read) -> io::Result<T> {
    let mut word = vec![0; usize::from_ne_bytes(take(from)?)];
    from.read_exact(&mut word).map(|()| OsString::from_vec(word).into())
}

fn take_words<T: From<OsString>>(from: &mut impl Read) -> io::Result<Vec<T>> {
    (0..usize::from_ne_bytes(take(from)?)).map(|_| take_word(from)).collect()
}
