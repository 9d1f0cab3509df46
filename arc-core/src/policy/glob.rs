//! Narrowing a listing, a search or a history to some paths.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::error::{Error, Result};
use crate::text;

const MAX_PATTERNS: usize = 1000;
const MAX_PATTERN_BYTES: usize = 4096;

/// Patterns that choose paths, as ripgrep's `-g` does. They narrow a [`Scope`](crate::Scope), and never widen it.
///
/// A pattern with no `/` matches a name at any depth, and one with a `/` starts at the work folder.
/// `!` excludes. The last pattern that matches decides. A pattern that matches a folder stands for all
/// that is in it. Letter case counts. The default has no patterns, and matches every path.
///
/// ```
/// # fn main() -> arc_core::Result<()> {
/// let glob = arc_core::Glob::new(["meetings/**", "!*.draft.md"])?;
/// assert!(glob.matches("meetings/2026/03.md"));
/// assert!(!glob.matches("meetings/04.draft.md") && !glob.matches("plan.md"));
/// # Ok(()) }
/// ```
#[derive(Debug, Clone, Default)]
pub struct Glob(Option<Gitignore>);

impl Glob {
    /// Fails with `invalid_argument` if a pattern is malformed. Blank patterns are left out.
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let invalid = |problem: String| {
            Error::argument("glob", problem)
                .with_hint("write patterns such as docs/**, *-2026-*.md or !archive/")
        };
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for (index, pattern) in patterns.into_iter().enumerate() {
            let pattern = text::nfc(pattern.as_ref());
            if index == MAX_PATTERNS || pattern.len() > MAX_PATTERN_BYTES {
                return Err(invalid(format!(
                    "holds at most {MAX_PATTERNS} patterns of {MAX_PATTERN_BYTES} bytes"
                )));
            }
            builder.add_line(None, &as_line(&pattern)).map_err(|error| {
                invalid(format!("has a bad pattern: {}", text::inline(&error.to_string(), 200)))
            })?;
        }
        let patterns = builder.build().map_err(|_| invalid("is too complex".to_owned()))?;
        Ok(Self(Some(patterns).filter(|patterns| !patterns.is_empty())))
    }

    /// Whether it has no patterns.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether a file is chosen. Its path is relative to the work folder, with `/`.
    pub fn matches(&self, path: &str) -> bool {
        let Some(patterns) = &self.0 else { return true };
        // The matcher speaks of .gitignore, where a plain pattern ignores and `!` whitelists.
        let (path, mut in_chosen_folder) = (text::nfc(path), false);
        for (end, _) in path.match_indices('/') {
            let folder = patterns.matched(&path[..end], true);
            if folder.is_whitelist() {
                return false;
            }
            in_chosen_folder |= folder.is_ignore();
        }
        let file = patterns.matched(&*path, false);
        file.is_ignore() || (file.is_none() && (in_chosen_folder || patterns.num_ignores() == 0))
    }
}

/// As a line of .gitignore, `./a` would match nothing and `#a` would be a comment.
fn as_line(pattern: &str) -> String {
    let (sign, rest) = pattern.split_at(usize::from(pattern.starts_with('!')));
    match rest.strip_prefix("./") {
        Some(rest) => format!("{sign}/{rest}"),
        None if pattern.starts_with('#') => format!("\\{pattern}"),
        None => pattern.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_choose_as_ripgrep_does() {
        let paths = ["#1.md", "a.md", "docs/a.md", "docs/old/b.mdx"];
        for (patterns, expected) in [
            (&[][..], "#1.md a.md docs/a.md docs/old/b.mdx"),
            (&["a.md"], "a.md docs/a.md"),
            (&["./a.md", "#*"], "#1.md a.md"),
            (&["docs/*.md"], "docs/a.md"),
            (&["docs"], "docs/a.md docs/old/b.mdx"),
            (&["!old"], "#1.md a.md docs/a.md"),
            (&["*.{md,mdx}", "!a.md", "docs/a.md"], "#1.md docs/a.md docs/old/b.mdx"),
            (&["!docs/", "*.mdx"], ""),
        ] {
            let glob = Glob::new(patterns).unwrap();
            let chosen: Vec<_> = paths.into_iter().filter(|path| glob.matches(path)).collect();
            assert_eq!(chosen.join(" "), expected, "{patterns:?}");
        }
        assert!(Glob::new(["[a"]).is_err());
    }
}
