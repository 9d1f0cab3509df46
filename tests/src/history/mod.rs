//! Histories to test on, and the real `git`'s answers to compare with.

mod oracle;
mod random;
mod script;

pub use oracle::{blamed, documents, git_blame, git_log, git_search, logged, searched};
pub use random::{Shape, WORDS, random_history};
pub use script::{Files, Repo, Script, prose};
