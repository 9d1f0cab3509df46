//! What the host and a keeper say to each other. Both are compiled from this file, with only `std`.
//!
//! The host sends one [`Order`], and shuts its side of the socket to ask for a stop. The order does
//! not travel in the keeper's own arguments, so that `pkill -f` aimed at a server misses its keeper.

#![allow(dead_code, reason = "each side uses one half")]

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::time::Duration;

/// The keeper's name in `ps`. It has no "arc" in it, so that it survives `pkill -9 arc` to clean up.
pub(super) const NAME: &std::ffi::CStr = c"process-keeper";

#[derive(Default, PartialEq)]
pub(super) struct Order {
    pub argv: Vec<OsString>,
    pub cwd: PathBuf,
    pub environment: Vec<(OsString, OsString)>,
    /// How long processes have between TERM and KILL. With none, they get only KILL.
    pub grace: Duration,
    /// A folder to remove when every process has gone.
    pub scratch: Option<PathBuf>,
    pub umask: Option<u32>,
    pub nice: Option<i32>,
    /// The command gets the keeper's stderr, and does not write both streams to the pipe.
    pub inherits_stderr: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Report {
    /// `argv` runs, with this pid.
    Started(i32),
    /// It could not be run, for this `errno`.
    Refused(i32),
    /// It ended, with this wait status.
    Exited(i32),
    /// Likewise, and it left other processes running.
    Detached(i32),
}

impl Order {
    pub(super) fn encode(&self) -> Vec<u8> {
        let mut bytes = u32::try_from(self.grace.as_millis()).unwrap_or(u32::MAX).to_le_bytes().to_vec();
        for number in [self.umask, self.nice.map(i32::cast_unsigned)] {
            bytes.extend(
                [u32::from(number.is_some()), number.unwrap_or(0)].map(u32::to_le_bytes).as_flattened(),
            );
        }
        bytes.extend(u32::from(self.inherits_stderr).to_le_bytes());
        put_list(&mut bytes, self.argv.iter());
        put_list(&mut bytes, [&self.cwd].into_iter().chain(&self.scratch));
        put_list(&mut bytes, self.environment.iter().map(|(name, _)| name));
        put_list(&mut bytes, self.environment.iter().map(|(_, value)| value));
        bytes
    }

    pub(super) fn read(from: &mut impl Read) -> io::Result<Self> {
        let grace = Duration::from_millis(take_number(from)?.into());
        let (umask, nice) = (take_option(from)?, take_option(from)?.map(u32::cast_signed));
        let (inherits_stderr, argv) = (take_number(from)? != 0, take_list(from)?);
        let mut folders = take_list(from)?.into_iter().map(PathBuf::from);
        let environment = take_list(from)?.into_iter().zip(take_list(from)?).collect();
        Ok(Self {
            argv,
            cwd: folders.next().unwrap_or_default(),
            environment,
            grace,
            scratch: folders.next(),
            umask,
            nice,
            inherits_stderr,
        })
    }
}

impl Report {
    pub(super) fn encode(self) -> [u8; 5] {
        let (tag, number) = match self {
            Self::Started(pid) => (0, pid),
            Self::Refused(errno) => (1, errno),
            Self::Exited(status) => (2, status),
            Self::Detached(status) => (3, status),
        };
        let [a, b, c, d] = number.to_le_bytes();
        [tag, a, b, c, d]
    }

    pub(super) fn read(from: &mut impl Read) -> io::Result<Self> {
        let mut frame = [0; 5];
        from.read_exact(&mut frame)?;
        let [tag, number @ ..] = frame;
        let kinds = [Self::Started, Self::Refused, Self::Exited, Self::Detached];
        let kind = kinds.get(usize::from(tag)).ok_or(io::ErrorKind::InvalidData)?;
        Ok(kind(i32::from_le_bytes(number)))
    }
}

fn put_list(bytes: &mut Vec<u8>, items: impl Iterator<Item: AsRef<OsStr>> + Clone) {
    bytes.extend((items.clone().count() as u32).to_le_bytes());
    for item in items {
        bytes.extend((item.as_ref().len() as u32).to_le_bytes());
        bytes.extend(item.as_ref().as_bytes());
    }
}

fn take_list(from: &mut impl Read) -> io::Result<Vec<OsString>> {
    (0..take_number(from)?)
        .map(|_| {
            let mut item = vec![0; take_number(from)? as usize];
            from.read_exact(&mut item)?;
            Ok(OsString::from_vec(item))
        })
        .collect()
}

fn take_option(from: &mut impl Read) -> io::Result<Option<u32>> {
    let (is_some, number) = (take_number(from)? != 0, take_number(from)?);
    Ok(is_some.then_some(number))
}

fn take_number(from: &mut impl Read) -> io::Result<u32> {
    let mut bytes = [0; 4];
    from.read_exact(&mut bytes)?;
    Ok(u32::from_le_bytes(bytes))
}
