//! The names in a state directory.

pub(super) const DATABASE: &str = "arc.db";
pub(super) const JOURNAL: &str = "arc.db-journal";
/// Made once the database has its tables, so it shows that the directory has held state.
pub(super) const BLOBS: &str = "blobs";
/// Images for which the database had no receipt, as after it was restored from a backup.
pub(super) const UNCLAIMED: &str = "unclaimed";
/// Hidden, so that no room whose folder holds the state directory opens it.
pub(super) const LOCK: &str = ".lock";

/// Whether Arc or its daemon made an entry of this name.
pub(super) fn is_own(name: &str) -> bool {
    [LOCK, BLOBS, UNCLAIMED].contains(&name) || name.starts_with(DATABASE) || name.starts_with("daemon.")
}
