//! Which processes are a keeper's. For looking only: the keeper alone signals them.

/// Fields of /proc/PID/stat, counted from the one after the name.
const STATE: usize = 0;
#[cfg(target_os = "linux")]
const PARENT: usize = 1;

/// A command's processes, whichever they are when asked. Each question reads /proc.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Descendants {
    pub(super) keeper: u32,
}

#[cfg(target_os = "linux")]
impl Descendants {
    /// Bounds a walk through a tree that changes meanwhile.
    const MAX_STEPS: usize = 10_000;

    pub(crate) fn contains(self, pid: u32) -> bool {
        let parent = |pid: &u32| stat(*pid, PARENT)?.parse().ok();
        std::iter::successors(Some(pid), parent).take(Self::MAX_STEPS).any(|ancestor| ancestor == self.keeper)
    }

    /// Quick, but it may miss some, and misses all on a kernel that does not list children.
    pub(crate) fn list(self) -> impl Iterator<Item = u32> {
        let mut unvisited = children(self.keeper);
        let next = move || unvisited.pop().inspect(|&pid| unvisited.extend(children(pid)));
        std::iter::from_fn(next).take(Self::MAX_STEPS)
    }
}

/// Whether a child of the process has ended without its noticing. Only Linux tells.
pub(crate) fn has_dead_child(pid: u32) -> bool {
    children(pid).into_iter().any(|child| stat(child, STATE).is_some_and(|state| state == "Z"))
}

fn stat(pid: u32, field: usize) -> Option<String> {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    // The name before these fields may hold spaces and brackets.
    String::from_utf8_lossy(&stat).rsplit_once(") ")?.1.split(' ').nth(field).map(str::to_owned)
}

fn children(pid: u32) -> Vec<u32> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: String =
        threads.flat_map(|thread| std::fs::read_to_string(thread.path().join("children"))).collect();
    lists.split_whitespace().flat_map(str::parse).collect()
}

#[cfg(not(target_os = "linux"))]
impl Descendants {
    /// The keeper leads a session, which all but a `setsid` child stay in.
    pub(crate) fn contains(self, pid: u32) -> bool {
        let session = rustix::process::getsid(rustix::process::Pid::from_raw(pid.cast_signed()));
        session.is_ok_and(|session| session.as_raw_pid().cast_unsigned() == self.keeper)
    }
}
