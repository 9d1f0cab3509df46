//! What a watch on a folder reports.

pub(crate) type WatchId = i32;

/// Something that happened in a watched folder.
#[derive(Debug)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux has watches"))]
pub(crate) enum FolderEvent<'a> {
    /// An entry was written to or, if `is_replaced`, was made, removed or moved.
    Entry { folder: WatchId, name: &'a str, is_folder: bool, is_replaced: bool },
    /// The folder itself changed, or an entry whose name is not UTF-8.
    Folder(WatchId),
    /// Events were lost.
    Overflow,
}
