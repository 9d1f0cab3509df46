//! Which folder a room belongs to. A path does not say: a folder can be renamed, and another can take its name.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::platform::folder_id::FolderId;
use crate::text;

/// How many earlier paths and folders a room remembers.
const MAX_FORMER: usize = 16;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Location {
    /// Absolute, with no links in it.
    pub path: Arc<Path>,
    pub identity: Identity,
}

/// Saved with the room's settings.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Identity {
    /// The folder that was at the path when it was last looked at. The first release saved none.
    pub current: Option<FolderId>,
    /// Folders that have left the path. Wherever one turns up, what narrows the room holds for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    former_folders: Vec<FolderId>,
    /// Hashes of the paths that the folder has left. The same holds for whatever turns up at one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    former_paths: Vec<String>,
}

impl Location {
    pub(crate) fn new(path: &Path, folder: Option<FolderId>) -> Self {
        Self { path: path.into(), identity: Identity { current: folder, ..Identity::default() } }
    }

    /// Whether this is the room's folder, wherever it is now.
    pub(crate) fn has_folder(&self, folder: &FolderId) -> bool {
        self.identity.current.is_some_and(|own| own.matches(folder))
    }

    /// Whether the room once had this path or this folder.
    pub(crate) fn had(&self, path: &Path, folder: &FolderId) -> bool {
        let Identity { former_folders, former_paths, .. } = &self.identity;
        former_folders.iter().any(|former| former.matches(folder))
            || (!former_paths.is_empty() && former_paths.contains(&hash(path)))
    }

    /// Whether `folder`, which was found at the room's path, is another than the room's. It looks at the disk.
    pub(crate) fn is_replaced_by(&self, folder: &FolderId) -> bool {
        self.identity.current.is_some_and(|own| !own.is_still(folder, &self.path))
    }

    /// Whether the room's folder is still at its path, and not behind a link. It looks at the disk.
    pub(crate) fn is_in_place(&self) -> bool {
        self.path.canonicalize().is_ok_and(|real| *real == *self.path)
            && FolderId::of(&self.path).is_ok_and(|found| !self.is_replaced_by(&found))
    }

    pub(crate) fn move_to(&mut self, path: &Path) {
        remember(&mut self.identity.former_paths, hash(&self.path));
        self.path = path.into();
    }

    /// Takes `folder` as the room's own from now on.
    pub(crate) fn adopt(&mut self, folder: FolderId) {
        if let Some(former) = self.identity.current.replace(folder).filter(|former| !former.matches(&folder))
        {
            remember(&mut self.identity.former_folders, former);
        }
        self.forget(&Arc::clone(&self.path), &folder);
    }

    /// For when the room of that path and folder has been given what narrows this one.
    pub(crate) fn forget(&mut self, path: &Path, folder: &FolderId) {
        let path = hash(path);
        self.identity.former_paths.retain(|former| *former != path);
        self.identity.former_folders.retain(|former| !former.matches(folder));
    }
}

fn hash(path: &Path) -> String {
    text::short_hash(path.as_os_str().as_encoded_bytes())
}

fn remember<T>(former: &mut Vec<T>, item: T) {
    former.insert(0, item);
    former.truncate(MAX_FORMER);
}
