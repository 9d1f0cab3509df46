//! What opens the listing of a folder that is too large for one reply.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::wording::shown;
use crate::budget::Page;
use crate::text;
use crate::workspace::Document;

const MAX_SUBFOLDERS: usize = 100;

/// A row of the overview of a large folder.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Subfolder {
    /// Its path, relative to the work folder.
    pub path: String,
    /// How many documents it holds, at any depth.
    pub files: usize,
}

/// Puts the largest subfolders on the page, in at most half of it. `depth` is the number of
/// components in the path of the folder that is listed.
pub(super) fn write(page: &mut Page, documents: &[Document], depth: usize) -> Vec<Subfolder> {
    let paths: Vec<_> = documents.iter().map(Document::path).collect();
    let mut rows = subfolders(&paths, depth);
    let (count, mut bytes) = (rows.len(), page.limit() / 2);
    rows.sort_by_key(|row| std::cmp::Reverse(row.files));
    rows.truncate(MAX_SUBFOLDERS);
    rows.retain(|row| bytes.checked_sub(row.path.len() + 8).map(|left| bytes = left).is_some());
    rows.sort_by(|a, b| a.path.cmp(&b.path));

    let total = text::counted(paths.len(), "document");
    let mut lines = vec![match count {
        0 => format!("{total}, too many for one reply."),
        _ => format!("{total}, too many for one reply. The largest subfolders:"),
    }];
    lines.extend(rows.iter().map(|row| format!("{}/ {}", shown(&row.path), row.files)));
    if rows.len() < count {
        lines.push(format!("and {}", text::counted(count - rows.len(), "other folder")));
    }
    if paths.len() > 1 && page.push(&(lines.join("\n") + "\n")) { rows } else { Vec::new() }
}

/// One level of folders, and the next level too inside a folder that holds nearly everything.
fn subfolders(all: &[&str], mut depth: usize) -> Vec<Subfolder> {
    let (mut rows, mut paths) = (Vec::new(), all.to_vec());
    loop {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for path in paths {
            if let Some((end, _)) = path.match_indices('/').nth(depth) {
                groups.entry(&path[..end]).or_default().push(path);
            }
        }
        rows.extend(
            groups.iter().map(|(path, inside)| Subfolder { path: (*path).to_owned(), files: inside.len() }),
        );
        match groups.into_values().find(|inside| inside.len() * 10 >= all.len() * 9) {
            Some(inside) if rows.len() < MAX_SUBFOLDERS => (paths, depth) = (inside, depth + 1),
            _ => return rows,
        }
    }
}
