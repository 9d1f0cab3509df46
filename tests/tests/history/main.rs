//! The history tools, against repositories that the real `git` has made.

mod against_git;
mod blame;
mod diff;
mod engine;
mod filters;
mod following;
mod leaks;
mod nested;
mod paging;
mod replies;
mod repositories;
mod revisions;
mod searching;
mod shell;

use arc_tests::history::{Script, prose};

/// Commits 0 to `count` - 1, each of which adds the line "Edit n" to plan.md.
fn edits(count: usize) -> Script {
    let mut script = Script::default();
    script.commit("Edit 0", |files| files.put("plan.md", prose("the plan")).append("plan.md", "Edit 0"));
    for edit in (1..count).map(|n| format!("Edit {n}")) {
        script.commit(&edit, |files| files.append("plan.md", &edit));
    }
    script
}
