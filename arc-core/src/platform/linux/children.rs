//! Which processes descend from which. Each question reads /proc.

/// Fields of /proc/PID/stat, counted from the one after the name.
const STATE: usize = 0;
const PARENT: usize = 1;
/// Bounds a walk through a tree that changes meanwhile.
const MAX_STEPS: usize = 10_000;

/// Whether `pid` descends from `root`, which leads a session and adopts orphans.
pub(crate) fn is_below(root: u32, pid: u32) -> bool {
    let parent = |pid: &u32| stat(*pid, PARENT)?.parse().ok();
    std::iter::successors(Some(pid), parent).take(MAX_STEPS).any(|ancestor| ancestor == root)
}

/// Whether a child of the process has ended without its noticing.
pub(crate) fn has_dead_child(pid: u32) -> bool {
    children(pid).into_iter().any(|child| stat(child, STATE).is_some_and(|state| state == "Z"))
}

/// Quick, but it may miss some, and misses all on a kernel that does not list children.
pub(super) fn below(root: u32) -> impl Iterator<Item = u32> {
    let mut unvisited = children(root);
    let next = move || unvisited.pop().inspect(|&pid| unvisited.extend(children(pid)));
    std::iter::from_fn(next).take(MAX_STEPS)
}

/// The oldest child.
pub(super) fn first(pid: u32) -> Option<u32> {
    children(pid).first().copied()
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
