//! A room's `deny` globs, and those it inherits from the rooms around it.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::error::{Error, Result};
use crate::text;

/// One room's globs, with the way from that room's folder down to the folder they are applied in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct DenyRule {
    /// Empty for a room's own globs.
    pub way_down: String,
    pub globs: Vec<String>,
}

/// Compiled rules. A path that any of them denies is denied: one room's `!` cannot undo another's glob.
#[derive(Debug, Default)]
pub(crate) struct Deny(Vec<(String, Gitignore)>);

impl Deny {
    pub(crate) fn new(rules: &[DenyRule]) -> Result<Self> {
        let rules = rules.iter().filter(|rule| !rule.globs.is_empty());
        rules.map(|rule| Ok((fold(&rule.way_down), compile(&rule.globs)?))).collect::<Result<_>>().map(Self)
    }

    /// Whether the path, or a folder on the way to it, is denied.
    pub(crate) fn covers(&self, path: &str, is_folder: bool) -> bool {
        self.0.iter().any(|(way_down, globs)| {
            let full = format!("{way_down}/{}", fold(path));
            let full = full.trim_matches('/');
            let mut folders = full.match_indices('/').map(|(end, _)| &full[..end]);
            folders.any(|folder| globs.matched(folder, true).is_ignore())
                || (!full.is_empty() && globs.matched(full, is_folder).is_ignore())
        })
    }
}

fn compile(globs: &[String]) -> Result<Gitignore> {
    let invalid = |problem: &dyn std::fmt::Display| {
        Error::argument("deny", format!("has a bad glob: {problem}"))
            .with_hint("write it as a line of .gitignore, such as private/ or *.draft.md")
    };
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    for glob in globs {
        // In .gitignore these would silently match nothing, which a deny rule must never do.
        let line = fold(glob.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(glob));
        if matches_nothing(&line) {
            return Err(invalid(&format!("\"{}\" can match no path", text::inline(glob, 80))));
        }
        builder.add_line(None, &line).map_err(|error| invalid(&error))?;
    }
    builder.build().map_err(|error| invalid(&error))
}

fn matches_nothing(line: &str) -> bool {
    let is_windows_path = line.split('\\').skip(1).any(|rest| rest.starts_with(char::is_alphanumeric));
    // As in Git, a class matches one byte.
    let has_wide_class =
        line.split('[').skip(1).any(|rest| rest.split_once(']').is_some_and(|(class, _)| !class.is_ascii()));
    line.trim().is_empty()
        || (has_wide_class && !line.contains("\\["))
        || line.starts_with('#')
        || line.contains('\n')
        || line.contains("//")
        || line.split('/').any(|name| name == "." || name == "..")
        || is_windows_path
}

/// Lower case letter by letter, with both sigmas as one, since a glob may end where a word does not.
fn fold(text: &str) -> String {
    let lower: String =
        text.chars().flat_map(char::to_lowercase).map(|c| if c == 'ς' { 'σ' } else { c }).collect();
    text::nfc(&lower).into_owned()
}
