//! The `deny` of every room by its folder, so that a room can look up those of the rooms around it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::policy::DenyRule;

#[derive(Debug, Default)]
pub(crate) struct Denials(Mutex<Table>);

#[derive(Debug, Default)]
struct Table {
    by_folder: HashMap<Arc<Path>, Vec<String>>,
    revision: u64,
}

impl Denials {
    pub(crate) fn set(&self, folder: &Arc<Path>, globs: &[String]) {
        let mut table = self.0.lock();
        table.revision += 1;
        if globs.is_empty() {
            table.by_folder.remove(folder);
        } else {
            table.by_folder.insert(Arc::clone(folder), globs.to_vec());
        }
    }

    /// Changes whenever [`rules_for`](Self::rules_for) may answer differently.
    pub(crate) fn revision(&self) -> u64 {
        self.0.lock().revision
    }

    /// The rules of the folder's own room and of those around it, outermost first.
    pub(crate) fn rules_for(&self, folder: &Path) -> Vec<DenyRule> {
        let table = self.0.lock();
        let rule = |outer: &Path| {
            let globs = table.by_folder.get(outer)?.clone();
            Some(DenyRule {
                way_down: folder.strip_prefix(outer).ok()?.to_string_lossy().into_owned(),
                globs,
            })
        };
        let mut rules: Vec<_> = folder.ancestors().filter_map(rule).collect();
        rules.reverse();
        rules
    }
}
