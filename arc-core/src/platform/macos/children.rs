//! Which processes descend from which.

use rustix::process::{Pid, getsid};

/// Whether `pid` is in the session that `root` leads, which all but a `setsid` child stay in.
pub(crate) fn is_below(root: u32, pid: u32) -> bool {
    let session = Pid::from_raw(pid.cast_signed()).and_then(|pid| getsid(Some(pid)).ok());
    session.is_some_and(|session| session.as_raw_pid().cast_unsigned() == root)
}

/// There is no /proc to tell, so a caller learns of a dead child only by its deadline.
pub(crate) fn has_dead_child(_pid: u32) -> bool {
    false
}
