//! The command and all that descends from it.
//!
//! On Linux every orphan among them becomes the keeper's child. So it is enough to signal the
//! groups of the keeper's own children, again and again, until it has none. Elsewhere only the
//! command's own group can be found.

use std::process::Child;

use super::sys::{self, Reaped};

pub(super) struct Family {
    head: i32,
    head_status: Option<i32>,
    has_children: bool,
    /// The groups that have had their TERM. Many servers take a second one as an order to abort.
    asked: Vec<i32>,
}

impl Family {
    pub(super) fn new(head: &Child) -> Self {
        Self { head: head.id().cast_signed(), head_status: None, has_children: true, asked: Vec::new() }
    }

    pub(super) fn head(&self) -> i32 {
        self.head
    }

    /// Collects the children that have ended. Returns the command's wait status once it has.
    pub(super) fn reap(&mut self) -> Option<i32> {
        loop {
            match sys::reap_any() {
                Reaped::Child { pid, status } if pid == self.head => {
                    _ = self.head_status.get_or_insert(status)
                }
                Reaped::Child { .. } => {}
                other => {
                    self.has_children = other == Reaped::NoneYet;
                    return self.head_status;
                }
            }
        }
    }

    pub(super) fn is_gone(&mut self) -> bool {
        self.reap();
        !self.has_children && (cfg!(target_os = "linux") || self.groups().is_empty())
    }

    pub(super) fn ask_to_end(&mut self) {
        for group in self.groups() {
            if !self.asked.contains(&group) {
                self.asked.push(group);
                sys::signal(group, sys::SIGTERM);
                // A suspended process would not see the TERM.
                sys::signal(group, sys::SIGCONT);
            }
        }
    }

    pub(super) fn kill(&self) {
        self.groups().into_iter().for_each(|group| _ = sys::signal(group, sys::SIGKILL));
    }

    /// The process groups to signal, as `kill` names them. A group lies within one session, and each
    /// session here was begun by the keeper or a descendant, so no stranger can be in one.
    #[cfg(target_os = "linux")]
    fn groups(&self) -> Vec<i32> {
        let keeper = std::process::id().cast_signed();
        let group =
            |child| sys::group_of(child).filter(|&group| group != keeper).map_or(child, |group| -group);
        children(keeper).into_iter().map(group).collect()
    }

    /// A group's id is not given out again while the group has a member.
    #[cfg(not(target_os = "linux"))]
    fn groups(&self) -> Vec<i32> {
        Some(-self.head).filter(|&group| sys::signal(group, 0)).into_iter().collect()
    }
}

/// The kernel is asked about each, since /proc may be that of another pid namespace.
#[cfg(target_os = "linux")]
fn children(keeper: i32) -> Vec<i32> {
    let candidates: Vec<_> = match std::fs::read_to_string(format!("/proc/self/task/{keeper}/children")) {
        Ok(listed) => listed.split_whitespace().filter_map(|pid| pid.parse().ok()).collect(),
        Err(_) => sys::numbered_entries("/proc"),
    };
    candidates.into_iter().filter(|&pid| sys::is_child(pid)).collect()
}
